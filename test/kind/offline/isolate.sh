#!/usr/bin/env bash
# Builds the node image and runs cluster.sh, with a podman of its own.
# It has its own namespaces, so it reaches no network, and nothing that it starts outlives it.
# shellcheck source=test/kind/common.sh
. test/kind/common.sh

# With cgroup v1 the containers get cgroups below the caller's, so that its limits apply to them.
hierarchies() { awk -F: '$2 != "" { print $2, $3 }' /proc/self/cgroup; }

remove_cgroups() {
  while read -r controllers path; do
    find "/sys/fs/cgroup/${controllers#name=}$path/$cluster" -depth -type d -exec rmdir {} + 2>/dev/null || true
  done < <(hierarchies)
}

enter_cgroups() {
  local own setting
  while read -r controllers path; do
    own=/sys/fs/cgroup/${controllers#name=}$path/$cluster
    mkdir -p "$own"
    for setting in "$own"/cpuset.{cpus,mems}; do
      [[ ! -e $setting ]] || cat "$own/../${setting##*/}" > "$setting"
    done
    echo "$BASHPID" > "$own/cgroup.procs"
  done < <(hierarchies)
}

mount_own_view() {
  mount -t sysfs sysfs /sys
  if [[ -z $(hierarchies) ]]; then
    mount -t cgroup2 cgroup2 /sys/fs/cgroup
  else
    mount -t tmpfs tmpfs /sys/fs/cgroup
    while read -r controllers _; do
      mount --mkdir -t cgroup -o "${controllers/name=/none,name=}" cgroup "/sys/fs/cgroup/${controllers#name=}"
    done < <(hierarchies)
  fi
  mount -t tmpfs tmpfs /run
  mount -t tmpfs tmpfs /dev/shm
  # podman writes to these, and kind wants /lib/modules to exist.
  local shadowed
  for shadowed in /etc /var/lib /usr/lib; do
    mkdir -p "$dir/shadow$shadowed"/{upper,work}
    mount -t overlay overlay -o "lowerdir=$shadowed,upperdir=$dir/shadow$shadowed/upper,workdir=$dir/shadow$shadowed/work" $shadowed
  done
  mkdir -p /lib/modules /var/lib/containers "$dir/containers"
  mount --bind "$dir/containers" /var/lib/containers
}

if [[ $$ != 1 ]]; then
  trap 'remove_cgroups; rm -rf "$dir/shadow" "$dir/containers"' EXIT
  (enter_cgroups && exec unshare --net --mount --uts --ipc --cgroup --pid --fork --kill-child --mount-proc "$0")
  exit
fi
mount_own_view
ip link set lo up
export CONTAINERS_CONF=$PWD/test/kind/offline/containers.conf GOPROXY=off
test/kind/offline/node.sh
test/kind/cluster.sh localhost/node:v$kubernetes
