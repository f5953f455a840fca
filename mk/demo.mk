.PHONY: demo

demo: build ## Lint the shipped example: it fails for a deadlock, then passes with the top fix
	@rm -rf bin/demo && bin/yarndoc examples bin/demo >/dev/null
	@echo '$$ yarndoc lint . --nodes 5'
	@cd bin/demo/deadlock && ../../yarndoc lint . --nodes 5; test $$? -eq 1
	@echo; echo '$$ yarndoc lint . --nodes 5 --fix'
	@cd bin/demo/deadlock && ../../yarndoc lint . --nodes 5 --fix >/dev/null
	@echo; echo '$$ yarndoc lint . --nodes 5'
	@cd bin/demo/deadlock && ../../yarndoc lint . --nodes 5
