PYTHON ?= python3
BIN := .venv/bin
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)
COLLECTION := ansible_collections.daxready.pmem
SHELL_SOURCES = .ci/run scripts/install-packages inventory/daos/resolve-pmem-links lab/lab lab/demo lab/optane/shim/ipmctl tests/lab/run \
	$(shell find lab tests validation benchmarks -name '*.sh' -o -name '*.bash' -o -name '*.bats')
C_SOURCES = $(shell find validation tests benchmarks lab -name '*.[ch]')

.PHONY: help demo test test-full test-lab test-adversary test-goals check lint unit mutants validate bench build programs tools lab-tools optane-tools clean

help:
	@echo 'make demo       boot a lab node, provision it and certify it (OPTANE=1: a simulated Optane server)'
	@echo 'make validate   certify this machine (ARGS=... for pmem-validate)'
	@echo 'make bench      benchmark this machine (ARGS=... for pmem-bench)'
	@echo 'make build      write build/pmem-validate and the collection tarball'
	@echo 'make check      linters and unit tests, no guest'
	@echo 'make mutants    list changes to the safety code that no unit test notices (ARGS=--help)'
	@echo 'make test       check, and the core lab scenarios'
	@echo 'make test-full  10,000 adversary histories, 500 Optane servers, and every lab scenario on Debian 12 and 13'
	@echo '                (GROUP=adversary, GROUP=goals, GROUP=NAME or DEBIAN=12 for less)'

demo: lab-tools
	lab/demo

test: check lab-tools
	tests/lab/run core

GROUP ?= all
DEBIAN ?= 12 13
JOBS ?= $(shell nproc)
HOST_GROUPS := adversary goals
LAB_GROUPS = $(filter-out $(HOST_GROUPS),$(GROUP))
test-full: $(addprefix test-,$(filter $(HOST_GROUPS),$(GROUP:all=$(HOST_GROUPS)))) $(if $(LAB_GROUPS),test-lab)

test-lab: lab-tools
	@scripts/install-packages test
	status=0; for release in $(DEBIAN); do \
		DAXREADY_DEBIAN=$$release tests/lab/run $(LAB_GROUPS) || status=1; \
	done; exit $$status

# 10,000 histories: 500 for each seed, in JOBS processes at a time.
test-adversary: tools
	seq 20 | DAXREADY_HISTORIES=500 xargs -P $(JOBS) -I SEED_NUMBER \
		env DAXREADY_SEED=SEED_NUMBER $(BIN)/pytest tests/unit/adversary/test_histories.py

# 500 generated Optane servers, with the real ipmctl: 50 from each first seed.
test-goals: optane-tools
	seq 0 50 450 | DAXREADY_SERVERS=50 xargs -P $(JOBS) -I SEED_NUMBER \
		env DAXREADY_SEED=SEED_NUMBER $(BIN)/pytest -s tests/unit/regions/test_generated_servers.py

check: optane-tools
	@scripts/install-packages test
	$(MAKE) --no-print-directory --jobs=2 --output-sync lint unit

lint: export PATH := $(CURDIR)/$(BIN):$(PATH)
lint: tools
	ruff check .
	ruff format --check .
	mypy -p $(COLLECTION).plugins -p $(COLLECTION).validation -p $(COLLECTION).lab -p $(COLLECTION).benchmarks
	mypy -p $(COLLECTION).scripts
	PYTHONPATH=collections lint-imports --no-cache
	shellcheck --external-sources --source-path=SCRIPTDIR $(SHELL_SOURCES)
	clang-format --dry-run --Werror $(C_SOURCES)
	ansible-lint --offline

unit: export PATH := $(CURDIR)/$(BIN):$(PATH)
unit: optane-tools
	pytest

MUTATED = $(wildcard plugins/module_utils/apply/*.py) \
	$(patsubst %,plugins/module_utils/planner/%.py,consent claims effects removal half_made labels)
MUTANT_TESTS = $(patsubst %,tests/unit/provisioning/test_%.py,claims consent erasing evidence full_read gate half_made \
	labels mounts performer permits removal safety stage undo)
mutants: tools
	@$(BIN)/python -m scripts.mutants --code $(MUTATED) --tests $(MUTANT_TESTS) $(ARGS)

validate: programs
	@$(AS_ROOT) build/pmem-validate $(ARGS)

bench: programs
	@$(AS_ROOT) build/pmem-bench $(ARGS)

programs:
	@command -v $(PYTHON) >/dev/null || { echo 'This needs Python 3.8 or later, and $(PYTHON) is not installed.' >&2; exit 1; }
	@$(PYTHON) validation/build.py

build: tools programs
	$(BIN)/ansible-galaxy collection build --force --output-path build

tools: .venv/installed

lab-tools: tools
	@scripts/install-packages lab

optane-tools: tools
	@scripts/install-packages optane
	@$(BIN)/python -m lab.optane.programs

.venv/installed: requirements-dev.txt
	@scripts/install-packages build
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement $<
	touch $@

# The oldest ansible-core that the collection supports, for the lab's installation scenario.
.venv-2.16/installed:
	$(PYTHON) -m venv .venv-2.16
	.venv-2.16/bin/pip install --quiet ansible-core==2.16.14
	touch $@

clean:
	rm -rf build reports .venv .venv-2.16
