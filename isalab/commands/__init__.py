"""The subcommands. Each has a `main(parser, words)`, and imports what is slow only after parsing."""
