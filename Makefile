# Every target does its own set-up.
PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal
# More than there are on two cores, since these tests spend much of their time waiting.
PYTEST_4 := $(BIN)/pytest -n 4 --dist worksteal
# The agent CLIs run in a network namespace that has only loopback.
OFFLINE := unshare --map-root-user --net sh -c 'ip link set lo up && exec "$$@"' -
# Each agent CLI's package@version, by the `tested` or `oldest` lines of its provider.toml: one for each release line.
# One whose provider is a shipped file has only a `tested` line, beside its test driver.
PROVIDER_FILES := $(wildcard tauwatch/runtime/providers/*/provider.toml tests/providers/clis/*.toml)
pins = $(shell awk -F'"' '/^package =/ {p = $$2} /^$(1) =/ {print p "@" $$2}' $(PROVIDER_FILES))
NODE := .providers/node/bin/node
NPM_INSTALL := npm install --ignore-scripts --no-package-lock --no-audit --no-fund --loglevel=error

.PHONY: run test test-faults test-system test-install test-providers agent-clis soak night lint snapshots recording bench

run: .venv/.installed
	@$(BIN)/tauwatch $(ARGS)

test: .venv/.installed-dev
	$(PYTEST_4) -m 'not faults and not providers and not soak and not night and not system and not install' $(ARGS)

test-faults: .venv/.installed-dev
	$(PYTEST) -m 'faults and not soak' $(ARGS)

test-system: .venv/.installed-dev
	$(PYTEST) -m system $(ARGS)

test-install: .venv/.installed-dev
	$(PYTEST) -m install $(ARGS)

agent-clis: .providers/.installed .providers-oldest/.installed $(NODE)

# A fourth worker is slower, since a CLI that waits for the CPU still animates.
test-providers: .venv/.installed-dev agent-clis
	$(OFFLINE) $(BIN)/pytest -n 3 --dist worksteal -m providers $(ARGS)

soak: .venv/.installed-dev .providers/.installed $(NODE)
	$(OFFLINE) $(BIN)/pytest -q -m soak $(ARGS)

night: .venv/.installed-dev .providers/.installed $(NODE)
	$(OFFLINE) $(BIN)/pytest -q -m night $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

snapshots: .venv/.installed-dev
	UPDATE_SNAPSHOTS=1 $(PYTEST) tests/e2e/test_snapshots.py tests/e2e/test_guide.py tests/protocol tests/runtime/journal/test_formats.py

recording: .venv/.installed-dev
	$(BIN)/python -m tests.record_demo docs/recording.svg $(ARGS)

bench: .venv/.installed
	@$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	$(BIN)/python -m compileall -q tauwatch tests
	@touch $@ .venv/.installed

.providers/.installed: $(PROVIDER_FILES)
	$(NPM_INSTALL) --prefix .providers $(call pins,tested)
	@touch $@

.providers-oldest/.installed: $(PROVIDER_FILES)
	$(NPM_INSTALL) --prefix .providers-oldest $(call pins,oldest)
	@touch $@

# Some agent CLIs need Node 22. If yours is older, it comes from conda-forge.
$(NODE):
	if node -e 'process.exit(+(parseInt(process.versions.node) < 22))'; \
	then mkdir -p $(@D) && ln -s "$$(command -v node)" $@; \
	else micromamba create --quiet --yes --prefix "$(CURDIR)/.providers/node" --channel conda-forge nodejs=22; fi
