"""Files that are written whole or not at all: the user's own (`disk`), and caches (`shelf`)."""
