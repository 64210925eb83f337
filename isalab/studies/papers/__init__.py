"""One module for each paper, named after its file in data/claims/, with `run(bench) -> Results`."""
