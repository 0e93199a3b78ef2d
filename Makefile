# Each target sets up what it needs in .venv. CONTRIBUTING.md describes them.
PYTHON ?= python3
BIN := .venv/bin
IN_VENV = PATH="$(CURDIR)/$(BIN):$$PATH"
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check
CYTHON := $(shell find src -name '*.pyx' -o -name '*.px[di]')
COMPILED := setup.py pyproject.toml $(CYTHON) $(wildcard src/fastlife/_kernels/compiled/simd/*)

# Otherwise a compile error would leave a stale library, or the fallback, in use.
export FASTLIFE_REQUIRE_EXTENSION := 1

.PHONY: demo test lint docs bench check-wheel sanitize cross fuzz

demo: .venv/installed
	$(BIN)/fastlife info
	$(BIN)/fastlife run acorn -g 5206
	$(BIN)/python examples/speed.py

test: .venv/installed .venv/with-test .venv/with-extras
	$(BIN)/python -m pytest --numprocesses auto --dist worksteal $(ARGS)

lint: .venv/installed .venv/with-lint .venv/with-extras
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@$(IN_VENV) cython-lint $(CYTHON)
	$(BIN)/lint-imports
	@# import-linter cannot see into Cython, which may import only from its own layer and those below.
	@! grep -P '(from|import) fastlife(?!\._(kernels|rules|shared))' $(CYTHON)
	$(BIN)/mypy

bench: .venv/installed .venv/with-bench
	$(BIN)/python -m bench $(ARGS)

docs: .venv/with-docs
	$(BIN)/mkdocs build --strict

cross: .venv/with-cross
check-wheel sanitize cross: .venv/with-test .venv/with-build
	$(IN_VENV) bash tools/$@.sh $(ARGS)

fuzz: .venv/installed .venv/with-fuzz
	$(BIN)/python tools/fuzz.py $(ARGS)

.venv/made:
	$(PYTHON) -m venv .venv
	$(PIP) install "pip>=25.1"
	@touch $@

.venv/installed: .venv/made $(COMPILED)
	$(PIP) install --editable .
	@touch $@

.venv/with-%: .venv/made pyproject.toml
	$(PIP) install --group $*
	@touch $@
