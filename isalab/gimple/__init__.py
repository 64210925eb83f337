"""GIMPLE: the three-address IR, its SSA form, and the passes that work on it."""
