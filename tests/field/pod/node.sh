# shellcheck shell=bash
# Runs the DaemonSet's pod and a throttled one under a kubelet with no cluster. It leaves two
# scrapes in /out, each with the cpu.stat of the throttled container and of its pod.
set -euo pipefail
cd /tmp

# import_image NAME ENTRYPOINT: the files of the folder `files`, as `docker save` would have them.
import_image() {
    printf '{"architecture": "amd64", "os": "linux", "config": {"Entrypoint": %s},
        "rootfs": {"type": "layers", "diff_ids": ["sha256:%s"]}}' "$2" "$layer" >config.json
    printf '[{"Config": "config.json", "RepoTags": ["%s"], "Layers": ["layer.tar"]}]' "$1" >manifest.json
    tar -cf image.tar config.json manifest.json layer.tar
    ctr -n k8s.io images import image.tar
}

scrape() { busybox wget -qO "/out/$1" "http://127.0.0.1:9464/${2:-metrics}" 2>/dev/null; }

cat >containerd.toml <<'END'
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:1"
END
containerd --config containerd.toml &>/out/containerd.log &

mkdir -p files/{bin,sys,proc,dev} pods
cp /usr/bin/busybox files/bin
cp /opt/ringside/bin/ringside-headless files/bin/ringside
ldd files/bin/ringside | grep -o '/[^ ]*' | xargs cp --parents --target-directory files
tar -C files -cf layer.tar .
layer=$(sha256sum layer.tar | cut -d ' ' -f 1)
until ctr version &>/dev/null; do sleep 1; done
import_image localhost/pause:1 '["/bin/busybox", "sleep", "1d"]'
import_image "$(grep -o 'localhost/ringside:[0-9.]*' daemonset.yaml)" '["/bin/ringside"]'

# With no network plugin, both pods have the node's network. That is the only change.
{
    printf 'apiVersion: v1\nkind: Pod\nmetadata: {name: ringside, namespace: kube-system}\n'
    sed -n '/^    spec:/,$ s/^    //p' daemonset.yaml
    echo '  hostNetwork: true'
} >pods/ringside.yaml
cat >pods/shop.yaml <<'END'
apiVersion: v1
kind: Pod
metadata: {name: shop, namespace: prod}
spec:
  hostNetwork: true
  containers:
    - name: app
      image: localhost/pause:1
      command: [/bin/busybox, sh, -c, "while :; do :; done"]
      resources: {limits: {cpu: 200m}}
END
cat >kubelet.yaml <<'END'
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
staticPodPath: /tmp/pods
cgroupDriver: cgroupfs
enableServer: false
authentication: {webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
localStorageCapacityIsolation: false
makeIPTablesUtilChains: false
evictionHard: {memory.available: "1Mi"}
resolvConf: ""
END
kubelet --config kubelet.yaml --hostname-override node --node-ip 127.0.0.1 &>/out/kubelet.log &

until scrape health healthz && scrape first && grep -q 'name="shop-node/app"' /out/first; do sleep 2; done
id=$(basename /var/log/containers/shop-*.log .log)
for name in first second; do
    sleep 15
    scrape $name
    cat /sys/fs/cgroup/kubepods/*/*/"${id##*-}/cpu.stat" >/out/$name.stat
    cat /sys/fs/cgroup/kubepods/*/*/"${id##*-}/../cpu.stat" >/out/$name.pod
done
cat /var/log/containers/ringside-*.log >/out/ringside.log
