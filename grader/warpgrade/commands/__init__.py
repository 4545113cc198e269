"""One module per command: `add_arguments(parser)` declares it, and `execute(arguments)` gives its status.

They may use all of the package, and only `cli` uses them.
"""
