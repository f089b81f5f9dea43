"""The `pairlens` command. Its modules are internal."""
