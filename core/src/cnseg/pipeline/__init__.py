"""One profile, start to finish: clean, segment, merge, call."""
