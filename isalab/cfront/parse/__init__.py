"""The parser: from tokens to a syntax tree, by pycparser with GNU C added."""
