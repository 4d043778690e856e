# shellcheck shell=bash
# In the lab: enters a writable copy of the Debian 13 root, to run node.sh there. A kubelet sets
# sysctls and makes cgroups at the top, so it must have a machine of its own.
set -euo pipefail
here=$(dirname "$0")
read -r cache <"$OUT/cache"
modprobe overlay
mkdir /tmp/layers /node
mount -t tmpfs layers /tmp/layers
mkdir /tmp/layers/{upper,work}
mount -t overlay -o "lowerdir=$cache/root,upperdir=/tmp/layers/upper,workdir=/tmp/layers/work" node /node
for folder in proc sys dev; do
    mount --rbind "/$folder" "/node/$folder"
done
for folder in run tmp var/lib var/log; do
    mount -t tmpfs state "/node/$folder"
done
mkdir /node/out /node/kubernetes
mount --bind "$OUT" /node/out
mount --bind "$cache/kubernetes" /node/kubernetes
mount --make-rshared /node
cp "$here/node.sh" "$here/../../../assets/daemonset.yaml" /node/tmp
ip link set lo up
echo 2 >/proc/sys/kernel/perf_event_paranoid # The kernel's own default. Debian's is 3.
chroot /node env PATH=/kubernetes/bin:/usr/bin:/usr/sbin bash /tmp/node.sh
