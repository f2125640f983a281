"""The records that every other layer shares: plain, immutable arrays."""

__version__ = "0.2.0"
