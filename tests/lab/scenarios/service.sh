# shellcheck shell=bash
# The shipped unit under a real systemd, which takes over as process 1. A second unit then makes a
# throttled container and a stall, and asks the service about them.
set -euo pipefail
source_folder=$(dirname "$0")/../../..
programs=$(dirname "$(command -v ringside)")
mkdir -p /etc/systemd/system/ringside.service.d /etc/ringside /etc/pam.d /home/player /opt
cp "$source_folder/assets/ringside.service" /etc/systemd/system
# The guest's /usr is read-only, so the program is where only this search path finds it.
cp -r "$programs" /opt/ringside
printf '[Service]\nExecStart=\nExecStart=/opt/ringside/ringside serve\n' \
    >/etc/systemd/system/ringside.service.d/path.conf
printf '[triggers]\ntrigger = wait[database]>50ms\nbefore = 1s\n' >/etc/ringside/ringside.conf
echo 'player:x:1000:1000::/home/player:/bin/bash' >>/etc/passwd
echo 'player:x:1000:' >>/etc/group
echo '127.0.0.1 localhost' >/etc/hosts
printf '%s required pam_permit.so\n' auth account session >/etc/pam.d/sudo
echo 'player ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers

cat >/etc/checks <<'END'
set -eu
id=$(printf 'c%.0s' {1..64})
mkdir -p "/var/lib/docker/containers/$id"
echo '{"Name": "/database"}' >"/var/lib/docker/containers/$id/config.v2.json"
chmod 700 /var/lib/docker
scrape() { curl -sf --noproxy '*' "http://127.0.0.1:9464/$1"; }
systemctl start ringside
until scrape healthz >health; do sleep 0.5; done
cat >"/etc/systemd/system/docker-$id.service" <<UNIT
[Unit]
DefaultDependencies=no
[Service]
CPUQuota=20%
Delegate=yes
ExecStart=/bin/sh -c 'cd /sys/fs/cgroup/system.slice/docker-*; mkdir $id; echo 0 >$id/cgroup.procs; exec /opt/ringside/test-workload hot 100s'
UNIT
systemctl start "docker-$id"
until ls /var/lib/ringside/ringside-caught-*.data >caught 2>/dev/null; do sleep 0.5; done
scrape metrics >metrics
as_player() { setpriv --reuid=1000 --regid=1000 --clear-groups "$@"; }
as_player sudo /opt/ringside/ringside ctl status >status.json
as_player /opt/ringside/ringside ctl status 2>refused || true
systemctl show --value -p MainPID ringside >pid
systemctl stop "docker-$id" ringside
systemctl show --value -p Result ringside >result
/opt/ringside/ringside report --format json -o caught.json "$(head -n 1 caught)"
END
echo 'bash /etc/checks' >/lab/under-systemd
