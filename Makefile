export CGO_ENABLED := 0
export PATH := $(CURDIR)/bin/tools:$(PATH)
# golangci-lint caches a finding with its absolute path, so a cache that two checkouts share reports the other's files.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache

.PHONY: help build test race lint generate parity clusterapi openstack e2e image-test bench dist install

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "%-11s %s\n", $$1, $$2 }' Makefile

build: ## Build bin/cmp
	go build -o bin/cmp ./cmd/cmp

test: ## Run the tests, which need only Go and git
	go test $(TESTFLAGS) ./...

race: ## Run the concurrent packages, and the binary's checks, under the race detector, which needs a C compiler
	CGO_ENABLED=1 go test -race -skip APIServer ./internal/sys/... ./internal/argocd/... ./internal/review/... ./pkg/validate
	CGO_ENABLED=1 GOFLAGS=-race GORACE=halt_on_error=1 go test -run 'TestScripts/(fleet|plan|snapshot)|AsksOnce' ./cmd/cmp

lint: ## Run go vet and golangci-lint on every module, and lint the workflows and scripts
	go vet ./...
	go vet -C test/e2e ./...
	go vet -C test/clusterapi ./...
	golangci-lint run ./...
	cd test/e2e && golangci-lint run ./...
	cd test/clusterapi && golangci-lint run ./...
	actionlint
	shellcheck --external-sources --source-path=SCRIPTDIR .ci/run scripts/*.sh packaging/ci/*.sh

generate: ## Write plugin.yaml and the manual's reference tables
	UPDATE=1 go test -count=1 -p 1 -run '^TestGenerated.*AreFresh$$' \
		./internal/settings ./internal/finding ./internal/kinds ./cmd/cmp

parity: ## Compare with the real ytt, kustomize and Helm on PARITY_APPS generated apps (200) and a corpus
	scripts/tools.sh helm kustomize ytt
	PARITY=1 go test $(TESTFLAGS) -count=1 -timeout 2h ./test/parity

clusterapi: ## Compare with Cluster API's own webhooks and rollout code
	go test -C test/clusterapi $(TESTFLAGS) -count=1 -timeout 30m ./...

openstack: build ## Compare with real Keystone, Glance, Nova, Neutron and Cinder, on Debian 12
	scripts/openstack.sh
	CMP=$(CURDIR)/bin/cmp OPENSTACK_ROOT=$(CURDIR)/bin/openstack \
		go test $(TESTFLAGS) -count=1 -timeout 30m -exec $(CURDIR)/scripts/loopback.sh ./test/openstack

e2e: ## Test through Argo CD's own repo-server code
	go test -C test/e2e -count=1 -timeout 30m ./...

image-test: ## Build the Dockerfile with buildah, and render in the image
	scripts/image-test.sh

bench: ## Time cmp against the separate tools; CHART, FLEET, ROOT and RELEASED name real inputs
	scripts/tools.sh helm kustomize ytt kubeconform
	go run ./test/bench -chart '$(CHART)' -fleet '$(FLEET)' -root '$(ROOT)' -released '$(RELEASED)'

dist: ## Write release archives and checksums to dist/
	scripts/dist.sh

install: ## Install cmp with go install
	go install ./cmd/cmp
