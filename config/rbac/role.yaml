---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: manager-role
rules:
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
- apiGroups:
  - authorization.k8s.io
  resources:
  - subjectaccessreviews
  verbs:
  - create
- apiGroups:
  - cluster.x-k8s.io
  resources:
  - clusterclasses
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - cluster.x-k8s.io
  resources:
  - clusters
  - machinepools
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - containerservice.azure.com
  resources:
  - maintenanceconfigurations
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - containerservice.azure.com
  resources:
  - managedclusters
  - managedclustersagentpools
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - infrastructure.cluster.x-k8s.io
  resources:
  - azureasomanagedclusters
  - azureasomanagedclustertemplates
  - azureasomanagedcontrolplanetemplates
  - azureasomanagedmachinepooltemplates
  verbs:
  - get
- apiGroups:
  - infrastructure.cluster.x-k8s.io
  resources:
  - azureasomanagedcontrolplanes
  - azureasomanagedmachinepools
  - azuremanagedcontrolplanes
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - infrastructure.cluster.x-k8s.io
  resources:
  - azuremanagedmachinepools
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - resources.azure.com
  resources:
  - resourcegroups
  verbs:
  - get
- apiGroups:
  - runtime.cluster.x-k8s.io
  resourceNames:
  - sluice
  resources:
  - extensionconfigs
  verbs:
  - get
  - patch
- apiGroups:
  - sluice.dev
  resources:
  - autoupgradeprofiles
  - interventions
  - scheduleoverrides
  - updatestrategies
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - sluice.dev
  resources:
  - autoupgradeprofiles/status
  - clusterupdates/status
  - interventions/status
  - nodepoolmigrations/status
  - scheduleoverrides/status
  - updatemembers/status
  - updateruns/status
  - updatestrategies/status
  - versioncatalogs/status
  verbs:
  - update
- apiGroups:
  - sluice.dev
  resources:
  - clusterupdates
  - updateruns
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - sluice.dev
  resources:
  - nodepoolmigrations
  verbs:
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - sluice.dev
  resources:
  - updateapprovals
  verbs:
  - delete
  - get
  - list
  - watch
- apiGroups:
  - sluice.dev
  resources:
  - updatemembers
  verbs:
  - create
  - delete
  - get
  - list
  - update
  - watch
- apiGroups:
  - sluice.dev
  resources:
  - versioncatalogs
  verbs:
  - create
  - get
  - list
  - patch
  - watch
