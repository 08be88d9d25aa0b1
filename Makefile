PYTHON ?= python3
VENV ?= .venv
CONSTRAINTS ?= constraints.txt
CORPUS ?= ../shared/data/sort
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint $(CONSTRAINTS)
# A process a core, each with one thread and its own PostgreSQL. A file's tests share their models.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest \
	--numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: demo test test-quick lint serve benchmark starter claim-checker constraints

demo: $(VENV)/.installed
	@scripts/require postgresql
	$(BIN)/evgrade grade examples/evidence.csv --records examples/records.xml --offline --collection example

test: $(VENV)/.installed-dev
	@scripts/require postgresql redis chromium compose
	$(PYTEST)

test-quick: $(VENV)/.installed-dev
	$(PYTEST) -m "not slow"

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

# The finders first, since the graders learn from their findings.
starter: $(VENV)/.installed-dev
	$(BIN)/python -m evgrade.readers.builtin.training "$(CORPUS)/.."
	$(BIN)/python -m benchmarks.starter "$(CORPUS)/.."

claim-checker: $(VENV)/.installed-dev
	$(BIN)/python -m evgrade.readers.builtin.claims.training "$(CORPUS)/.."

# Without local suffixes, so that torch's CPU build is taken where it is offered, and not required.
constraints:
	$(BIN)/python -m pip check
	{ head -n 1 constraints.txt; $(BIN)/python -m pip list --format freeze \
		--exclude evgrade --exclude pip | sed 's/+.*//'; } > $(VENV)/constraints.txt
	mv $(VENV)/constraints.txt constraints.txt

$(VENV)/.installed: pyproject.toml $(CONSTRAINTS)
	@PYTHON="$(PYTHON)" scripts/require python
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(INSTALL) --editable '.[dev,plots,transformer]'
	@touch $@

.venv-peers/.installed:
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet pubmed-parser==0.5.1
	@touch $@
