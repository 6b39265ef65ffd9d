apiVersion: v1
kind: Pod
metadata:
  name: simulator
  namespace: kube-system
spec:
  # Each simulated cluster takes a port of its own, and both the controllers and the specs can reach the node's address.
  hostNetwork: true
  # Azure's state is in memory, so a restart would only hide a crash.
  restartPolicy: Never
  automountServiceAccountToken: false
  securityContext: {runAsUser: 0}
  containers:
  - name: simulator
    image: localhost/aks-simulator:e2e
    imagePullPolicy: Never
    command: [/sluice-sandbox, host, "$(NODE_IP):8444", --dir=/state/azure, --operation-time=1s]
    env:
    - name: NODE_IP
      valueFrom:
        fieldRef:
          fieldPath: status.hostIP
    readinessProbe:
      tcpSocket: {port: 8444}
      periodSeconds: 2
    volumeMounts:
    - {name: state, mountPath: /state}
  volumes:
  # Under /var/log, so that kind export logs takes the simulator's along.
  - name: state
    hostPath: {path: /var/log/aks-simulator, type: DirectoryOrCreate}
