.PHONY: test watch profile data doctor help

# Only from make's command line: the environment may hold these short names for other reasons.
given = $(and $(filter command,$(origin $(1))),$($(1)))
option = $(if $(call given,$(1)),$(2) '$($(1))')

known = TASK CASE QUICK SEED DEVICE INPUT HTML N
settings = PYTHON GRADER CXX PATH NO_COLOR CI WARPGRADE_% CMAKE_% CUDA_%
typed = $(foreach name,$(.VARIABLES),$(if $(filter command,$(origin $(name))),$(name)))
refuse_unknown = $(foreach name,$(filter-out $(known) $(settings),$(typed)),\
	$(error There is no variable $(name). There are: $(known)))
choices = $(refuse_unknown) $(call option,TASK,--task) $(call option,CASE,--case) $(call option,SEED,--seed) \
	$(if $(filter-out 0,$(call given,QUICK)),--quick) \
	$(call option,DEVICE,--device) $(call option,INPUT,--input) $(call option,HTML,--html)

test: ## grade student/ [TASK=name] [CASE=3x5x7] [QUICK=1] [SEED=7] [DEVICE=cpu|gpu] [INPUT=file] [HTML=file]
	@$(GRADER) grade student $(choices)

watch: ## the same, again at each save
	@$(GRADER) grade student --watch $(choices)

profile: ## show where the time goes, here and in profile.html: TASK=name [QUICK=1] [HTML=file]
	@$(GRADER) profile student $(refuse_unknown) $(call option,TASK,--task) $(call option,HTML,--html) \
		$(if $(filter-out 0,$(call given,QUICK)),--quick)

data: ## write a large input file into data/: N=4096 [TASK=name] [SEED=7]
	@$(GRADER) data $(refuse_unknown) $(or $(call given,N),$(error Name a size, as in: make data N=4096)) \
		$(call option,TASK,--task) $(call option,SEED,--seed)

doctor: ## report on this machine
	@$(GRADER) doctor

help: ## list these commands
	@sed -n 's/^\([a-z-]*\):.*## /make \1\t/p' $(MAKEFILE_LIST) | expand -t 17
