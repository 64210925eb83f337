"""Reproducible studies: the benchmark suite, sweeps over it, and reports."""
