"""Compiled helpers that several methods need. Plugins reach them through `cnseg.plugin`."""
