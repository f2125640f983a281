"""`cnseg benchmark`, `simulate` and `score`, with their suites, evaluators and page."""
