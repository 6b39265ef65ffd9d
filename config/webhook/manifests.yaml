---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: mutating-webhook-configuration
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /mutate-sluice-dev-v1alpha1-updaterun
  failurePolicy: Fail
  name: audit.updaterun.sluice.dev
  rules:
  - apiGroups:
    - sluice.dev
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - updateruns
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /mutate-strategy-author
  failurePolicy: Fail
  name: author.updatestrategy.sluice.dev
  rules:
  - apiGroups:
    - sluice.dev
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - updatestrategies
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /mutate-cluster-class
  failurePolicy: Fail
  name: class.cluster.sluice.dev
  rules:
  - apiGroups:
    - cluster.x-k8s.io
    apiVersions:
    - v1beta2
    operations:
    - UPDATE
    resources:
    - clusters
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /mutate-new-pool
  failurePolicy: Ignore
  name: new.pool.sluice.dev
  rules:
  - apiGroups:
    - cluster.x-k8s.io
    apiVersions:
    - v1beta2
    operations:
    - CREATE
    resources:
    - machinepools
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /mutate-cluster-version
  failurePolicy: Fail
  name: request.cluster.sluice.dev
  rules:
  - apiGroups:
    - cluster.x-k8s.io
    apiVersions:
    - v1beta2
    operations:
    - UPDATE
    resources:
    - clusters
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /mutate-cluster-version
  failurePolicy: Fail
  name: request.part.sluice.dev
  rules:
  - apiGroups:
    - cluster.x-k8s.io
    - infrastructure.cluster.x-k8s.io
    apiVersions:
    - v1beta2
    - v1beta1
    operations:
    - UPDATE
    resources:
    - machinepools
    - azureasomanagedcontrolplanes
    - azuremanagedcontrolplanes
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /mutate-sluice-dev-v1alpha1-clusterupdate
  failurePolicy: Fail
  name: stamp.clusterupdate.sluice.dev
  rules:
  - apiGroups:
    - sluice.dev
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    resources:
    - clusterupdates
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /mutate-sluice-dev-v1alpha1-intervention
  failurePolicy: Fail
  name: stamp.intervention.sluice.dev
  rules:
  - apiGroups:
    - sluice.dev
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    resources:
    - interventions
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /mutate-sluice-dev-v1alpha1-scheduleoverride
  failurePolicy: Fail
  name: stamp.scheduleoverride.sluice.dev
  rules:
  - apiGroups:
    - sluice.dev
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - scheduleoverrides
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /mutate-sluice-dev-v1alpha1-updateapproval
  failurePolicy: Fail
  name: stamp.updateapproval.sluice.dev
  rules:
  - apiGroups:
    - sluice.dev
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    resources:
    - updateapprovals
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /try-dry-run
  failurePolicy: Fail
  name: try.sluice.dev
  rules:
  - apiGroups:
    - sluice.dev
    - cluster.x-k8s.io
    apiVersions:
    - v1alpha1
    - v1beta2
    operations:
    - UPDATE
    resources:
    - updatestrategies
    - updateruns
    - updateapprovals
    - clusterupdates
    - autoupgradeprofiles
    - versioncatalogs
    - nodepoolmigrations
    - interventions
    - scheduleoverrides
    - clusters
  sideEffects: None
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: validating-webhook-configuration
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-class-edit
  failurePolicy: Ignore
  name: class.sluice.dev
  rules:
  - apiGroups:
    - cluster.x-k8s.io
    apiVersions:
    - v1beta2
    operations:
    - UPDATE
    resources:
    - clusterclasses
  sideEffects: None
  timeoutSeconds: 7
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-cluster-x-k8s-io-v1beta2-cluster
  failurePolicy: Fail
  name: cluster.sluice.dev
  rules:
  - apiGroups:
    - cluster.x-k8s.io
    apiVersions:
    - v1beta2
    operations:
    - UPDATE
    resources:
    - clusters
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-sluice-dev-v1alpha1-clusterupdate
  failurePolicy: Fail
  name: clusterupdate.sluice.dev
  rules:
  - apiGroups:
    - sluice.dev
    apiVersions:
    - v1alpha1
    operations:
    - UPDATE
    - DELETE
    resources:
    - clusterupdates
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /record-deletion
  failurePolicy: Ignore
  name: deletion.sluice.dev
  rules:
  - apiGroups:
    - sluice.dev
    apiVersions:
    - v1alpha1
    operations:
    - DELETE
    resources:
    - updateapprovals
    - scheduleoverrides
    - interventions
    - clusterupdates
  sideEffects: NoneOnDryRun
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-sluice-dev-v1alpha1-intervention
  failurePolicy: Fail
  name: intervention.sluice.dev
  rules:
  - apiGroups:
    - sluice.dev
    apiVersions:
    - v1alpha1
    operations:
    - UPDATE
    - DELETE
    resources:
    - interventions
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-cluster-labels
  failurePolicy: Ignore
  name: labels.cluster.sluice.dev
  rules:
  - apiGroups:
    - cluster.x-k8s.io
    apiVersions:
    - v1beta2
    operations:
    - UPDATE
    resources:
    - clusters
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-v1-namespace
  failurePolicy: Ignore
  name: namespace.sluice.dev
  rules:
  - apiGroups:
    - ""
    apiVersions:
    - v1
    operations:
    - UPDATE
    resources:
    - namespaces
  sideEffects: None
  timeoutSeconds: 7
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-part-version
  failurePolicy: Fail
  name: part.sluice.dev
  rules:
  - apiGroups:
    - cluster.x-k8s.io
    - infrastructure.cluster.x-k8s.io
    apiVersions:
    - v1beta2
    - v1beta1
    operations:
    - UPDATE
    resources:
    - machinepools
    - azureasomanagedcontrolplanes
    - azuremanagedcontrolplanes
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-cluster-pools
  failurePolicy: Ignore
  name: pools.sluice.dev
  rules:
  - apiGroups:
    - cluster.x-k8s.io
    apiVersions:
    - v1beta2
    operations:
    - UPDATE
    resources:
    - clusters
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-class-edit
  failurePolicy: Ignore
  name: template.class.sluice.dev
  rules:
  - apiGroups:
    - infrastructure.cluster.x-k8s.io
    - bootstrap.cluster.x-k8s.io
    apiVersions:
    - '*'
    operations:
    - UPDATE
    - DELETE
    resources:
    - azureasomanagedclustertemplates
    - azureasomanagedcontrolplanetemplates
    - azureasomanagedmachinepooltemplates
    - azuremanagedclustertemplates
    - azuremanagedcontrolplanetemplates
    - azuremanagedmachinepooltemplates
    - azuremachinetemplates
    - kubeadmconfigtemplates
  sideEffects: None
  timeoutSeconds: 7
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-sluice-dev-v1alpha1-updaterun
  failurePolicy: Fail
  name: updaterun.sluice.dev
  rules:
  - apiGroups:
    - sluice.dev
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - updateruns
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-sluice-dev-v1alpha1-updatestrategy
  failurePolicy: Fail
  name: updatestrategy.sluice.dev
  rules:
  - apiGroups:
    - sluice.dev
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    - DELETE
    resources:
    - updatestrategies
  sideEffects: None
