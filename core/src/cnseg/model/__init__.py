"""The data model: plain, immutable arrays that every other layer shares."""
