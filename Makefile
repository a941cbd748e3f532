# Every target makes its own environment from uv.lock and needs only Python 3.11 or later.
PYTHON ?= python3
UV := .tools/bin/uv
RUN := $(UV) run --locked

# Every worker process would otherwise compile Kibitz's source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint bench

demo: $(UV)
	$(RUN) kibitz playtest duel

test: $(UV)
	$(RUN) pytest --numprocesses auto --dist loadfile

lint: $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

bench: $(UV)
	$(RUN) python benchmarks/run.py

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet "uv>=0.13,<0.14"
