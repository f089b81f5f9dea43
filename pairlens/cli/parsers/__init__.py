"""Each command's arguments, a file each, importing nothing slow.

A file's `declare` adds its parser, and sets `run` to the "module:function" under `pairlens.cli`
that takes the arguments and returns the exit status. `main.COMMANDS` lists the files.
"""
