# Tilt and kind. See docs/development.md.

# $(call conda,PROGRAM,PACKAGE) is the program on PATH, or else conda-forge's.
conda = "$$(command -v $(1) || echo "$$(bin/sluice-sandbox conda $(2))/$(1)")"

TILT_PORT ?= 10350
# The Tiltfile needs no cluster, no container engine and no cloud account, so Tilt is given none to call.
TILT = KUBECONFIG=/dev/null DOCKER_HOST='unix://$(CURDIR)/.sandbox/none' TILT_CLOUD_ADDRESS=127.0.0.1:$(TILT_PORT) TILT_DISABLE_ANALYTICS=1 \
	$(call conda,tilt,tilt=0.36.3)

.PHONY: tilt-up
tilt-up: bin/sluice-sandbox ## Run the sandbox under Tilt, which restarts the manager on every save
	$(TILT) up --host 127.0.0.1 --port $(TILT_PORT)

.PHONY: tilt-ci
tilt-ci: bin/sluice-sandbox ## Have Tilt start the sandbox, press its buttons, and exit when the run completes
	$(TILT) ci --host 127.0.0.1 --port $(TILT_PORT)

.PHONY: e2e-kind
e2e-kind: ## Install, use, upgrade and uninstall Sluice on kind, as the manual says; OFFLINE=1 needs no registry
	@test/kind/run.sh
