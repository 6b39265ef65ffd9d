# CAPZ gives ASO the same three variables, so one setting chooses the cloud for both.
apiVersion: v1
kind: ConfigMap
metadata:
  name: sluice-cloud
  namespace: sluice-system
  labels:
    app.kubernetes.io/name: sluice
    cluster.x-k8s.io/provider: runtime-extension-sluice
data:
  AZURE_AUTHORITY_HOST: ${AZURE_AUTHORITY_HOST:=""}
  AZURE_RESOURCE_MANAGER_ENDPOINT: ${AZURE_RESOURCE_MANAGER_ENDPOINT:=""}
  AZURE_RESOURCE_MANAGER_AUDIENCE: ${AZURE_RESOURCE_MANAGER_AUDIENCE:=""}
