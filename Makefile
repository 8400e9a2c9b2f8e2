PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
DEVELOPMENT := build django hypothesis import-linter markdown-it-py mcp-server-git mypy orjson psutil pytest pytest-xdist \
	ruff "setuptools>=77" skills-ref types-jsonschema types-python-dateutil

PYTEST := $(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist loadfile --no-loadscope-reorder

# Container images often set it. Each of the tests' many processes would then compile the whole package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo check quick test lint format tools speed model constraints

demo: .venv/.product
	$(BIN)/trodden demo build/demo

test: .venv/.development tools
	$(PYTEST) $(ARGS)

# Before a commit: lint, and the tests that need no server or browser.
check: .venv/.development
	$(MAKE) --jobs 2 --output-sync lint quick

quick: .venv/.development
	$(PYTEST) -m "not slow" $(ARGS)

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.development
	$(BIN)/ruff check --fix --quiet .
	$(BIN)/ruff format .

tools: .venv/.development
	bash .ci/tools

# DATA is a folder of MiniWoB++ demonstrations; docs/benchmarks/speed.md says which.
speed: .venv/.development
	$(BIN)/python -m benchmarks.speed $(DATA)

# A real model, set up on first use; docs/benchmarks/models.md has the ARGS.
model: .venv/.development
	$(INSTALL) gguf huggingface_hub
	$(BIN)/python -m benchmarks.model $(ARGS)

constraints: .venv/.development
	$(BIN)/python -m pip list --format freeze --exclude trodden --exclude pip > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Trodden needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

.venv/.development: pyproject.toml constraints.txt Makefile | $(BIN)/python
	$(INSTALL) --editable '.[all]' $(DEVELOPMENT)
	@touch $@ .venv/.product
