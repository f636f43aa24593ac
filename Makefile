PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench pins

run: .venv/with-app
	$(BIN)/svdlab

test: .venv/with-test
	$(BIN)/pytest

lint: .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# make bench DATA=folder [ONLY="engine codec"]
bench: .venv/with-bench
	$(BIN)/python -m benchmarks $(if $(DATA),--data $(DATA)) $(ONLY)

# Needs uv. Run it after a change to the dependencies in pyproject.toml.
pins:
	uv pip compile pyproject.toml --universal --python-version 3.11 --no-header --no-annotate -o requirements.txt

.venv/with-app: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@

.venv/with-%: .venv/with-app
	$(BIN)/pip install --quiet -c requirements.txt -e ".[$*]"
	touch $@
