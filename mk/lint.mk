.PHONY: lint-live lint-record lint-bench

lint-live: ## Check lint's deadlock boundary and its fixes on a real ResourceManager (needs Java)
	YARNDOC_LIVE=1 $(GO) test ./lint -count=1 -run 'TestLiveBoundaries/3.4.1|TestLiveOverflows'

lint-record: ## Record those boundaries on every version of Hadoop (needs Java)
	YARNDOC_LIVE=1 GOLDIE_UPDATE=true $(GO) test ./lint -count=1 -timeout 60m -run TestLiveBoundaries

lint-bench: ## Time lint on the corpus, and on ever more files and actions
	$(GO) test ./lint -run '^$$' -bench . -benchmem
