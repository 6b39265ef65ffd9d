#!/usr/bin/env bash
# Assembles the image of kind's node from Debian's packages and conda-forge's. With "fetch" it only gets those.
# shellcheck source=test/kind/common.sh
. test/kind/common.sh

debian=$cache/debian-node.tar
if [[ ! -e $debian ]]; then
  mmdebstrap --format=tar --variant=essential --include=systemd,containerd,containernetworking-plugins,iptables,iproute2,mount,procps bookworm "$debian.part"
  mv "$debian.part" "$debian"
fi
kube=$(bin/sluice-sandbox conda kubernetes-server=$kubernetes kubernetes-client=$kubernetes)
coredns=$(bin/sluice-sandbox conda coredns=1.8.4)
[[ ${1:-} != fetch ]] || exit 0

say "The node image"
podman import --quiet --change 'ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin' "$debian" localhost/debian
context=$dir/node
cp -r test/kind/offline/node "$context"

# image NAME:TAG PROGRAM makes an image of the control plane: one program, on Debian.
images=()
image() {
  images+=("localhost/$1")
  install -D "$2" "$context/$1/${2##*/}"
  printf 'FROM localhost/debian\nCOPY . /usr/local/bin/\nENTRYPOINT ["%s"]\n' "${2##*/}" | podman build --quiet --tag "localhost/$1" --file - "$context/$1"
  rm -r "${context:?}/$1"
}
for server in kube-apiserver kube-controller-manager kube-scheduler kube-proxy; do
  image $server:v$kubernetes "$kube/$server"
done
image etcd:3.6.0-e2e "$(program etcd)"
image coredns:e2e "$coredns/coredns"
image pause:e2e "$context/pause.sh"
podman save --quiet --multi-image-archive --output "$context/control-plane.tar" "${images[@]}"

cp -L "$kube"/{kubeadm,kubectl,kubelet} "$context"
echo v$kubernetes > "$context/version"
podman build --quiet --tag localhost/node:v$kubernetes "$context"
rm -r "$context"
cat test/kind/offline/cluster_patch.yaml >> "$dir/cluster.yaml"
