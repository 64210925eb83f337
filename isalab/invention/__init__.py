"""Help with inventing an instruction: which pairs are worth fusing, and why one was not used.

Adding it to a target is the work of `targets.invention`.
"""
