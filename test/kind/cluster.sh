#!/usr/bin/env bash
# cluster.sh NODE_IMAGE makes a kind cluster that has only the simulator, and runs the specs on it.
# shellcheck source=test/kind/common.sh
. test/kind/common.sh

engine=$KIND_EXPERIMENTAL_PROVIDER
PATH=$dir/bin:$PATH

finish() {
  kind export logs --name $cluster "$dir/logs" >/dev/null 2>&1 || true
  if [[ -n ${KEEP:-} ]]; then
    echo "KEEP is set. Ctrl-C deletes the cluster. To reach it: nsenter --net --target \$(pgrep -of kind/cluster.sh) env KUBECONFIG=$KUBECONFIG bash"
    (trap 'exit 0' INT TERM && sleep infinity) || true
  fi
  kind delete cluster --name $cluster
}

load_images() {
  local content archive images=() several=()
  for content in "$dir"/images/*; do
    images+=("localhost/${content##*/}")
    $engine build --quiet --tag "${images[-1]}" ${OFFLINE:+--build-arg BASE=localhost/debian} --file test/kind/Dockerfile "$content"
  done
  [[ $engine != podman ]] || several=(--multi-image-archive --quiet)
  $engine save "${several[@]}" --output "$dir/images.tar" "${images[@]}"
  for archive in "$dir/images.tar" "$dir"/releases/*/out/*.oci.tar; do
    kind load image-archive --quiet --name $cluster "$archive"
  done
  rm -r "$dir/images" "$dir/images.tar"
}

start_simulator() {
  kubectl wait --namespace kube-system serviceaccount/default --for=create --timeout=2m
  kubectl apply --filename test/kind/simulator.yaml
  kubectl wait --filename test/kind/simulator.yaml --for=condition=Ready --timeout=5m
  kubectl get --filename test/kind/simulator.yaml --output 'jsonpath=https://{.status.hostIP}:8444' > "$dir/azure-url"
  $engine exec $cluster-control-plane cat /var/log/aks-simulator/azure/azure-ca.crt > "$dir/azure-ca.crt"
  kubectl create --namespace kube-system configmap simulator-ca --from-file "$dir/azure-ca.crt"
  kubectl apply --filename test/kind/trust.yaml
}

trap finish EXIT
say "The cluster"
kind create cluster --name $cluster --image "$1" --config "$dir/cluster.yaml" --wait 5m --retain
[[ -z ${OFFLINE:-} ]] || kubectl apply --server-side --force-conflicts --filename test/kind/offline/coredns.yaml
load_images
start_simulator
export E2E_KIND=$dir
say "The manual's path"
go tool ginkgo -v --timeout=60m ./e2e/kind
say "The specs labelled ${LABEL:-core}"
make e2e LABEL="${LABEL:-core}"
