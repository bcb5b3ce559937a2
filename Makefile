PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: book test test-slow lint

book: $(READY)  ## Run every chapter afresh and render _build/html
	$(BIN)/jupyter-book build . --all -W -n --keep-going

test: $(READY)
	$(BIN)/python -m pytest -m "not slow"

test-slow: $(READY)  ## Full-size proofs
	$(BIN)/python -m pytest -m slow

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[book,dev]"
	touch $@
