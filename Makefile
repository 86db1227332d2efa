PKG ?= ./...
BENCH ?= .
FUZZTIME ?= 10s
CALLS ?= 100000

LINT_VERSION := v2.16.0
GOLANGCI_LINT ?= bin/golangci-lint-$(LINT_VERSION)/golangci-lint
WITH_SERVERS := go run ./internal/testdb/withservers

# The framework bridges are modules of their own. Naming a PKG leaves them out.
MODULES := $(if $(filter ./...,$(PKG)),examples/frameworks examples/frameworks/anthropictool)
in_modules = set -e; for module in $(MODULES); do echo "$$module"; (cd "$$module" && $(1)); done
LINTER := $(abspath $(GOLANGCI_LINT))

.PHONY: test stress bench lint fuzz cross

# Run every test, on throwaway PostgreSQL, MySQL and MariaDB servers.
test:
	$(WITH_SERVERS) go test -race $(TESTFLAGS) $(PKG)
	@$(call in_modules,go test -race $(TESTFLAGS) ./...)

# Run the long tests alone, since one of them crashes the servers.
stress:
	$(WITH_SERVERS) go test -race -count 1 -timeout 30m $(TESTFLAGS) ./sqlx -run 'Stress|Gigabyte|ServerRestart|GuardAgainstEngines' -calls $(CALLS) -texts $(CALLS) -alone

# Run the benchmarks one package at a time, so that they do not compete.
bench:
	$(WITH_SERVERS) go test -p 1 -run '^$$' -bench '$(BENCH)' -benchmem $(TESTFLAGS) $(PKG)

lint: $(GOLANGCI_LINT)
	go vet $(PKG)
	$(GOLANGCI_LINT) run $(PKG)
	@$(call in_modules,go vet ./... && "$(LINTER)" run ./...)

# Build the host without cgo, for each system.
cross:
	@set -e; for target in linux/amd64 darwin/arm64 windows/amd64; do \
		echo "$$target"; \
		CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/} go build -o /dev/null ./examples/sluice; \
	done

# Run each fuzz target for FUZZTIME. The go command takes one target at a time.
fuzz:
	@set -e; packages=$$(go list $(PKG)); \
	for package in $$packages; do \
		listed=$$(go test -list '^Fuzz' $$package); \
		for target in $$(echo "$$listed" | grep '^Fuzz'); do \
			echo "$$package $$target"; \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 20x $$package; \
		done; \
	done

bin/golangci-lint-%/golangci-lint:
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$*
