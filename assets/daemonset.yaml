# ringside on every node, with the fewest rights that give names, waits and quotas. The namespace
# must admit pods with hostPID and hostPath. docs/servers.md has the rest.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: ringside
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: ringside
  template:
    metadata:
      labels:
        app.kubernetes.io/name: ringside
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      hostPID: true
      automountServiceAccountToken: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      containers:
        - name: ringside
          image: localhost/ringside:0.1.0  # Build it from assets/Containerfile, and push it to your registry.
          args: [serve, --listen, "0.0.0.0:9464", --channels, "sched,irq,kvm,gpu,waits"]
          ports:
            - {name: metrics, containerPort: 9464}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            initialDelaySeconds: 30
            timeoutSeconds: 10
          # It has no CPU limit: while it is throttled, it loses records. Its rings take up to 4 MiB
          # for each CPU of the node.
          resources:
            requests: {cpu: 100m, memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile: {type: RuntimeDefault}
            capabilities:
              drop: [ALL]
              # Where kernel.perf_event_paranoid is over 2, as on Debian and Ubuntu, add SYS_ADMIN.
              # Images' names and the clients of AMD's and Intel's GPUs need SYS_PTRACE.
              add: [PERFMON, IPC_LOCK, SYS_NICE]
          volumeMounts:
            - {name: tracing, mountPath: /sys/kernel/tracing, readOnly: true}
            - {name: cgroups, mountPath: /sys/fs/cgroup, readOnly: true}
            - {name: names, mountPath: /var/log/containers, readOnly: true}
            - {name: control, mountPath: /tmp}
      volumes:
        - {name: tracing, hostPath: {path: /sys/kernel/tracing}}
        - {name: cgroups, hostPath: {path: /sys/fs/cgroup}}
        # Only the links' names are read. The logs that they lead to are not mounted.
        - {name: names, hostPath: {path: /var/log/containers}}
        - {name: control, emptyDir: {}}
