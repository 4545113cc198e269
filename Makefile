PYTHON ?= $(firstword $(wildcard .venv/bin/python) python3)
GRADER = $(PYTHON) run_grader.py

include grader/warpgrade/templates/student.mk

.PHONY: demo check lint format bench wheel

demo: ## set up, grade the reference solutions, then a flawed example
	@$(PYTHON) tools/demo.py

check: ## set up, then run the project's own tests and linters
	@$(PYTHON) tools/check.py

lint: ## run the linters alone
	@$(PYTHON) tools/check.py lint

format: ## format the C++ and Python sources in place
	@$(PYTHON) tools/check.py format
