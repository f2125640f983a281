"""The command line: jobs as commands, and the few commands that are not jobs."""
