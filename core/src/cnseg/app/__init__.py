"""The doors to the commands: the command line, configs, and the authors' kit."""
