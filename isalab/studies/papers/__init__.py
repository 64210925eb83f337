"""One module for each paper, named after its file in data/claims/, with `run(bench) -> Results`.

Where the measuring is long, it has a module of its own, ending in `_runs`.
"""
