PYTHON ?= python3
BIN := .venv/bin

.PHONY: bench demo test

demo: .venv/.product
	$(BIN)/codemend check examples/survey || test $$? = 1
	$(BIN)/codemend fix examples/survey --diff || test $$? = 1

test: .venv/.development
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q

bench: .venv/.development
	$(BIN)/python -m pip install --quiet ty
	$(BIN)/codemend-lab speed

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.development: pyproject.toml lab/pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]' --editable lab
	touch $@
