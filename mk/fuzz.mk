.PHONY: fuzz

FUZZTIME ?= 10m
FUZZ ?= .

# An input that fails is saved in its package's testdata/fuzz, where `make test` replays it.
fuzz: ## Fuzz each parser for FUZZTIME (10m); FUZZ picks packages or targets by regular expression
	@git grep -o '^func Fuzz[A-Za-z0-9]*' -- '*_test.go' | sed -E 's|/[^/]*:func | |' | grep -E '$(FUZZ)' | \
	xargs -L 1 sh -c 'echo "== $$0 $$1"; $(GO) test ./$$0 -run "^$$" -fuzz "^$$1$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s'
