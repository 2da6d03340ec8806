# Each target does its own set-up. They need Python 3.11+ and git 2.39+; e2e also needs npm.
PYTHON ?= python3
DEV := .venv/bin
RELEASE := .venv-release/bin
RIG ?= .rig

# The python3 that comes with macOS is 3.9.
CHECK_PYTHON = @$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
	echo "$(PYTHON) is not Python 3.11 or later. Name one, as in: make PYTHON=python3.13" >&2; \
	exit 1; }

.PHONY: test lint demo bench e2e windows release

test: .venv/ready
	$(DEV)/pytest -q -n auto

lint: .venv/ready
	$(DEV)/ruff check .
	$(DEV)/ruff format --check .
	$(DEV)/mypy

demo: release
	PATH="$(CURDIR)/$(RELEASE):$$PATH" sh examples/demo.sh

bench: release
	$(RELEASE)/python benchmarks/speed.py

e2e: .venv/ready
	[ -n "$$E2E_CLIENTS" ] || npm install --prefix e2e --no-package-lock
	$(DEV)/pytest e2e

# Needs Debian 12, root and micromamba. The first run builds 2 GB of wine, Python and git.
windows:
	sh e2e/windows/rig.sh $(RIG) setup
	sh e2e/windows/rig.sh $(RIG) install
	sh e2e/windows/rig.sh $(RIG) test -q -rfEs -n auto

.venv/ready: pyproject.toml
	$(CHECK_PYTHON)
	$(PYTHON) -m venv .venv
	$(DEV)/pip install -q -e '.[dev]'
	touch $@

# The wheel, installed as a user would have it.
release:
	$(CHECK_PYTHON)
	rm -rf build dist
	[ -d .venv-release ] || $(PYTHON) -m venv .venv-release
	$(RELEASE)/pip wheel -q --no-deps --wheel-dir dist .
	$(RELEASE)/pip install -q dist/*.whl
	$(RELEASE)/pip install -q --force-reinstall --no-deps dist/*.whl
