"""Lowering: from the typed tree to GIMPLE. The program is known to be valid by now."""
