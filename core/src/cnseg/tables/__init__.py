"""The table parser and writer, which the core's readers and any plugin share."""
