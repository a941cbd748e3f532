# Every target makes its own environment from uv.lock and needs only Python 3.11 or later.
PYTHON ?= python3
UV := .tools/bin/uv
# The demo installs only what Kibitz needs. The other targets add the tools to that environment.
RUN := $(UV) run --locked --group dev
CLUSTER := tests/runs/test_many_machines.py
LEARNING := tests/learning tests/playtest/test_lots.py
SLOW := tests/compiled tests/web tests/engines tests/windows $(CLUSTER) $(LEARNING)

# Every worker process would otherwise compile Kibitz's source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-compiled test-web test-learning test-engines test-cluster test-windows lint lint-js bench

demo: $(UV)
	$(UV) run --locked kibitz playtest duel --minutes 1

test: $(UV)
	$(RUN) pytest --numprocesses auto --dist loadfile $(addprefix --ignore=,$(SLOW))

# These compile many games, to try each trap of compiling.
test-compiled: $(UV)
	$(RUN) pytest tests/compiled

# These start the dashboard and Chromium.
test-web: $(UV)
	$(RUN) pytest --numprocesses 2 --dist loadfile tests/web

# These train bots, and weigh cards with them.
test-learning: $(UV)
	$(RUN) pytest --numprocesses 2 $(LEARNING)

# These start Godot, .NET and Node.js.
test-engines: $(UV)
	$(RUN) pytest --numprocesses 2 --dist loadfile tests/engines

# These start PostgreSQL, Dask and network namespaces.
test-cluster: $(UV)
	$(RUN) pytest $(CLUSTER)

# These skip unless .ci/install has put Windows' Python and Wine on this machine.
test-windows: $(UV)
	$(RUN) pytest tests/windows

lint: $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

# This one target needs Node.js. The tests of the adapter for boardgame.io use what it installs.
lint-js:
	npm install --silent --prefix .tools/node typescript@5.9.3 @types/node@20.19.9 boardgame.io@0.50.2
	.tools/node/node_modules/.bin/tsc --project sdk/js/jsconfig.json --noEmit \
		--typeRoots .tools/node/node_modules/@types

bench: $(UV)
	$(RUN) python benchmarks/run.py

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet "uv>=0.13,<0.14"
