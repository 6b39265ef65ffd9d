apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

# clusterctl move sees only the kinds with this label, however Sluice was installed.
labels:
- pairs:
    clusterctl.cluster.x-k8s.io: ""

resources:
- bases/sluice.dev_autoupgradeprofiles.yaml
- bases/sluice.dev_clusterupdates.yaml
- bases/sluice.dev_interventions.yaml
- bases/sluice.dev_nodepoolmigrations.yaml
- bases/sluice.dev_scheduleoverrides.yaml
- bases/sluice.dev_updateapprovals.yaml
- bases/sluice.dev_updatemembers.yaml
- bases/sluice.dev_updateruns.yaml
- bases/sluice.dev_updatestrategies.yaml
- bases/sluice.dev_versioncatalogs.yaml
