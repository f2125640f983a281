"""Results as tables, and as the folders that commands write."""
