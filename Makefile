PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint wheel

demo: .venv/core
	$(BIN)/emem-bench demo

test: .venv/dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: .venv/dev
	scripts/check_wheel.sh $(BIN)/python

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("emem-bench needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing emem-bench into .venv"
	$(INSTALL) --editable .
	@touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing emem-bench, its extras and the test tools into .venv. This takes a few minutes."
	$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/core
