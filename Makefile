# Whatever is missing is fetched into .tools/. TOOLS picks the Neovim and tmux: newest or oldest.
# DEBIAN=sid takes the tmux of that Debian suite instead. OWN=FOLDER tries the adapter in that plugin.
PYTHON ?= python3
TOOLS ?= newest
AGENT ?= demo
VENV ?= .tools/venv
BIN := $(VENV)/bin
DEBIAN_TMUX := $(addprefix tmux-,$(DEBIAN))
PYTEST := LAZY_LLM_TEST_TOOLS=$(TOOLS) LAZY_LLM_TEST_TMUX=$(DEBIAN_TMUX) LAZY_LLM_TEST_OWN='$(OWN)' \
	$(BIN)/python -m pytest
AGENTS := $(if $(LATEST),agents-latest,agents)
LINT := .tools/lint/bin

.PHONY: try test test-agents soak bench lint format tools

try: tools
	@$(BIN)/python -m scripts.try $(TOOLS) $(AGENT)

test: tools
	$(PYTEST) -n 3 --ignore tests/conformance --ignore tests/soak $(ARGS)

test-agents: tools
	$(if $(OWN),,$(BIN)/python -m scripts.fetch $(AGENTS))
	LAZY_LLM_TEST_AGENTS=$(AGENTS) $(PYTEST) -n 2 tests/conformance $(ARGS)

# SEED picks the run. PERCENT scales it: 100 is 1,000 prompts to the demo and 100 to each real agent.
soak: tools
	$(if $(OWN),,$(BIN)/python -m scripts.fetch agents)
	SOAK_SEED=$(or $(SEED),1) SOAK_PERCENT=$(or $(PERCENT),100) $(PYTEST) -n 2 -rPfE tests/soak $(ARGS)

bench: tools
	$(BIN)/python -m scripts.fetch agents
	$(BIN)/python -m scripts.bench $(ARGS)

lint: $(VENV)/.installed
	$(BIN)/python -m scripts.fetch lint newest
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(LINT)/stylua --check lua plugin scripts tests
	$(LINT)/selene lua plugin scripts tests
	VIMRUNTIME=$(CURDIR)/.tools/newest/share/nvim/runtime $(LINT)/lua-language-server --check $(CURDIR) \
		--checklevel Warning

format: $(VENV)/.installed
	$(BIN)/python -m scripts.fetch lint newest
	.tools/newest/bin/nvim --clean --headless '+helptags doc' +quit
	$(BIN)/ruff format
	$(BIN)/ruff check --fix
	$(LINT)/stylua lua plugin scripts tests

tools: $(VENV)/.installed
	@$(BIN)/python -m scripts.fetch $(TOOLS) $(DEBIAN_TMUX)

$(VENV)/.installed: requirements-dev.txt
	@echo 'Installing the Python tools into $(VENV); this happens once.'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	@touch $@
