# Targets for people who work on cellhash.

C_FILES = $(shell find kernels ppu spu sim python tests examples -name '*.[ch]' 2>/dev/null)

$(VENV)/linters: $(VENV)/installed
	@$(VENV)/bin/pip install --quiet --disable-pip-version-check --editable '.[lint]'
	@touch $@

format: $(VENV)/linters
	$(VENV)/bin/ruff check --fix-only --quiet
	$(VENV)/bin/ruff format --quiet
	clang-format -i $(C_FILES)
