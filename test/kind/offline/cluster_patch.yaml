# node.sh adds this to cluster.yaml.
networking:
  # The node image sets up the network of Pods itself.
  disableDefaultCNI: true
kubeadmConfigPatches:
- |
  kind: ClusterConfiguration
  imageRepository: localhost
  dns: {imageTag: e2e}
  etcd:
    local: {imageTag: 3.6.0-e2e, extraArgs: {unsafe-no-fsync: "true"}}
# Scores and limits stay as they are, since the machine may not allow more.
- |
  kind: KubeletConfiguration
  cgroupDriver: cgroupfs
  cgroupRoot: /
  protectKernelDefaults: true
  oomScoreAdj: 0
  maxOpenFiles: 16384
  resolvConf: ""
- |
  kind: KubeProxyConfiguration
  oomScoreAdj: 0
