# Inputs at and past the limits. See docs/limits.md.

.PHONY: guard

guard: ## Run the command on inputs at and past its limits, under a 1 GiB cap
	$(GO) test -count=1 -v -run '^TestLimitsOf' ./internal/guard -heavy -ulimit '-d 1048576'
