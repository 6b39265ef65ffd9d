- op: add
  path: /spec/template/spec/containers/0/args/-
  value: --namespace
# An argument of its own: clusterctl takes an empty default for none, and quotes within an argument would stay.
- op: add
  path: /spec/template/spec/containers/0/args/-
  value: ${SLUICE_WATCH_NAMESPACE:=""}
- op: add
  path: /spec/template/spec/containers/0/args/-
  value: --azure-access=${SLUICE_AZURE_ACCESS:=true}
- op: add
  path: /spec/template/spec/containers/0/args/-
  value: --diagnostics-address=${CAPI_DIAGNOSTICS_ADDRESS:=:8443}
- op: add
  path: /spec/template/spec/containers/0/args/-
  value: --insecure-diagnostics=${CAPI_INSECURE_DIAGNOSTICS:=false}
# First, so that the Secret sluice-azure can override it.
- op: add
  path: /spec/template/spec/containers/0/envFrom/0
  value:
    configMapRef: {name: sluice-cloud}
