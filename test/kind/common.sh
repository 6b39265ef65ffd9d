# shellcheck shell=bash disable=SC2034
# What the scripts of make e2e-kind share. They run from the repository's root.
set -euo pipefail

cluster=sluice-e2e
kubernetes=1.34.3
# dir is made anew for each run. The specs take it for the user's home.
dir=$PWD/.sandbox/kind
cache=${XDG_CACHE_HOME:-$HOME/.cache}/sluice
export KUBECONFIG=$dir/kubeconfig CGO_ENABLED=0

say() { printf '\n== %s\n' "$1"; }

refuse() {
  echo "make e2e-kind needs $1" >&2
  exit 1
}

pinned() { go list -C hack/upstream -m -f '{{.Version}}' "$1"; }

# program NAME prints the path of one of the sandbox's programs.
program() { bin/sluice-sandbox programs | grep "/$1\$"; }
