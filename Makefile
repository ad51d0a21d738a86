PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --constraint constraints.txt
# pip would compile on one core, and the libraries' own tests too. A few files are for other versions of Python.
COMPILE := $(BIN)/python -m compileall -qq -j 0 -x '/site-packages/.*/tests?/' .venv/lib || true
PYTEST := $(BIN)/pytest -n 2 --dist loadgroup --no-loadscope-reorder
# The tool, then each assignment on its own, since their modules share names.
TYPED := $(notdir $(patsubst %/,%,$(dir $(wildcard assignments/*/assignment.toml))))

.PHONY: demo test test-quick test-slow golden docs lint bytecode

demo: .venv/.demo
	$(BIN)/seqlab demo

test: .venv/.test
	$(MAKE) --no-print-directory --jobs=2 lint test-quick

# The tests start hundreds of processes. Under PYTHONDONTWRITEBYTECODE, each would compile the tool again.
bytecode: .venv/.test
	$(BIN)/python -m compileall -qq autograder || true

test-quick: bytecode
	$(PYTEST)

test-slow: bytecode
	$(PYTEST) -m slow

# Rewrites what tests/golden expects of the grader. K=word takes only the answers with that word in their name.
golden: bytecode
	$(BIN)/pytest tests/golden -m '' -k '$(K)' --rewrite-golden

# Rewrites the reference of commands and the READMEs' pictures.
docs: .venv/.demo
	$(BIN)/python docs/commands.py
	$(BIN)/python docs/pictures.py

lint: .venv/.test
	$(BIN)/ruff check
	$(BIN)/ruff format --check --quiet
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy autograder benchmarks
	for hw in $(TYPED); do \
	  MYPYPATH=solutions/$$hw:assignments/common:solutions/hw1_spans:solutions/hw3_emissions:solutions/hw4_crf \
	  $(BIN)/mypy solutions/$$hw/*.py $$(for f in assignments/$$hw/*.py; do \
	    test -e solutions/$$hw/$${f##*/} || echo $$f; done) || exit 1; \
	done

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "seqlab needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(INSTALL) pip

.venv/.demo: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) torch==2.13.0 --editable .
	$(COMPILE)
	touch $@

.venv/.test: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) torch==2.13.0 --editable '.[dev]'
	$(COMPILE)
	touch $@ .venv/.demo
