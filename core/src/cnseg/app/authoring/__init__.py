"""For those who write methods: a package to start from, the checks, and the reference."""
