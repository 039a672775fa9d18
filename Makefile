PYTHON ?= python3
SOURCES := pyproject.toml setup.py $(shell find core problems plugins llm_backends \
	-type f -not -name '*.pyc' -not -name '*.so')
# The checks have an environment of their own, and a wheel whose kernels check their bounds.
TESTS := build/test-env
EXAMPLES := ./examples/knapsack ./examples/fastcover
WHEEL = $$(echo build/checked/wheel/*.whl)

# The environments skip byte-compiling at install, so modules must be cached when first used.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint archives example lowest clean

demo: .venv/installed
	.venv/bin/heurion solve ta01 --time 3

test: $(TESTS)/installed
	$(TESTS)/bin/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(TESTS)/installed
	$(TESTS)/bin/ruff check
	$(TESTS)/bin/ruff format --check
	$(TESTS)/bin/mypy
	$(TESTS)/bin/lint-imports

archives: $(TESTS)/installed
	rm -rf build/sdist
	HEURION_CHECKED=1 $(TESTS)/bin/python -m build --sdist --no-isolation --outdir build/sdist > /dev/null
	$(TESTS)/bin/python tests/archives.py build/sdist/*.tar.gz "$(WHEEL)"

# A clean environment, in which the example plugins are built against the installed Heurion.
example: build/checked/wheel
	$(PYTHON) -m venv --clear build/example-env
	build/example-env/bin/pip install -q --no-compile "$(WHEEL)[charts]" Cython pytest 'setuptools>=77'
	build/example-env/bin/pip install -q --no-build-isolation $(EXAMPLES)
	build/example-env/bin/pytest $(EXAMPLES)

# A clean environment with the lowest version that we declare of each dependency.
lowest: build/checked/wheel
	$(PYTHON) -m venv --clear build/lowest-env
	sed -n '/^dependencies/,/^all = /p' pyproject.toml | grep -o '[a-z0-9-]*>=[0-9.]*' \
		| sed 's/>=/==/' > build/lowest-env/pins.txt
	build/lowest-env/bin/pip install -q --no-compile -c build/lowest-env/pins.txt \
		"$(WHEEL)[anthropic,charts,numba,ortools]"
	cd build/lowest-env && bin/python ../../tests/smoke.py

clean:
	rm -rf .venv build *.egg-info

.venv/installed: $(SOURCES)
	$(PYTHON) -m venv .venv
	rm -rf build/fast/lib*
	.venv/bin/pip install -q '.[all]'
	touch $@

build/checked/wheel: $(SOURCES)
	$(PYTHON) -m venv $(TESTS)
	rm -rf $@ build/checked/lib*
	HEURION_CHECKED=1 $(TESTS)/bin/pip wheel -q --no-deps --wheel-dir $@ .

$(TESTS)/installed: build/checked/wheel
	$(TESTS)/bin/pip install -q --no-compile --no-deps --force-reinstall "$(WHEEL)"
	$(TESTS)/bin/pip install -q --no-compile "$(WHEEL)[dev]"
	touch $@
