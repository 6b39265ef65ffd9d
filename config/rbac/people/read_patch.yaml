- op: add
  path: /rules/-
  value:
    apiGroups: [sluice.dev]
    resources: ["*"]
    verbs: [get, list, watch]
- op: add
  path: /rules/-
  value:
    apiGroups: [cluster.x-k8s.io]
    resources: [clusters, clusterclasses, machinepools]
    verbs: [get, list, watch]
- op: add
  path: /rules/-
  value:
    apiGroups: [runtime.cluster.x-k8s.io]
    resources: [extensionconfigs]
    verbs: [get, list, watch]
- op: add
  path: /rules/-
  value:
    apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [azureasomanagedclusters, azureasomanagedcontrolplanes, azureasomanagedmachinepools, azuremanagedcontrolplanes, azuremanagedmachinepools]
    verbs: [get, list, watch]
- op: add
  path: /rules/-
  value:
    apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [azureasomanagedclustertemplates, azureasomanagedcontrolplanetemplates, azureasomanagedmachinepooltemplates]
    verbs: [get]
- op: add
  path: /rules/-
  value:
    apiGroups: [containerservice.azure.com]
    resources: [managedclusters, managedclustersagentpools, maintenanceconfigurations]
    verbs: [get, list, watch]
- op: add
  path: /rules/-
  value:
    apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
