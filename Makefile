PYTHON ?= python3
BIN := .venv/bin

.PHONY: verify test lint bench mutate

verify: .venv/with-product
	$(BIN)/wilks verify $(ARGS)

test: .venv/with-test
	WILKS_THREADS=1 $(BIN)/pytest -n logical --dist loadgroup $(ARGS)

lint: .venv/with-test .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/with-bench
	$(BIN)/pytest benchmarks $(ARGS)

mutate: .venv/with-test .venv/with-mutate
	WILKS_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python tools/mutate.py $(ARGS)

.venv/with-product: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Wilks needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/with-%: .venv/with-product
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
