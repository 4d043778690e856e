# shellcheck shell=bash
# A user with sudo and no other rights, beside root's GPU client and a container that root has named.
set -euo pipefail
lab-fakegpu
echo 3 >/proc/sys/kernel/perf_event_paranoid
echo 'player:x:1000:1000::/home/player:/bin/bash' >>/etc/passwd
printf 'player:x:1000:\nvideo:x:44:player\n' >>/etc/group
echo "127.0.0.1 $(hostname)" >/etc/hosts
mkdir -p /etc/pam.d /home/player /tmp/work
printf '%s required pam_permit.so\n' auth account session >/etc/pam.d/sudo
printf 'Defaults use_pty, secure_path="%s"\nplayer ALL=(ALL) NOPASSWD: ALL\n' "$PATH" >/etc/sudoers
chown player /home/player /tmp/work
cd /tmp/work

id=$(printf 'c%.0s' {1..64})
mkdir -p "/sys/fs/cgroup/docker-$id.scope" "/var/lib/docker/containers/$id"
echo '{"Name": "/database"}' >"/var/lib/docker/containers/$id/config.v2.json"
chmod 700 /var/lib/docker
(echo "$BASHPID" >"/sys/fs/cgroup/docker-$id.scope/cgroup.procs" && exec test-workload hot 200s) &
gpuload gfx 20000 4000 >/dev/null &

as_player() { (ulimit -l 64 && setpriv --reuid=1000 --regid=1000 --init-groups env HOME=/home/player "$@"); }
cat >workload <<'END'
#!/bin/sh
echo "$(id -un) $(id -Gn) $HOME ${KEPT:-lost}" >"$1.who"
stat -c %U "/proc/$PPID" "/proc/$(pidof ringside-broker)" >"$1.owners"
sleep 1
ringside ctl dump "$1.dump"
END
chmod +x workload

options=(--format json --channels 'sched,samples' -e task_clock)
as_player KEPT=kept sudo ringside report "${options[@]}" -o sudo.json --record sudo.data -- ./workload sudo
as_player KEPT=kept ringside report --elevate "${options[@]}" -o elevate.json --record elevate.data -- ./workload elevate
as_player sudo ringside doctor >sudo.doctor
stat -c "%n %U" {sudo,elevate}.{json,data,dump,who} >files
install -m 600 sudo.data roots.data
as_player sudo ringside report --format json roots.data -o roots.json

as_player ringside record --elevate -o /dev/null --channels sched &
until as_player ringside ctl status >/dev/null 2>&1; do sleep 0.1; done
kill -9 "$(pidof ringside)"
tries=0
while pidof ringside-broker >/dev/null && ((++tries < 50)); do sleep 0.1; done
pidof ringside-broker >brokers || true

: >/etc/sudoers
as_player ringside report --elevate -o /dev/null -- touch started 2>refused
cp ./* "$OUT"
