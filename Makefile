PYTHON ?= python3
BIN := .venv/bin
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 8

.PHONY: run test test-slow lint requirements

run: .venv/installed
	$(BIN)/dejabug demo

test: lint
	$(PYTEST) -m "not slow"

# Real processes, a browser, real forges, and every forge on both databases.
test-slow: .venv/dev-installed
	$(PYTEST) -m slow

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

.venv/installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "dejabug needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.txt -e .
	touch $@

.venv/dev-installed: .venv/installed requirements-dev.txt
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	touch $@

# Pins the newest versions that pyproject.toml allows.
requirements:
	rm -rf build/pins && $(PYTHON) -m venv build/pins
	build/pins/bin/pip install --quiet . && build/pins/bin/pip freeze --exclude dejabug > requirements.txt
	build/pins/bin/pip install --quiet '.[dev]'
	build/pins/bin/pip freeze --exclude dejabug | grep -vxFf requirements.txt > requirements-dev.txt
	rm -rf build
