# Inputs at and past the limits. See docs/reference/limits.md.

.PHONY: guard

guard: ## Run the command on inputs at and past its limits
	$(GO) test -count=1 -v -run '^Test(LimitsOf|Large|Many)' ./internal/testkit/guard -heavy
