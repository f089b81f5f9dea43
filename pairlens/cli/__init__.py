"""The `pairlens` command. Its modules are internal.

Each command has one file, whose `declare` adds its options and names the function that runs it.
Slow imports stand inside the functions, so that `--help` is quick.
"""
