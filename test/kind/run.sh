#!/usr/bin/env bash
# make e2e-kind: gathers all that has to be fetched or built, and hands over to cluster.sh. See docs/development.md.
# shellcheck source=test/kind/common.sh
. test/kind/common.sh

# The commit of the last release, which the specs install and then upgrade.
last_release=d779e3c120f6739856ad51aa37f451b5a8171bb9

find_engine() {
  [[ $OSTYPE == linux* ]] || refuse "Linux, since the specs reach the simulator at the address of kind's node."
  if [[ -n ${OFFLINE:-} ]]; then
    ((EUID == 0)) || refuse "root with OFFLINE=1, to make the namespaces that it runs in."
    for needed in podman mmdebstrap iptables ip unshare micromamba; do
      command -v $needed >/dev/null || refuse "$needed with OFFLINE=1. Install micromamba, and Debian's podman, mmdebstrap, iptables and iproute2."
    done
    engine=podman
    return
  fi
  for engine in docker podman; do
    if $engine info >/dev/null 2>&1; then return; fi
  done
  refuse "Docker or podman, and neither 'docker info' nor 'podman info' works. With no registry, try OFFLINE=1."
}

gather_programs() {
  make bin/sluice-sandbox
  mkdir -p "$dir/bin" "$dir/images/aks-simulator:e2e"
  ln -s "$(program kubectl)" "$(program clusterctl)" "$(command -v kind || echo "$(bin/sluice-sandbox conda kubernetes-kind=0.31.0)/kind")" "$dir/bin"
  cp bin/sluice-sandbox "$(program etcd)" "$(program kube-apiserver)" "$dir/images/aks-simulator:e2e"
}

# release SOURCE VERSION
release() {
  local platform
  platform=linux/$(go env GOARCH)
  make -C "$1" release VERSION="$2" RELEASE_DIR="$dir/releases/$2/out" PLUGIN_PLATFORMS="$platform" IMAGE_PLATFORMS="$platform" RELEASE_BUILD_FLAGS=
  mkdir "$dir/releases/$2/bin"
  tar -xzf "$dir/releases/$2"/out/kubectl-sluice_*.tar.gz -C "$dir/releases/$2/bin" kubectl-sluice
}

make_releases() {
  local source=$cache/source-$last_release
  if [[ ! -e $source/Makefile ]]; then
    git cat-file -e $last_release || refuse "the commit $last_release, which this clone lacks. Run: git fetch --unshallow"
    mkdir -p "$source"
    git archive $last_release | tar -x -C "$source"
  fi
  release "$source" v0.1.0
  release . v0.2.0
}

published_providers() {
  local capi capz
  capi=https://github.com/kubernetes-sigs/cluster-api/releases/$(pinned sigs.k8s.io/cluster-api)
  capz=https://github.com/kubernetes-sigs/cluster-api-provider-azure/releases/$(pinned sigs.k8s.io/cluster-api-provider-azure)
  cat <<EOF
GITHUB_TOKEN: "${GITHUB_TOKEN:-}"
providers:
- {name: cluster-api, type: CoreProvider, url: "$capi/core-components.yaml"}
- {name: kubeadm, type: BootstrapProvider, url: "$capi/bootstrap-components.yaml"}
- {name: kubeadm, type: ControlPlaneProvider, url: "$capi/control-plane-components.yaml"}
- {name: azure, type: InfrastructureProvider, url: "$capz/infrastructure-components.yaml"}
EOF
}

find_engine
export KIND_EXPERIMENTAL_PROVIDER=$engine
if [[ -z ${OFFLINE:-} ]] && $engine container inspect "$cluster-control-plane" >/dev/null 2>&1; then
  refuse "the cluster of an earlier run to go. Remove it with: kind delete cluster --name $cluster"
fi
rm -rf "$dir"
say "Programs"
gather_programs
say "The last release, and this one"
make_releases
cp test/kind/cluster.yaml "$dir"
if [[ -z ${OFFLINE:-} ]]; then
  published_providers > "$dir/providers.yaml"
  exec test/kind/cluster.sh kindest/node:v$kubernetes
fi
test/kind/offline/providers.sh
test/kind/offline/node.sh fetch
exec test/kind/offline/isolate.sh
