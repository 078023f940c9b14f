PYTHON ?= python3
BIN := .venv/bin
STUDY ?= bundled
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadscope

.PHONY: setup run lab test test-all lint freeze bench figures models notebooks site
.DEFAULT_GOAL := run

$(BIN)/python:
	$(PYTHON) -m venv .venv

# One stamp for each group of extras, so that `make run` installs no more than it needs.
.venv/%.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[$*]"
	touch $@

setup: .venv/lab.installed

run: setup
	$(BIN)/compendium run "$(STUDY)"

lab: setup
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/jupyter lab $(if $(filter 0,$(shell id -u)),--allow-root) notebooks

lint: .venv/test.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: lint
	$(PYTEST) -m "not slow" --nbval --nbval-current-env notebooks tests

test-all: test
	$(PYTEST) -m slow tests

# Rewrites constraints.txt from .venv, but keeps its comments and its lines with a marker.
freeze:
	grep -E '^#|;' constraints.txt > .venv/constraints.txt
	$(BIN)/python -m pip freeze --exclude-editable \
		$$(sed -n 's/^\([^=]*\)==.*;.*/--exclude \1/p' constraints.txt) >> .venv/constraints.txt
	mv .venv/constraints.txt constraints.txt

bench: .venv/bench.installed
	$(BIN)/python -m benchmarks.run $(ONLY)

# Rewrites figures/, the scorecard and the numbers in the docs from the full study and the atlas.
figures: setup
	$(BIN)/python -m docs.build.figures

# Rewrites data/models/ and docs/models.md from the atlas.
models: setup
	$(BIN)/python -m docs.build.models

# Rewrites the outputs of the committed notebooks from the bundled study.
notebooks: setup
	$(BIN)/python -m docs.build.notebooks $(ONLY)

site: .venv/site.installed
	$(BIN)/sphinx-build --quiet --fail-on-warning --conf-dir docs/build --doctree-dir build/doctrees . site
	@echo "Open site/index.html"
