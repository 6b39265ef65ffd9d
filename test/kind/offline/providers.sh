#!/usr/bin/env bash
# Builds what clusterctl would download: the manifests and the images' content of cert-manager, CAPI, CAPZ and ASO, from their Go modules.
# shellcheck source=test/kind/common.sh
. test/kind/common.sh

say "cert-manager and the providers"
PATH=$dir/bin:$PATH
capi=sigs.k8s.io/cluster-api capz=sigs.k8s.io/cluster-api-provider-azure aso=github.com/Azure/azure-service-operator/v2
here=$PWD/test/kind/offline

source_of() { go list -C "${2:-hack/upstream}" -m -f '{{.Dir}}' "$1"; }

# copy FROM TO makes a copy that can be written to, unlike the module cache.
copy() { mkdir -p "$2" && cp -r --no-preserve=mode "$1/." "$2"; }

# content NAME:TAG PROGRAM PATH puts a program in an image.
content() { install -D "$2" "$dir/images/$1/$3"; }

# provider LABEL MODULE KUSTOMIZATION NAME TYPE adds a provider to clusterctl's repository, with a local image in place of the published one.
provider() {
  local version release
  version=$(pinned "$2") release=$dir/repository/$1/$(pinned "$2")
  mkdir -p "$release"
  cp "$(source_of "$2")/metadata.yaml" "$release"
  kubectl kustomize "$3" | sed -E "s#image: [a-z.-]*gcr.io/.*#image: localhost/$1:$version#; s#imagePullPolicy: Always#imagePullPolicy: Never#" > "$release/components.yaml"
  echo "- {name: $4, type: $5, url: $release/components.yaml}"
}

cert_manager() {
  local module=github.com/cert-manager/cert-manager pin=hack/upstream/cert-manager release
  go build -C $pin -o "$dir/images/cert-manager:e2e/cert-manager" .
  release=$dir/repository/cert-manager/$(go list -C $pin -m -f '{{.Version}}' $module)
  mkdir -p "$release"
  awk 'FNR == 1 { print "---" } { print }' "$(source_of $module $pin)"/deploy/crds/*.yaml "$here/cert-manager.yaml" > "$release/cert-manager.yaml"
  echo "cert-manager: {url: $release/cert-manager.yaml, version: ${release##*/}}"
}

# ASO's module lacks what its release generates: the role, the webhooks, and the CRDs that it installs from its own image.
aso_release() {
  local generated generator
  generated=$cache/aso-$(pinned $aso)-generated
  if [[ ! -e $generated ]]; then
    generator=$(go tool -modfile=hack/tools/go.mod -n controller-gen)
    (cd hack/upstream && "$generator" crd:allowDangerousTypes=true,maxDescLen=0 webhook "paths=$aso/api/"{containerservice,kubernetesconfiguration,network,resources}/... output:dir="$generated.part")
    (cd hack/upstream && "$generator" rbac:roleName=manager-role "paths=$aso/"{api/{containerservice,kubernetesconfiguration,network,resources},internal/controllers}/... output:dir="$generated.part")
    mv "$generated.part" "$generated"
  fi
  copy "$(source_of $aso)/config" "$dir/aso"
  cp "$generated/role.yaml" "$dir/aso/rbac"
  cp "$generated/manifests.yaml" "$dir/aso/webhook"
  sed -i '\#- ../crd#d' "$dir/aso/default/kustomization.yaml"

  local crds=$dir/images/aso:$1/crds
  mkdir -p "$dir/aso/crds" "$crds"
  awk 1 "$generated"/*.azure.com_*.yaml > "$dir/aso/crds/crds.yaml"
  sed "s/\${VERSION}/$1/" "$here/aso_crds.yaml" > "$dir/aso/crds/kustomization.yaml"
  kubectl kustomize "$dir/aso/crds" --output "$crds"

  # One replica, without limits: a build without optimisation does not start within them.
  kubectl kustomize "$dir/aso/default" 2>/dev/null |
    sed -E "s/\\$\{VERSION\}/$1/; s#image: localhost:5000/.*#image: localhost/aso:$1\n        command: [/aso-controller]#; s/replicas: 2/replicas: 1/; /^          limits:/,+2d"
}

capi_version=$(pinned $capi) capz_version=$(pinned $capz) aso_version=$(pinned $aso)
content "cluster-api:$capi_version" "$(program capi)" manager
content "infrastructure-azure:$capz_version" "$(program capz)" manager
content "aso:$aso_version" "$(program aso)" aso-controller
go build -C hack/upstream -o "$dir/images/bootstrap-kubeadm:$capi_version/manager" $capi/bootstrap/kubeadm
go build -C hack/upstream -o "$dir/images/control-plane-kubeadm:$capi_version/manager" $capi/controlplane/kubeadm

copy "$(source_of $capz)/config" "$dir/capz"
aso_release "$aso_version" > "$dir/capz/aso/release.yaml"
sed -i 's#https://github.com/Azure/azure-service-operator/releases/.*#release.yaml#' "$dir/capz/aso/kustomization.yaml"

{
  cert_manager
  echo providers:
  provider cluster-api $capi "$(source_of $capi)/config/default" cluster-api CoreProvider
  provider bootstrap-kubeadm $capi "$(source_of $capi)/bootstrap/kubeadm/config/default" kubeadm BootstrapProvider
  provider control-plane-kubeadm $capi "$(source_of $capi)/controlplane/kubeadm/config/default" kubeadm ControlPlaneProvider
  provider infrastructure-azure $capz "$dir/capz/default" azure InfrastructureProvider
} > "$dir/providers.yaml"
