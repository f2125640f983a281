"""A result in other tools' formats, and as tables by gene, arm and band."""
