# `make lab` opens the lab, `make test` runs the tests and `make check` the linters.
# Each first sets up .venv, for which Python 3.11 or later is all that is needed.

PYTHON ?= python3
BIN := .venv/bin

.PHONY: lab test check

# Words for JupyterLab go in ARGS, as in `make lab ARGS=--no-browser`.
lab: .venv/installed
	$(BIN)/isalab lab $(ARGS)

# The caches are warmed first, so that the two workers do not each build them.
test: .venv/installed-dev
	$(BIN)/isalab warm
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# pip is the last thing that venv makes, so an attempt that failed half way is made again.
$(BIN)/pip:
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11))" || { \
	    echo "isalab needs Python 3.11 or later, and '$(PYTHON)' is not that."; \
	    echo "Name one that is, as in: make $(MAKECMDGOALS) PYTHON=python3.12"; \
	    exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable ".[dev]"
	@touch $@ .venv/installed
