"""The harness: every method on the same replicates, scored by the same evaluators."""
