"""The core's suites."""
