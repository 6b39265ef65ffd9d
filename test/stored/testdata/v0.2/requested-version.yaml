apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  creationTimestamp: "2027-01-01T09:35:16Z"
  generation: 1
  labels:
    sluice.dev/run: git-v1-34-6
    sluice.dev/strategy: git
  name: git-dev-v1-34-6-81fc3c
  namespace: git
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: git-dev
    uid: 97e17f08-055b-4f10-9ca2-04ea01f4362c
  resourceVersion: "4181"
  uid: 59348c8d-8b73-4b44-a7cb-5e4661b97ddc
spec:
  attempt: 1
  clusterName: git-dev
  fromVersion: v1.34.5
  requestedBy: admin
  runRef:
    name: git-v1-34-6
    uid: 9efc8c6c-a818-4e26-ad24-13d66036d5f9
  sequence: 1
  stageName: dev
  startBefore: "2027-01-01T09:40:16Z"
  upgrade:
    kubernetesVersion: v1.34.6
    type: Full
status:
  completionTime: "2027-01-01T09:35:21Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:21Z"
    message: The cluster is at v1.34.6
    observedGeneration: 1
    reason: Succeeded
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:17Z"
    message: Azure confirms the control plane at v1.34.6
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ControlPlaneUpgraded
  - lastTransitionTime: "2027-01-01T09:35:21Z"
    message: Azure confirms every pool at v1.34.6, and the nodes are Ready
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: WorkersUpgraded
  observedGeneration: 1
  phase: Succeeded
  startTime: "2027-01-01T09:35:16Z"
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateMember
metadata:
  creationTimestamp: "2027-01-01T09:35:12Z"
  generation: 1
  labels:
    sluice.dev/strategy: git
  name: git-dev
  namespace: git
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: git-dev
    uid: 97e17f08-055b-4f10-9ca2-04ea01f4362c
  resourceVersion: "4191"
  uid: fe78bfd7-8b51-4bfb-8305-a71306102b69
status:
  clusterClass:
    current: aks
  region: git
  runs:
  - name: git-v1-34-6
    state: Done
    uid: 9efc8c6c-a818-4e26-ad24-13d66036d5f9
    wave: v1.34.6
  stageName: dev
  state: Done
  strategies:
  - git
  support:
    minorsBehind: 1
    newest: v1.35.2
    patchSupported: true
    path:
    - v1.35.2
    status: Supported
  traitsHash: a00bede1de
  versions:
    controlPlane: v1.34.6
    current: v1.34.6
    pools:
    - image: AKSUbuntu-2204gen2containerd-202601.13.0
      name: system
      version: v1.34.6
    - image: AKSUbuntu-2204gen2containerd-202601.13.0
      name: user
      version: v1.34.6
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateMember
metadata:
  creationTimestamp: "2027-01-01T09:35:12Z"
  generation: 1
  labels:
    sluice.dev/strategy: git
  name: git-prod
  namespace: git
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: git-prod
    uid: ea7d6ad1-8579-4999-b826-833dae041274
  resourceVersion: "4192"
  uid: 2c284f76-9da7-4779-b085-8bb5534cf6dd
status:
  cause:
    facts:
      gateName: sign-off
      runName: git-v1-34-6
      stageName: prod
    message: 'Gate "sign-off" of stage "prod" needs approval for v1.34.6. To give
      it: kubectl sluice approve git-v1-34-6 sign-off'
    reason: WaitingForApproval
    remedies:
    - action: Approve
      command: kubectl sluice approve git-v1-34-6 sign-off
    since: "2027-01-01T09:35:21Z"
  clusterClass:
    current: aks
  region: git
  runs:
  - cause:
      facts:
        gateName: sign-off
        runName: git-v1-34-6
        stageName: prod
      message: 'Gate "sign-off" of stage "prod" needs approval for v1.34.6. To give
        it: kubectl sluice approve git-v1-34-6 sign-off'
      reason: WaitingForApproval
      remedies:
      - action: Approve
        command: kubectl sluice approve git-v1-34-6 sign-off
      since: "2027-01-01T09:35:21Z"
    name: git-v1-34-6
    nextVersion: v1.34.6
    state: Pending
    uid: 9efc8c6c-a818-4e26-ad24-13d66036d5f9
    wave: v1.34.6
  stageName: prod
  state: Pending
  strategies:
  - git
  support:
    minorsBehind: 1
    newest: v1.35.2
    patchSupported: true
    patchesBehind: 1
    path:
    - v1.35.2
    status: Supported
  traitsHash: a00bede1de
  versions:
    controlPlane: v1.34.5
    current: v1.34.5
    desired: v1.34.6
    pools:
    - image: AKSUbuntu-2204gen2containerd-202601.13.0
      name: system
      version: v1.34.5
    - image: AKSUbuntu-2204gen2containerd-202601.13.0
      name: user
      version: v1.34.5
    requested: v1.34.6
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateRun
metadata:
  annotations:
    sluice.dev/audit: '[{"sequence":1,"time":"2027-01-01T09:35:13Z","user":"system:serviceaccount:sluice-system:sluice-manager","action":"Create"},{"sequence":2,"time":"2027-01-01T09:35:13Z","user":"","action":"Rule","subject":"settings","comment":"{\"versionSource\":\"Git\",\"clusterSelector\":{\"matchLabels\":{\"fleet\":\"git\"}},\"enforcement\":\"Enforce\",\"clusterTimeout\":\"6h\",\"classEdits\":\"Refuse\"}","key":"rule/881fed5485"},{"sequence":3,"time":"2027-01-01T09:35:13Z","user":"","action":"Rule","subject":"gates
      of stage prod","comment":"{\"name\":\"prod\",\"beforeGates\":[{\"name\":\"sign-off\",\"appliesTo\":[\"Minor\",\"Patch\",\"NodeImage\",\"ClusterClass\"],\"approval\":{}}]}","key":"rule/760a9eeb5a"},{"sequence":4,"time":"2027-01-01T09:35:13Z","user":"","action":"Rule","subject":"selectors
      and limits of stage dev","comment":"{\"name\":\"dev\"}","key":"rule/121b72f437"},{"sequence":5,"time":"2027-01-01T09:35:13Z","user":"","action":"Rule","subject":"selectors
      and limits of stage prod","comment":"{\"name\":\"prod\"}","key":"rule/e4af9038af"},{"sequence":6,"time":"2027-01-01T09:35:13Z","user":"admin","action":"Bump","subject":"git/git-dev,
      git/git-prod to v1.34.6"}]'
    sluice.dev/notified: '{}'
    sluice.dev/state: Started
  creationTimestamp: "2027-01-01T09:35:13Z"
  generation: 1
  labels:
    sluice.dev/automatic: bump
    sluice.dev/strategy: git
  name: git-v1-34-6
  resourceVersion: "4184"
  uid: 9efc8c6c-a818-4e26-ad24-13d66036d5f9
spec:
  attempt: 1
  priority: 0
  strategyName: git
  upgrade:
    kubernetesVersion: v1.34.6
    nodeImageSelection: Latest
    type: Full
status:
  changeTypes:
  - Patch
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:13Z"
    message: 'Gate "sign-off" of stage "prod" needs approval for v1.34.6. To give
      it: kubectl sluice approve git-v1-34-6 sign-off'
    observedGeneration: 1
    reason: WaitingForApproval
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:13Z"
    message: 'Gate "sign-off" of stage "prod" needs approval for v1.34.6. To give
      it: kubectl sluice approve git-v1-34-6 sign-off'
    observedGeneration: 1
    reason: WaitingForApproval
    status: "True"
    type: Reconciling
  currentStage: prod
  currentWave: v1.34.6
  facts:
    gateName: sign-off
    runName: git-v1-34-6
    stageName: prod
  history:
  - event: Started
    message: 'Run "git-v1-34-6" has started: v1.34.6 across 2 clusters'
    sequence: 1
    time: "2027-01-01T09:35:16Z"
    wave: v1.34.6
  - event: StageCompleted
    message: Stage "dev" has proven v1.34.6
    sequence: 2
    stageName: dev
    time: "2027-01-01T09:35:21Z"
    wave: v1.34.6
  - event: ApprovalNeeded
    message: 'Gate "sign-off" of stage "prod" needs approval for v1.34.6. To give
      it: kubectl sluice approve git-v1-34-6 sign-off'
    sequence: 3
    stageName: prod
    time: "2027-01-01T09:35:21Z"
    wave: v1.34.6
  observedAttempt: 1
  observedGeneration: 1
  phase: Running
  plan:
  - name: dev
  - beforeGates:
    - appliesTo:
      - Minor
      - Patch
      - NodeImage
      - ClusterClass
      approval: {}
      name: sign-off
    name: prod
  remedies:
  - action: Approve
    command: kubectl sluice approve git-v1-34-6 sign-off
  stages:
  - clusters: 1
    completionTime: "2027-01-01T09:35:21Z"
    done: 1
    members: Zcf2lw==
    name: dev
    phase: Completed
    selectorHash: 775714a3f5
    startTime: "2027-01-01T09:35:16Z"
  - clusters: 1
    gates:
    - message: 'Gate "sign-off" of stage "prod" needs approval for v1.34.6. To give
        it: kubectl sluice approve git-v1-34-6 sign-off'
      name: sign-off
      phase: Waiting
      reason: WaitingForApproval
      startTime: "2027-01-01T09:35:21Z"
    name: prod
    phase: BeforeGates
    selectorHash: 775714a3f5
    startTime: "2027-01-01T09:35:21Z"
    waiting: 1
  startTime: "2027-01-01T09:35:16Z"
  waves:
  - v1.34.6
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateStrategy
metadata:
  annotations:
    sluice.dev/author: '{"user":"admin","time":"2027-01-01T09:35:12Z"}'
    sluice.dev/bump-runs: '{"v1.34.6":{"run":"git-v1-34-6","strategyUID":"8990db97-a21d-41ae-b1de-ce1c4d1b503a"}}'
  creationTimestamp: "2027-01-01T09:35:12Z"
  generation: 1
  name: git
  resourceVersion: "4183"
  uid: 8990db97-a21d-41ae-b1de-ce1c4d1b503a
spec:
  classEdits: Refuse
  clusterSelector:
    matchLabels:
      fleet: git
  clusterTimeout: 6h
  enforcement: Enforce
  historyLimit: 20
  stages:
  - name: dev
  - beforeGates:
    - appliesTo:
      - Minor
      - Patch
      - NodeImage
      - ClusterClass
      approval: {}
      name: sign-off
    name: prod
  versionSource: Git
status:
  clusters: 2
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:12Z"
    message: Governing 2 clusters
    observedGeneration: 1
    reason: Governing
    status: "True"
    type: Ready
  observedGeneration: 1
  proofs:
  - change: v1.34.6
    gatesHash: none
    members: Zcf2lw==
    runRef:
      name: git-v1-34-6
      uid: 9efc8c6c-a818-4e26-ad24-13d66036d5f9
    selectorHash: 775714a3f5
    stageName: dev
    time: "2027-01-01T09:35:21Z"
  stages:
  - clusters: 1
    name: dev
    provenVersion: v1.34.6
    selectorHash: 775714a3f5
  - clusters: 1
    name: prod
    selectorHash: 775714a3f5
---
apiVersion: sluice.dev/v1alpha1
kind: VersionCatalog
metadata:
  creationTimestamp: "2027-01-01T09:34:27Z"
  generation: 1
  name: git
  resourceVersion: "1483"
  uid: 082ee9ee-f0eb-4ec1-b6c0-ba43c55ff715
status:
  conditions:
  - lastTransitionTime: "2027-01-01T09:34:28Z"
    message: The versions are those that Azure offers in git
    observedGeneration: 1
    reason: ReadFromAzure
    status: "True"
    type: Ready
  newest: v1.35.2
  observedGeneration: 1
  versions:
  - firstSeen: "2027-01-01T09:34:28Z"
    longTermSupport: true
    longTermSupportOnly: true
    upgrades:
    - v1.31.13
    - v1.32.9
    - v1.32.11
    version: v1.31.11
  - firstSeen: "2027-01-01T09:34:28Z"
    longTermSupport: true
    longTermSupportOnly: true
    upgrades:
    - v1.32.9
    - v1.32.11
    version: v1.31.13
  - firstSeen: "2027-01-01T09:34:28Z"
    longTermSupport: true
    upgrades:
    - v1.32.11
    - v1.33.6
    - v1.33.7
    - v1.33.8
    version: v1.32.9
  - firstSeen: "2027-01-01T09:34:28Z"
    longTermSupport: true
    upgrades:
    - v1.33.6
    - v1.33.7
    - v1.33.8
    version: v1.32.11
  - firstSeen: "2027-01-01T09:34:28Z"
    longTermSupport: true
    upgrades:
    - v1.33.7
    - v1.33.8
    - v1.34.4
    - v1.34.5
    - v1.34.6
    version: v1.33.6
  - firstSeen: "2027-01-01T09:34:28Z"
    longTermSupport: true
    upgrades:
    - v1.33.8
    - v1.34.4
    - v1.34.5
    - v1.34.6
    version: v1.33.7
  - firstSeen: "2027-01-01T09:34:28Z"
    longTermSupport: true
    upgrades:
    - v1.34.4
    - v1.34.5
    - v1.34.6
    version: v1.33.8
  - firstSeen: "2027-01-01T09:34:28Z"
    longTermSupport: true
    upgrades:
    - v1.34.5
    - v1.34.6
    - v1.35.1
    - v1.35.2
    version: v1.34.4
  - firstSeen: "2027-01-01T09:34:28Z"
    longTermSupport: true
    upgrades:
    - v1.34.6
    - v1.35.1
    - v1.35.2
    version: v1.34.5
  - firstSeen: "2027-01-01T09:34:28Z"
    longTermSupport: true
    upgrades:
    - v1.35.1
    - v1.35.2
    version: v1.34.6
  - firstSeen: "2027-01-01T09:34:28Z"
    longTermSupport: true
    upgrades:
    - v1.35.2
    version: v1.35.1
  - firstSeen: "2027-01-01T09:34:28Z"
    longTermSupport: true
    upgrades: []
    version: v1.35.2
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  annotations:
    sluice.dev/author: '{"user":"admin","time":"2027-01-01T09:35:12Z"}'
    topology.internal.cluster.x-k8s.io/upgrade-step: v1.34.6
  creationTimestamp: "2027-01-01T09:34:20Z"
  finalizers:
  - cluster.cluster.x-k8s.io
  generation: 4
  labels:
    cluster.x-k8s.io/cluster-name: git-dev
    fleet: git
    sluice.dev/group: dev
    topology.cluster.x-k8s.io/owned: ""
  name: git-dev
  namespace: git
  uid: 97e17f08-055b-4f10-9ca2-04ea01f4362c
spec:
  controlPlaneEndpoint:
    host: git-dev.hcp.git.aks.invalid
    port: 443
  controlPlaneRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: AzureASOManagedControlPlane
    name: git-dev-6g7wl
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: AzureASOManagedCluster
    name: git-dev-hktks
  topology:
    classRef:
      name: aks
    variables:
    - name: location
      value: git
    - name: vmSize
      value: Standard_D2s_v5
    - name: maxSurge
      value: 10%
    - name: nodeOSChannel
      value: NodeImage
    version: v1.34.6
    workers:
      machinePools:
      - class: system
        name: system
        replicas: 1
      - class: user
        name: user
        replicas: 1
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  annotations:
    sluice.dev/author: '{"user":"admin","time":"2027-01-01T09:35:13Z"}'
    sluice.dev/requested-version: v1.34.6
    topology.internal.cluster.x-k8s.io/upgrade-step: ""
  creationTimestamp: "2027-01-01T09:34:20Z"
  finalizers:
  - cluster.cluster.x-k8s.io
  generation: 3
  labels:
    cluster.x-k8s.io/cluster-name: git-prod
    fleet: git
    sluice.dev/group: prod
    topology.cluster.x-k8s.io/owned: ""
  name: git-prod
  namespace: git
  uid: ea7d6ad1-8579-4999-b826-833dae041274
spec:
  controlPlaneEndpoint:
    host: git-prod.hcp.git.aks.invalid
    port: 443
  controlPlaneRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: AzureASOManagedControlPlane
    name: git-prod-5pwmg
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: AzureASOManagedCluster
    name: git-prod-q62ch
  topology:
    classRef:
      name: aks
    variables:
    - name: location
      value: git
    - name: vmSize
      value: Standard_D2s_v5
    - name: maxSurge
      value: 10%
    - name: nodeOSChannel
      value: NodeImage
    version: v1.34.5
    workers:
      machinePools:
      - class: system
        name: system
        replicas: 1
      - class: user
        name: user
        replicas: 1
