PYTHON ?= python3
VENV ?= .venv
# The release that the tests are run with. Where pip is offered a CPU build of it, that is taken.
TORCH ?= torch==2.13.0
CORPUS ?= ../shared/data/sort
BIN := $(VENV)/bin

.PHONY: demo test lint serve benchmark starter

demo: $(VENV)/.installed
	@scripts/require postgresql
	$(BIN)/evgrade grade examples/evidence.csv --records examples/records.xml --offline --collection example

test: $(VENV)/.installed-dev
	@scripts/require postgresql redis chromium compose
	$(BIN)/python -m pytest

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy alembic/env.py
	$(BIN)/lint-imports

serve: $(VENV)/.installed
	@scripts/require postgresql redis
	$(BIN)/evgrade serve

# The peers get an environment of their own, so that they never become the product's dependencies.
benchmark: $(VENV)/.installed .venv-peers/.installed
	@scripts/require postgresql redis
	$(BIN)/python -m benchmarks.run --corpus "$(CORPUS)" $(ROWS)

starter: $(VENV)/.installed
	@scripts/require postgresql
	PATH="$(abspath $(BIN)):$$PATH" scripts/train-starter "$(CORPUS)"

$(VENV)/.installed: pyproject.toml
	@PYTHON="$(PYTHON)" scripts/require python
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet '$(TORCH)'
	$(BIN)/python -m pip install --quiet --editable '.[dev,plots,transformer]'
	@touch $@

.venv-peers/.installed:
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet pubmed-parser==0.5.1
	@touch $@
