PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: book test test-slow test-site lint address

book: $(READY)  ## Run every chapter afresh and render _build/html
	$(BIN)/python -c "from wsgic_lib import book; book.fetch_gallery()"
	$(BIN)/jupyter-book build . --all -W -n --keep-going

test: $(READY)
	$(BIN)/python -m pytest -m "not slow and not site"

test-slow: $(READY)  ## Full-size proofs
	$(BIN)/python -m pytest -m slow

test-site: $(READY)  ## Drives the pages that `make book` rendered, in Chromium
	$(BIN)/python -m pytest -m site

address: $(READY)  ## Copies the repository's address from _config.yml into the chapters
	$(BIN)/python scripts/address.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[book,course,dev]"
	touch $@
