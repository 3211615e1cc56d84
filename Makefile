PYTHON ?= python3
VENV := .venv
READY := $(VENV)/ready
PIP := $(VENV)/bin/pip install --quiet --no-compile
EAIF := $(abspath $(VENV))/bin/eaif

export PATH := $(abspath $(VENV))/bin:$(PATH)
export DVC_NO_ANALYTICS := 1
# Without the byte-code cache, every stage would take several times as long to start.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup repro test test-slow lint study tuning pipelines

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(PIP) --upgrade pip
	$(PIP) --constraint constraints.txt --editable '.[dev]'
	$(PIP) --no-deps --ignore-requires-python animalai==6.2.0 mlagents-envs-aai==1.0.0
	touch $@

repro: $(READY)
	$(EAIF) run

test: $(READY)
	$(VENV)/bin/pytest --numprocesses 2 --dist loadfile

test-slow: $(READY)
	$(PIP) --constraint constraints.txt --editable '.[slow]'
	sh tests/slow/install-browser.sh
	$(VENV)/bin/pytest -m slow

lint: $(READY)
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy src
	$(VENV)/bin/lint-imports

# The published figures.
study: $(READY)
	cd pipelines/study && $(EAIF) run --workers 2
	rm -rf results/figures
	cp -R pipelines/study/outputs/report/. results/

# The published study of settings, then its best against the defaults on the five seeds of `study`.
tuning: $(READY)
	cd pipelines/tune && $(EAIF) run --workers 2
	cd pipelines/study && $(EAIF) compare ../tune/outputs/tune/best.yaml --workers 2
	mkdir -p results/tuning
	cp pipelines/tune/outputs/tune/* pipelines/study/outputs/compare/* results/tuning/

# Rewrites every dvc.yaml and params.yaml, and docs/settings.md, from the code.
pipelines: $(READY)
	$(VENV)/bin/python scripts/write_pipelines.py
