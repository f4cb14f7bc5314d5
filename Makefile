PYTHON ?= python3
BIN := .venv/bin
C_FILES = $(shell find common families src tests tools -name '*.[ch]' -o -name '*.cpp' -o -name '*.hpp')

.PHONY: speed check lint test matrix format venv dev packages clean

speed: venv
	@$(BIN)/kemrig speed

check: packages lint test

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	@echo clang-format --dry-run && $(BIN)/clang-format --dry-run -Werror $(C_FILES)

test: dev
	$(BIN)/pytest -n auto --dist loadgroup

# Every variant under every compiler found: hours on two cores. `kemrig test --shard` divides it.
matrix: venv
	$(BIN)/kemrig test --matrix

format: dev
	$(BIN)/ruff check --fix-only -q .
	$(BIN)/ruff format -q .
	@$(BIN)/clang-format -i $(C_FILES)

packages:
	@sh tools/install-packages.sh

# install(stamp, extras) runs pip unless this very pyproject.toml is already installed.
install = cmp -s pyproject.toml .venv/$1 || { \
    echo "Installing kemrig$2 into .venv; the first time takes a minute or so." >&2 && \
    { test -x $(BIN)/pip || $(PYTHON) -m venv .venv; } && \
    $(BIN)/pip install --quiet --disable-pip-version-check -e '.$2' >&2 && cp pyproject.toml .venv/$1; }

venv:
	@$(call install,installed,)

dev:
	@$(call install,installed-dev,[dev]) && cp pyproject.toml .venv/installed

# Stored runs are not build products: results/ stays.
clean:
	rm -rf build
