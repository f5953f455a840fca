# Building and checking a release. See docs/install.md.

GORELEASER ?= scripts/tool goreleaser 2.11.2

.PHONY: dist install-test race vulncheck

# A commit without a tag gives a development version. GoReleaser is told the
# commit, as it finds none in a repository that has no remote.
dist: ## Build archives for six platforms, a deb and an rpm, with checksums, in dist/
	COMMIT=$$(git rev-parse HEAD) COMMIT_TIME=$$(git log -1 --format=%ct) \
	$(GORELEASER) release --clean $(if $(shell git describe --tags --exact-match 2>/dev/null),,--snapshot)

install-test: dist ## Use the deb and the `go install` binary in an empty folder
	scripts/install-test

race: ## Run the tests under the race detector, which needs a C compiler
	CGO_ENABLED=1 $(GO) test -race -timeout 30m ./...

vulncheck: ## Look for known vulnerabilities with govulncheck
	scripts/vulncheck

.PHONY: promises

# The schemas are built into the test, so it runs again once they are written.
promises: ## Rewrite the JSON Schemas, and add what is new to the lists in promises/
	GOLDIE_UPDATE=true $(GO) test -count=1 ./cmd/yarndoc -run SchemasAre
	GOLDIE_UPDATE=true $(GO) test -count=1 . ./cmd/yarndoc -run Promised
