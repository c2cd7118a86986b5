# The first interpreter on the path that is new enough, unless PYTHON is given.
PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin

.PHONY: demo test episodes lint

demo: .venv/.product
	$(BIN)/sofar run "Stand the bottle upright to the left of the mug"

test: .venv/.everything
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal

# The slow tests: a few seeded episodes of each kind, training, and the JSON keys of the slower commands.
episodes: .venv/.everything
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -m episodes

lint: .venv/.everything
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "SoFar needs Python 3.11 or newer. Install it, or run make with PYTHON=path."; exit 2; }
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e .
	touch $@

.venv/.everything: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e '.[paper,train,ray,mcp,anthropic,google,ollama,calibrate,bags,record,modbus,so101,dev]'
	@# Makers ship these for Linux on x86-64 alone. Without one, its tests skip.
	-$(BIN)/pip install -e '.[panda,fr3,ur,leap,realsense]' cyclonedds
	@# Its own dependencies would replace the headless OpenCV with one that needs OpenGL.
	-$(BIN)/pip install --no-deps unitree-sdk2py-dimos
	touch $@ .venv/.product
