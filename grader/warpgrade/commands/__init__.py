"""One module per command: `add_arguments(parser)` declares it, and `execute(arguments)` gives its status."""
