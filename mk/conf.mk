.PHONY: hadoop-facts

hadoop-facts: ## Regenerate each release's keys, defaults and classes from Hadoop's jars
	go run ./internal/hadoopconf/cmd/keygen
	go run ./internal/hadoopconf/cmd/keygen fatal
