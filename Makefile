PYTHON ?= $(if $(realpath .venv/bin/python),.venv/bin/python,python3)
GRADER = $(PYTHON) run_grader.py

include grader/warpgrade/templates/student.mk

.PHONY: demo check check-long lint sanitize format bench wheel

demo: ## set up, grade the reference solutions, then a flawed example
	@printf '\n### The reference solutions\n\n'
	@$(GRADER) grade reference
	@printf '\n### A flawed submission, in examples/flawed/\n\n'
	@$(GRADER) grade examples/flawed --task sgemm_naive --task sgemm_tiled; test $$? -eq 1
	@printf '\nNow try it yourself: make test\n'

check: ## set up, then run the project's own tests and linters
	@$(PYTHON) tools/check.py check

check-long: ## run the rest of the tests: whole collections, full sizes and the sanitizers
	@$(PYTHON) tools/check.py check-long

lint: ## run the linters alone
	@$(PYTHON) tools/check.py lint

sanitize: ## run the tests under the sanitizers alone
	@$(PYTHON) tools/check.py sanitize

format: ## format the C++ and Python sources in place
	@$(PYTHON) tools/check.py format

bench: ## run the benchmarks that need neither a GPU nor root, or one: [NAME=cpu_device] [ARGS=...]
	@MAKEFLAGS= $(PYTHON) tools/bench.py $(call given,NAME) $(call given,ARGS)

wheel: ## build the wheel into dist/
	$(PYTHON) -m pip wheel --no-deps --wheel-dir dist .
