# read_patch.yaml adds to each of these what kubectl sluice reads.
# In a RoleBinding, the viewer shows a team the clusters of that one namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: viewer
rules: []
---
# Starts and steers runs. Whoever may edit a strategy may remove its approval gates, so this role may only suspend and resume one:
# admission refuses any other patch from somebody who has the verb suspend, and not update.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: operator
rules:
- apiGroups: [sluice.dev]
  resources: [updateruns, autoupgradeprofiles, nodepoolmigrations]
  verbs: [create, update, patch, delete]
- apiGroups: [sluice.dev]
  resources: [updatestrategies]
  verbs: [patch, suspend]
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
---
# Aborts, rolls back and forces. In a RoleBinding, for the clusters of that one namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: on-call
rules:
- apiGroups: [sluice.dev]
  resources: [interventions]
  verbs: [create, delete]
---
# For a RoleBinding in a team's namespace: defers and expedites its clusters.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: team
rules:
- apiGroups: [sluice.dev]
  resources: [scheduleoverrides]
  verbs: [create, update, patch, delete]
