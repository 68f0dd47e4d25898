PYTHON ?= python3
VENV ?= .venv
INSTALL ?= --editable .
PIP = $(VENV)/bin/python -m pip install --quiet --constraint constraints.txt
TORCH := $(shell grep '^torch==' constraints.txt)

.PHONY: run test lint bench

run: $(VENV)/.runtime
	$(VENV)/bin/translator serve --open $(ARGS)

# Many tests start the translator anew, which would compile it each time where Python may not write its cache.
test: $(VENV)/.development
	$(VENV)/bin/python -m compileall -q translator
	$(VENV)/bin/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: $(VENV)/.development
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy

bench: $(VENV)/.development
	$(VENV)/bin/python benchmarks/speed.py $(ARGS)

$(VENV)/.runtime: pyproject.toml requirements.txt constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.12")'
	@echo "Installing into $(VENV). This takes a few minutes, once."
	@$(PYTHON) -m venv $(VENV)
# On Linux the default torch brings gigabytes of CUDA. Take the CPU build: where pip finds it, else from PyTorch.
ifeq ($(shell uname -s),Linux)
	@$(PIP) --no-deps "$(TORCH)+cpu" 2>/dev/null \
		|| $(PIP) --no-deps "$(TORCH)+cpu" --index-url https://download.pytorch.org/whl/cpu
endif
	@$(PIP) $(INSTALL)
	@touch $@

$(VENV)/.development: $(VENV)/.runtime
	@$(PIP) --editable ".[dev]"
	@touch $@
