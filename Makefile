# Needs Python 3.11 or newer. Choose one with: make run PYTHON=python3.12
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --quiet -c constraints.txt
# Two workers fill the cores, so idle threads of BLAS and OpenMP must not spin.
PYTEST := OPENBLAS_NUM_THREADS=1 OMP_WAIT_POLICY=PASSIVE $(BIN)/python -m pytest -n 2 --dist worksteal

.PHONY: run test test-all lint

run: .venv/.installed
	$(BIN)/pairlens score examples/pairs.csv

test: .venv/.installed-dev
	$(PYTEST) -m "not slow" $(ARGS)

test-all: .venv/.installed-dev
	$(PYTEST) $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "pairlens needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing pairlens into .venv; the first time takes a few minutes."
	$(INSTALL) -e .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing pairlens and its test tools into .venv; the first time takes a few minutes."
	$(INSTALL) -e '.[all]'
	@touch .venv/.installed $@
