# shellcheck shell=bash
# Two cgroups share CPU 1, and one has a quota of 20 %: of version 2 on Linux 6.12, and of version 1
# on 6.1. Then containers whose processes live for a moment.
set -euo pipefail
cd /tmp
top=/sys/fs/cgroup
if [[ $LAB_KERNEL == 6.1 ]]; then
    top=/tmp/cpu
    mkdir $top
    mount -t cgroup -o cpu,cpuacct cgroup $top
    mkdir $top/{limited,free}.service
    echo 20000 >$top/limited.service/cpu.cfs_quota_us
else
    echo +cpu >$top/cgroup.subtree_control
    mkdir $top/{limited,free}.service
    echo '20000 100000' >$top/limited.service/cpu.max
fi

cp "$(command -v test-workload)" load
cat >enter <<'END'
#!/bin/sh
echo $$ >"$1/cgroup.procs" && shift && exec taskset -c 1 "$@"
END
chmod +x enter
taskset -c 0 ringside report --format json -o cgroups.json --group-by cgroup -- \
    sh -c "./enter $top/limited.service ./load hot 5s & ./enter $top/free.service ./load hot 3s; wait; sleep 0.2"
for name in limited free; do
    cat $top/$name.service/cpu.stat >$name.stat
    [[ $top != /tmp/cpu ]] || echo "usage_ns $(<$top/$name.service/cpuacct.usage)" >>$name.stat
done

id=$(printf '%.0sabcdef01' {1..8})
mkdir -p "/var/lib/docker/containers/$id"
echo '{"Name": "/web"}' >"/var/lib/docker/containers/$id/config.v2.json"
moved=/sys/fs/cgroup/docker-$id.scope born=/sys/fs/cgroup/lxc.payload.brief
ringside report --format json -o containers.json -- sh -c "mkdir $moved $born; ./load born $born
    for _ in 1 2 3 4 5 6 7 8 9 10; do ./enter $moved ./load hot 30ms; done; ./enter $moved sleep 0.5"
cat "$moved/cpu.stat" >web.stat
cat $born/cpu.stat >brief.stat
cp ./*.json ./*.stat "$OUT"
