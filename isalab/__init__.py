"""isalab: a Jupyter laboratory for compilers and instruction sets."""
