"""A benchmark's figures, for its page and for `cnseg plot`."""
