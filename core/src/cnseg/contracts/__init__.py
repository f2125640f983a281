"""What a plugin implements. Plugins import these names from `cnseg.plugin`."""
