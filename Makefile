PYTHON ?= python3
BIN := .venv/bin
# An editable install writes no bytecode, and where Python may not write it either, each start would compile the source.
COMPILE := $(BIN)/python -m compileall -q graph headwater loaders tui

.PHONY: demo test test-crewai test-entail test-judge lint screenshots

demo: .venv/.app
	$(BIN)/headwater demo

test: .venv/.dev
	$(BIN)/pytest -n auto

# CrewAI is large and pins its own dependencies, so it gets an environment of its own.
test-crewai: .venv-crewai/.ready
	.venv-crewai/bin/pytest tests/evidence/test_crewai_hook.py

# PyTorch is large, so it gets an environment of its own. The model is downloaded on first use.
ENTAIL_MODEL ?= MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli
test-entail: .venv-models/.ready
	ENTAIL_MODEL=$(ENTAIL_MODEL) .venv-models/bin/pytest tests/models/test_real_entailment.py

# Needs a running server, as in: make test-judge JUDGE_URL=http://127.0.0.1:8080/v1 JUDGE_MODEL=NAME JUDGE_CONTEXT=8192
test-judge: .venv/.dev
	@test -n "$(JUDGE_URL)" -a -n "$(JUDGE_MODEL)" || { echo "Set JUDGE_URL and JUDGE_MODEL; see docs/models.md."; exit 2; }
	$(BIN)/pytest tests/models/test_real_judge.py

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --explicit-package-bases benchmarks docs/screenshots.py
	$(BIN)/lint-imports

screenshots: .venv/.app
	$(BIN)/python docs/screenshots.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Headwater needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.app: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@$(COMPILE)
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	@$(COMPILE)
	@touch $@ .venv/.app

.venv-crewai/.ready: pyproject.toml
	$(PYTHON) -m venv .venv-crewai
	.venv-crewai/bin/pip install --quiet --editable '.[crewai]' pytest pytest-asyncio
	@touch $@

.venv-models/.ready: pyproject.toml
	$(PYTHON) -m venv .venv-models
	.venv-models/bin/pip install --quiet --editable '.[models]' pytest pytest-asyncio
	@touch $@
