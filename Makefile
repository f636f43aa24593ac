PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench pins platforms

run: .venv/with-app
	$(BIN)/svdlab

test: .venv/with-test
	$(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist worksteal

lint: .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# make bench DATA=folder [ONLY="engine codec"]
bench: .venv/with-bench
	$(BIN)/python -m benchmarks $(if $(DATA),--data $(DATA)) $(ONLY)

# Run it after a change to the dependencies in pyproject.toml.
pins: .venv/with-lint
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate -o requirements.txt

# Checks that every pin has a wheel. Windows on Arm runs the x86-64 build of Python.
PLATFORMS := x86_64-manylinux_2_28 aarch64-manylinux_2_28 x86_64-apple-darwin aarch64-apple-darwin x86_64-pc-windows-msvc
platforms: .venv/with-lint
	for platform in $(PLATFORMS); do for python in 3.11 3.12; do \
		MACOSX_DEPLOYMENT_TARGET=14.0 $(BIN)/uv pip compile requirements.txt --quiet --only-binary :all: \
			--python-platform $$platform --python-version $$python >/dev/null || exit 1; \
	done; done
.venv/with-app: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@

.venv/with-%: .venv/with-app
	$(BIN)/pip install --quiet -c requirements.txt -e ".[$*]"
	touch $@
