PYTHON ?= python3
BIN := .venv/bin
DATA ?= data

.PHONY: ask run test lint bench eval docs lock

# The question reaches the command through the environment, so that the shell never parses it.
unexport Q
ask: export QUESTION := $(value Q)
ask: .venv/installed
	@$(BIN)/ibid ask $(if $(FILES),--no-web $(addprefix --file ,$(FILES))) -- "$$QUESTION"

run: .venv/installed
	@$(BIN)/python scripts/build_web.py
	@$(BIN)/ibid serve

test: lint
	$(BIN)/pytest -n 2 --dist loadfile $(PYTEST)

lint: .venv/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/buf lint
	$(BIN)/buf breaking --against tests/contract/baseline.binpb
	$(BIN)/buf format --diff --exit-code
	$(BIN)/python scripts/build_web.py --check

bench: .venv/developing
	$(BIN)/python -m tests.bench $(ARGS)

eval: .venv/developing
	$(BIN)/python -m tests.evals $(DATA) $(ARGS)

docs: .venv/developing
	$(BIN)/python scripts/generate_docs.py

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --group dev --output-file constraints.txt

INSTALL = $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -c constraints.txt

$(BIN)/uv:
	@echo "Setting up .venv; this happens once." >&2
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Ibid needs Python 3.11+.")'
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check uv >&2

.venv/installed: pyproject.toml constraints.txt $(wildcard protos/ibid/v1/*.proto) | $(BIN)/uv
	@$(INSTALL) --reinstall-package ibid-research --editable .
	@touch $@

.venv/developing: .venv/installed
	@$(INSTALL) --group dev
	@touch $@
