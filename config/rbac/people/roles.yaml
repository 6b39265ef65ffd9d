# read_patch.yaml adds to each of these what kubectl sluice reads.
# In a RoleBinding, the viewer shows a team the clusters of that one namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: viewer
rules: []
---
# Starts and steers runs. Strategies are left out: whoever may edit one may remove its approval gates.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: operator
rules:
- apiGroups: [sluice.dev]
  resources: [updateruns, autoupgradeprofiles, nodepoolmigrations]
  verbs: [create, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: approver
rules:
- apiGroups: [sluice.dev]
  resources: [updateapprovals]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: break-glass
rules:
- apiGroups: [sluice.dev]
  resources: [clusterupdates]
  verbs: [create]
