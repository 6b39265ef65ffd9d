# config/default with clusterctl's variables. make release builds runtime-extension-components.yaml from this.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
- ../default
- cloud.yaml

patches:
- target:
    kind: Deployment
  path: manager_patch.yaml
- target:
    kind: ExtensionConfig
  path: extensionconfig_patch.yaml
# clusterctl delete removes a binding only if its name begins with the provider's namespace.
# One that stayed would give its rights to whoever next made a ServiceAccount of that name.
- target: {kind: ClusterRoleBinding, name: sluice-manager-rolebinding}
  patch: |
    - {op: replace, path: /metadata/name, value: "${SLUICE_NAMESPACE:=sluice-system}-sluice-manager"}
- target: {kind: ClusterRoleBinding, name: sluice-metrics-auth-rolebinding}
  patch: |
    - {op: replace, path: /metadata/name, value: "${SLUICE_NAMESPACE:=sluice-system}-sluice-metrics-auth"}
