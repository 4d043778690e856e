# shellcheck shell=bash
# Makes the output that docs/walkthroughs.md shows. The programs are gpuload and test-workload under
# other names.
set -euo pipefail
cd /tmp
ringside report -- ringside-demo 11s >"$OUT/stutter.txt"

# contain NAME DIGIT: a container as Docker would leave it, with one busy program in it.
contain() {
    local id
    id=$(printf "$2%.0s" {1..64})
    mkdir -p "/sys/fs/cgroup/docker-$id.scope" "/var/lib/docker/containers/$id"
    echo "{\"Name\": \"/$1\"}" >"/var/lib/docker/containers/$id/config.v2.json"
    echo "$BASHPID" >"/sys/fs/cgroup/docker-$id.scope/cgroup.procs"
    exec test-workload "$3" 8s >/dev/null
}
contain shop a hot &
contain backup b pair &
sleep 1
ringside report --duration 5s >"$OUT/neighbour.txt"
wait

lab-fakegpu
cp "$(command -v gpuload)" train
cp "$(command -v gpuload)" notebook
./train gfx 500 9000 >/dev/null &
./notebook gfx 500 2000 >/dev/null &
sleep 1
ringside record -o - --duration 3s | ringside report - >"$OUT/server.txt"
