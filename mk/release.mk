# Building and checking a release. See docs/install.md.

GORELEASER ?= scripts/tool goreleaser 2.11.2

.PHONY: dist install-test race vulncheck

# A commit without a tag gives a development version.
dist: ## Build archives for six platforms, a deb and an rpm, with checksums, in dist/
	$(GORELEASER) release --clean $(if $(shell git describe --tags --exact-match 2>/dev/null),,--snapshot)

install-test: dist ## Use the deb and the `go install` binary in an empty folder
	scripts/install-test

race: ## Run the tests under the race detector, which needs a C compiler
	CGO_ENABLED=1 $(GO) test -race -timeout 30m ./...

vulncheck: ## Look for known vulnerabilities with govulncheck
	scripts/vulncheck
