# Keeps the management cluster current: node images and patches as soon as its region has them,
# and a minor only once it has passed conformance tests. See docs/hub.md.
apiVersion: sluice.dev/v1alpha1
kind: UpdateStrategy
metadata:
  name: "${CLUSTER_NAME}"
spec:
  versionSource: UpdateRun
  clusterSelector:
    matchLabels:
      sluice.dev/management-cluster: "true"
  stages:
  - name: hub
    clusterSelector: {}
    beforeGates:
    - name: conformance
      appliesTo: [Minor]
      check:
        interval: ${CONFORMANCE_INTERVAL:=10m}
        # Every other answer counts, so this is a week of asking before the run halts.
        failureLimit: 1008
        http:
          url: ${CONFORMANCE_URL}/$(version)
          pass: status == 200 && body.result == "passed"
---
# These two outrank the minor, so that they go on while it waits or has halted.
apiVersion: sluice.dev/v1alpha1
kind: AutoUpgradeProfile
metadata:
  name: "${CLUSTER_NAME}-patches"
spec:
  strategyName: "${CLUSTER_NAME}"
  channel: Patch
  priority: 20
---
apiVersion: sluice.dev/v1alpha1
kind: AutoUpgradeProfile
metadata:
  name: "${CLUSTER_NAME}-images"
spec:
  strategyName: "${CLUSTER_NAME}"
  channel: NodeImage
  priority: 10
---
apiVersion: sluice.dev/v1alpha1
kind: AutoUpgradeProfile
metadata:
  name: "${CLUSTER_NAME}-minors"
spec:
  strategyName: "${CLUSTER_NAME}"
  channel: Stable
