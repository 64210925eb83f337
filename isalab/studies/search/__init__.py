"""`isalab.tune`: a search for the options that make one program fastest on one machine.

space      which options and values may be tried
judge      the runs: which input and layout each stage measures on
climb      the search itself
tuning     the stages in order: search, prune, confirm
outcome    what the user gets
"""
