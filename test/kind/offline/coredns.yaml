# kubeadm's Corefile is for a later CoreDNS than conda-forge's, and forwards to a resolver that there is none of.
apiVersion: v1
kind: ConfigMap
metadata:
  name: coredns
  namespace: kube-system
data:
  Corefile: |
    .:53 {
        errors
        health
        ready
        kubernetes cluster.local
        reload
    }
