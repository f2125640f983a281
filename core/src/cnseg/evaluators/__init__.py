"""The core's evaluators."""
