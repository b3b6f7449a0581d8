PYTHON ?= python3
BIN := .venv/bin
# The slow tests mostly wait, so they get more workers than there are cores.
MANY_WORKERS = $$((2 * $$(getconf _NPROCESSORS_ONLN)))
# A file stays on one worker, which then starts its Gitea or its browser once.
PYTEST := pytest --maxprocesses 8 --dist loadfile --no-loadscope-reorder
# SlipCover, as coverage.py doubles the tests' time on Python 3.11. Its import hook needs `tests` imported early.
COVERED := PYTHONWARNINGS=ignore::RuntimeWarning:slipcover.importer $(BIN)/python -m slipcover --branch --skip-covered \
	--source bot,classifier --out coverage.txt -m $(PYTEST) -p tests.support
SHOW_COVERAGE := @awk '/^\(summary/ {print "Branch coverage: " $$6 "% of " $$4 " branches. coverage.txt lists the missed ones."}' coverage.txt
test test-slow test-all: export OMP_NUM_THREADS = 1

.PHONY: run test test-slow test-all lint requirements

run: .venv/installed
	$(BIN)/dejabug demo

test: lint
	$(COVERED) --numprocesses auto -m "not slow"
	$(SHOW_COVERAGE)

# Real processes, a browser, real forges, and every forge on both databases.
test-slow: .venv/dev-installed
	$(BIN)/$(PYTEST) --numprocesses $(MANY_WORKERS) -m slow

# In one run, the quick tests use the cores while the slow ones wait.
test-all: .venv/dev-installed
	$(COVERED) --numprocesses $(MANY_WORKERS) --durations 20
	$(SHOW_COVERAGE)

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
