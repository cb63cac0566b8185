PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
# Without cached bytecode, each of the tests' many processes compiles everything again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test quick lint bench

demo: .venv/installed  ## Take two tickets through the whole pipeline into one suite, against Kinto
	$(BIN)/python -m examples.demo

test: .venv/installed-dev  ## The tests: real state machine, real applications, real browser
	$(BIN)/python -m tests.support.provide_browser
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

quick: .venv/installed-dev  ## The fast tests alone
	$(BIN)/python -m pytest tests/unit

lint: .venv/installed-deploy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev  ## Speed and memory, side by side with their floors
	$(BIN)/python -m benchmarks.speed

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev,gemini-legacy]'
	@touch .venv/installed $@

.venv/installed-deploy: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev,gemini-legacy,deploy]'
	@touch .venv/installed .venv/installed-dev $@
