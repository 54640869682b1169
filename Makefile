PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# What the demo needs, which is no PyTorch; and all that the tests need.
CASCADE := $(VENV)/.cascade
INSTALLED := $(VENV)/.installed
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
# The newest Python that the README claims.
NEWEST ?= 3.14

.PHONY: demo test test-newest lint reference install

demo: $(CASCADE)
	$(BIN)/otoscope demo

# A worker often waits for a server or a browser, so three keep two cores busy.
test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist worksteal

test-newest:
	tools/test-unconstrained $(NEWEST)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: $(INSTALLED)
	$(BIN)/python tools/reference.py
	$(BIN)/python tools/glossary.py

install: $(INSTALLED)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Otoscope needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(CASCADE): pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable '.[cascade]'
	$(BIN)/python -m compileall -q src
	touch $@

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable '.[local,ray,dev]'
	$(PIP) --no-deps resemblyzer==0.1.4
	$(BIN)/python -m compileall -q src
	touch $@ $(CASCADE)
