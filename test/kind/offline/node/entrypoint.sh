#!/bin/bash
# Starts systemd in kind's node. The node is privileged, so the machine's own kernel settings are put out of its reach first.
set -euo pipefail

mount --bind /proc/sys/net /proc/sys/net
mount --rbind /proc/sys /proc/sys
mount -o remount,bind,ro /proc/sys
mount -o remount,bind,ro /sys

# The kubelet insists on these values, and is shown copies that have them.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  copy=$(mktemp --tmpdir=/run)
  echo "${setting#*=}" > "$copy"
  mount --bind "$copy" "/proc/sys/${setting%=*}"
done

# This one belongs to the node's own network.
echo 1 > /proc/sys/net/ipv4/ip_forward
mount --make-rshared /
systemd-machine-id-setup
exec /lib/systemd/systemd --unit=node.target
