"""The records that every other layer shares: plain, immutable arrays."""

__version__ = "0.1.0"
