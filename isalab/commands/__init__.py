"""The subcommands. Each has a `main(parser, words)`, and parses before its slow imports."""
