# Add this to the components of the kustomization that installs Argo CD.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

configMapGenerator:
- name: argocd-cm
  behavior: merge
  files:
  - resource.customizations.health.sluice.dev_AutoUpgradeProfile=health.lua
  - resource.customizations.health.sluice.dev_ClusterUpdate=health.lua
  - resource.customizations.health.sluice.dev_Intervention=health.lua
  - resource.customizations.health.sluice.dev_NodePoolMigration=health.lua
  - resource.customizations.health.sluice.dev_ScheduleOverride=health.lua
  - resource.customizations.health.sluice.dev_UpdateRun=health.lua
  - resource.customizations.health.sluice.dev_UpdateStrategy=health.lua
  - resource.customizations.health.sluice.dev_VersionCatalog=health.lua
