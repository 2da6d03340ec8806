# Each target does its own set-up. They need Python 3.11+ and git 2.39+; e2e also needs npm.
# The steps that CI shares are in .ci/run.
PYTHON ?= python3
export PYTHON
DEV := .venv/bin
RELEASE := .venv-release/bin
RIG ?= .rig

# The python3 that comes with macOS is 3.9.
CHECK_PYTHON = @$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
	echo "$(PYTHON) is not Python 3.11 or later. Name one, as in: make PYTHON=python3.13" >&2; \
	exit 1; }

.PHONY: test lint demo bench e2e windows release

test: .venv/ready
	.ci/run tests

lint: .venv/ready
	.ci/run lint

demo: release
	.ci/run demo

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
	.ci/run setup

release:
	$(CHECK_PYTHON)
	.ci/run release
