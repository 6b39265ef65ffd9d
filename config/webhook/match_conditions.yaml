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
      object.metadata.?labels != oldObject.metadata.?labels &&
      oldObject.metadata.?annotations.orValue({}).exists(key, key in ['sluice.dev/requested-version', 'sluice.dev/requested-class']) ||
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
- name: labels.cluster.sluice.dev
  matchConditions:
  - name: is-aks-without-a-topology
    expression: >-
      !oldObject.?spec.?topology.hasValue() &&
      oldObject.?spec.?controlPlaneRef.?kind.orValue('') in ['AzureASOManagedControlPlane', 'AzureManagedControlPlane']
  - name: relabelled
    expression: object.metadata.?labels != oldObject.metadata.?labels
- name: part.sluice.dev
  matchConditions:
  - name: is-aks
    expression: >-
      request.kind.kind != 'MachinePool' ||
      oldObject.?spec.?template.?spec.?infrastructureRef.?kind.orValue('') in ['AzureASOManagedMachinePool', 'AzureManagedMachinePool']
  # CAPI has asked the hooks already.
  - name: is-not-from-a-topology
    expression: request.options.?fieldManager.orValue('') != 'capi-topology'
  # A control plane has the first field, and a MachinePool the second.
  - name: changes-the-version
    expression: >-
      object.?spec.?version != oldObject.?spec.?version ||
      object.?spec.?template.?spec.?version != oldObject.?spec.?template.?spec.?version
- name: class.sluice.dev
  matchConditions:
  - name: changes-the-spec
    expression: object.?spec != oldObject.?spec
- name: template.class.sluice.dev
  matchConditions:
  - name: deletes-it-or-changes-the-spec
    expression: request.operation == 'DELETE' || object.?spec != oldObject.?spec
- name: namespace.sluice.dev
  matchConditions:
  - name: relabelled
    expression: object.metadata.?labels != oldObject.metadata.?labels
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: mutating-webhook-configuration
webhooks:
- name: class.cluster.sluice.dev
  matchConditions:
  - name: has-topology
    expression: has(oldObject.spec) && has(oldObject.spec.topology) && has(object.spec) && has(object.spec.topology)
  - name: is-aks
    expression: oldObject.spec.?controlPlaneRef.?kind.orValue('') in ['AzureASOManagedControlPlane', 'AzureManagedControlPlane']
  # A revert is told as for a version, below. Removing the request by hand needs no webhook.
  - name: states-a-class
    expression: >-
      object.spec.topology.?classRef != oldObject.spec.topology.?classRef ||
      object.metadata.?annotations[?'sluice.dev/requested-class'].hasValue() &&
      ['sluice.dev/requested-class', 'sluice.dev/class-request'].exists(key, object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key]) ||
      oldObject.metadata.?annotations[?'sluice.dev/requested-class'].hasValue() &&
      (object.metadata.?annotations[?'kubectl.kubernetes.io/last-applied-configuration'] !=
        oldObject.metadata.?annotations[?'kubectl.kubernetes.io/last-applied-configuration'] ||
      object.metadata.?managedFields.orValue([]).exists(entry,
        entry.?manager == request.options.?fieldManager && entry.?fieldsV1[?'f:spec'][?'f:topology'][?'f:classRef'][?'f:name'].hasValue()))
- name: request.cluster.sluice.dev
  matchConditions:
  - name: has-topology
    expression: has(oldObject.spec) && has(oldObject.spec.topology) && has(object.spec) && has(object.spec.topology)
  # A revert leaves the version as it is. It comes from the field's owner, or with a new manifest from kubectl apply.
  - name: states-a-version-or-an-author
    expression: >-
      object.spec.topology.?version != oldObject.spec.topology.?version ||
      object.metadata.?annotations[?'sluice.dev/requested-version'].hasValue() &&
      object.metadata.?annotations[?'sluice.dev/requested-version'] != oldObject.metadata.?annotations[?'sluice.dev/requested-version'] ||
      object.metadata.?annotations[?'sluice.dev/author'].optMap(author, optional.of(author) != oldObject.metadata.?annotations[?'sluice.dev/author']).orValue(false) ||
      oldObject.metadata.?annotations[?'sluice.dev/requested-version'].hasValue() &&
      (object.metadata.?annotations[?'kubectl.kubernetes.io/last-applied-configuration'] !=
        oldObject.metadata.?annotations[?'kubectl.kubernetes.io/last-applied-configuration'] ||
      object.metadata.?managedFields.orValue([]).exists(entry,
        entry.?manager == request.options.?fieldManager && entry.?fieldsV1[?'f:spec'][?'f:topology'][?'f:version'].hasValue()))
- name: request.part.sluice.dev
  matchConditions:
  - name: is-aks-without-a-topology
    expression: >-
      !oldObject.metadata.?labels[?'topology.cluster.x-k8s.io/owned'].hasValue() &&
      (request.kind.kind != 'MachinePool' ||
        oldObject.?spec.?template.?spec.?infrastructureRef.?kind.orValue('') in ['AzureASOManagedMachinePool', 'AzureManagedMachinePool'])
  # As for a Cluster, with the field of a control plane and that of a MachinePool.
  - name: states-a-version-or-an-author
    expression: >-
      object.?spec.?version != oldObject.?spec.?version ||
      object.?spec.?template.?spec.?version != oldObject.?spec.?template.?spec.?version ||
      object.metadata.?annotations[?'sluice.dev/requested-version'].hasValue() &&
      object.metadata.?annotations[?'sluice.dev/requested-version'] != oldObject.metadata.?annotations[?'sluice.dev/requested-version'] ||
      object.metadata.?annotations[?'sluice.dev/author'].optMap(author, optional.of(author) != oldObject.metadata.?annotations[?'sluice.dev/author']).orValue(false) ||
      oldObject.metadata.?annotations[?'sluice.dev/requested-version'].hasValue() &&
      (object.metadata.?annotations[?'kubectl.kubernetes.io/last-applied-configuration'] !=
        oldObject.metadata.?annotations[?'kubectl.kubernetes.io/last-applied-configuration'] ||
      object.metadata.?managedFields.orValue([]).exists(entry, entry.?manager == request.options.?fieldManager &&
        (entry.?fieldsV1[?'f:spec'][?'f:version'].hasValue() || entry.?fieldsV1[?'f:spec'][?'f:template'][?'f:spec'][?'f:version'].hasValue())))
- name: new.pool.sluice.dev
  matchConditions:
  - name: is-aks-without-a-topology
    expression: >-
      !object.metadata.?labels[?'topology.cluster.x-k8s.io/owned'].hasValue() &&
      object.?spec.?template.?spec.?infrastructureRef.?kind.orValue('') in ['AzureASOManagedMachinePool', 'AzureManagedMachinePool']
- name: try.sluice.dev
  matchConditions:
  - name: is-a-dry-run
    expression: request.dryRun && request.options.?fieldManager.orValue('') != 'sluice-trial'
  - name: may-be-invalid
    expression: >-
      object.kind == 'Cluster' ? object.?spec.?topology.?version != oldObject.?spec.?topology.?version : object.?spec != oldObject.?spec
# An unquoted 1.30 is left to the CRD's schema, which refuses it more clearly than a failure to decode would.
- name: audit.updaterun.sluice.dev
  matchConditions:
  - name: version-is-text
    expression: type(object.?spec.?upgrade.?kubernetesVersion.orValue('')) == string
- name: stamp.clusterupdate.sluice.dev
  matchConditions:
  - name: version-is-text
    expression: type(object.?spec.?upgrade.?kubernetesVersion.orValue('')) == string
