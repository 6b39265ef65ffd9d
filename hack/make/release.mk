VERSION ?= $(shell git describe --tags --exact-match --match 'v*' 2>/dev/null || echo v0.2.0-dev)
IMAGE ?= ghcr.io/capz-sluice/sluice
RELEASE_DIR ?= out
PLUGIN_PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
IMAGE_PLATFORMS ?= linux/amd64 linux/arm64
RELEASE_BUILD_FLAGS ?= -trimpath

.PHONY: release
release: ## Write the manifests, templates, plugin archives and image of a release to out/
	go run ./hack/release --version '$(VERSION)' --image '$(IMAGE)' --out '$(RELEASE_DIR)' \
		--plugin-platforms '$(PLUGIN_PLATFORMS)' --image-platforms '$(IMAGE_PLATFORMS)' -- $(RELEASE_BUILD_FLAGS)

.PHONY: docker-build
docker-build: ## Build the manager's image from the Dockerfile
	docker build --build-arg VERSION='$(VERSION)' --tag '$(IMAGE):$(VERSION)' .
