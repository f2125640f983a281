"""`cnseg segment`, its result, and the commands on that: `export` and `plot`."""
