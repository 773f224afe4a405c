PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: build test lint bench clean

build: $(READY)
	$(BIN)/rulewright build

test: $(READY)
	$(BIN)/pytest -n auto

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/rulewright fmt --check
	$(BIN)/rulewright build --check

bench: $(READY) .venv/d20
	$(BIN)/python -m tests.benchmarks

# d20 needs an old Lark that would overwrite ours, so it gets a folder of its own.
.venv/d20: | $(READY)
	$(BIN)/python -m pip install --quiet --no-deps --target $@ d20==1.1.2 lark-parser==0.9.0 cachetools==8.0.5

clean:
	rm -rf .venv site

$(READY): requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-deps -r requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
