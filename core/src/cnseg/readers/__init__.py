"""The core's readers."""
