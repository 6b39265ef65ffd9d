# Keeps Sluice out of every write that does not bear on an upgrade, so that those go through while it is down.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: validating-webhook-configuration
webhooks:
- name: cluster.sluice.dev
  matchConditions:
  - name: has-topology
    expression: has(oldObject.spec) && has(oldObject.spec.topology) && has(object.spec) && has(object.spec.topology)
  # A Cluster whose topology is reconciled at its current generation has no bump pending.
  - name: bears-on-an-upgrade
    expression: >-
      object.spec.topology.version != oldObject.spec.topology.version ||
      (object.metadata.?labels != oldObject.metadata.?labels || object.spec.topology.classRef != oldObject.spec.topology.classRef) &&
      oldObject.?status.?initialization.?controlPlaneInitialized.orValue(false) &&
      !oldObject.?status.?conditions.orValue([]).exists(c,
        c.type == 'TopologyReconciled' && c.status == 'True' && c.?observedGeneration.orValue(0) == oldObject.metadata.generation)
- name: pools.sluice.dev
  matchConditions:
  # A pool is added or removed, or the topology is edited together with a bump or while it is not reconciled.
  - name: changes-pools-or-may-wait
    expression: >-
      oldObject.?spec.?topology.?workers.?machinePools.orValue([]).map(pool, pool.name) !=
      object.?spec.?topology.?workers.?machinePools.orValue([]).map(pool, pool.name) ||
      (object.?spec.?topology.?workers != oldObject.?spec.?topology.?workers ||
        object.?spec.?topology.?controlPlane != oldObject.?spec.?topology.?controlPlane ||
        object.?spec.?topology.?variables != oldObject.?spec.?topology.?variables) &&
      (object.?spec.?topology.?version != oldObject.?spec.?topology.?version ||
        oldObject.?status.?initialization.?controlPlaneInitialized.orValue(false) &&
        !oldObject.?status.?conditions.orValue([]).exists(c,
          c.type == 'TopologyReconciled' && c.status == 'True' && c.?observedGeneration.orValue(0) == oldObject.metadata.generation))
- name: namespace.sluice.dev
  matchConditions:
  - name: relabelled
    expression: object.metadata.?labels != oldObject.metadata.?labels
---
# An unquoted 1.30 is left to the CRD's schema, which refuses it more clearly than a failure to decode would.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: mutating-webhook-configuration
webhooks:
- name: audit.updaterun.sluice.dev
  matchConditions:
  - name: version-is-text
    expression: type(object.?spec.?upgrade.?kubernetesVersion.orValue('')) == string
- name: stamp.clusterupdate.sluice.dev
  matchConditions:
  - name: version-is-text
    expression: type(object.?spec.?upgrade.?kubernetesVersion.orValue('')) == string
