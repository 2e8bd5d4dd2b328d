PYTHON ?= python3
# Colab has Python 3.13.
COLAB_PYTHON ?= $(PYTHON)
BIN := .venv/bin
PYTEST := $(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal
# Without bytecode, every worker that a test starts compiles the whole package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: lab quick test test-windows test-arm64 lint notebooks

lab: .venv/installed
	$(BIN)/pitfalls lab $(if $(DIR),"$(DIR)") $(LAB_OPTIONS)

# The layering, the detectors, the PyCUDA corpus, races, host values, linking, and answers that must not pass.
QUICK := test_architecture.py diagnosis corpus emulator/test_races.py emulator/test_faulty_kernels.py \
	cuda_c/test_host_values.py cuda_c/test_objects.py checker/test_shortcuts.py checker/test_audits.py

quick: build/cache/built
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(PYTEST) $(addprefix tests/,$(QUICK))

test:
	$(MAKE) -j2 lint build/cache/built build/colab/installed
	$(PYTEST)

# Under Wine and under QEMU; see docs/platforms.md. TESTS takes pytest's arguments.
test-windows test-arm64: test-%: .venv/installed-dev
	$(BIN)/python tools/emulated_systems.py $* -q $(TESTS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	DENO_NO_UPDATE_CHECK=1 $(BIN)/deno lint checker/steps/viewer.js
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 checker

notebooks: .venv/installed-dev
	$(BIN)/pitfalls build notebooks

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Python 3.11 or later is needed. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check -e .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check -q --no-compile -e ".[instructor,dev]"
	touch $@ .venv/installed

build/cache/built: .venv/installed-dev
	PITFALLS_CACHE=build/cache $(BIN)/python -c 'from checker.emulator.cuda_c import cpp_library; cpp_library.build(print)'
	touch $@

build/colab/installed: tests/checker/colab.txt
	$(COLAB_PYTHON) -m venv --clear build/colab
	build/colab/bin/pip install --disable-pip-version-check -q --no-compile -r $<
	touch $@
