apiVersion: sluice.dev/v1alpha1
kind: AutoUpgradeProfile
metadata:
  creationTimestamp: "2027-01-01T09:35:10Z"
  generation: 1
  name: fleet
  resourceVersion: "3713"
  uid: f095dbe4-7711-4853-ab07-285ddc528507
spec:
  channel: Patch
  minimumAge: 3d
  nodeImageSelection: Latest
  priority: 0
  strategyName: fleet
  suspend: true
status:
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:10Z"
    message: The profile is suspended. Every cluster has what the Patch channel offers
    observedGeneration: 1
    reason: Suspended
    status: "True"
    type: Ready
  observedGeneration: 1
---
apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  creationTimestamp: "2027-01-01T09:35:11Z"
  generation: 1
  labels:
    sluice.dev/run: fleet-up
    sluice.dev/strategy: fleet
  name: fleet-dev-v1-35-2-abb115
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: fleet-dev
    uid: cf18af46-e0d2-49f8-b007-fe3b19ed437e
  resourceVersion: "4069"
  uid: 5a04d8b9-5301-4db1-ad88-3ea54d9f459e
spec:
  attempt: 1
  clusterName: fleet-dev
  fromVersion: v1.34.6
  params:
  - name: ticket
    value: CHG-7
  runRef:
    name: fleet-up
    uid: 2f4fb2ed-bd93-492c-9189-39966c227c59
  sequence: 1
  stageName: dev
  startBefore: "2027-01-01T09:40:11Z"
  upgrade:
    kubernetesVersion: v1.35.2
    type: Full
status:
  completionTime: "2027-01-01T09:35:18Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:18Z"
    message: The cluster is at v1.35.2
    observedGeneration: 1
    reason: Succeeded
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:14Z"
    message: Azure confirms the control plane at v1.35.2
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ControlPlaneUpgraded
  - lastTransitionTime: "2027-01-01T09:35:18Z"
    message: Azure confirms every pool at v1.35.2, and the nodes are Ready
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: WorkersUpgraded
  observedGeneration: 1
  phase: Succeeded
  startTime: "2027-01-01T09:35:12Z"
---
apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  creationTimestamp: "2027-01-01T09:35:21Z"
  generation: 1
  labels:
    sluice.dev/run: fleet-up
    sluice.dev/strategy: fleet
  name: fleet-prod-1-v1-35-2-27bff6
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: fleet-prod-1
    uid: 6dbe4c6e-c5ad-4bab-90fd-ec2bf9d292df
  resourceVersion: "4433"
  uid: 121c99c1-126d-407f-8b18-456b3f5155e7
spec:
  attempt: 1
  clusterName: fleet-prod-1
  fromVersion: v1.34.6
  params:
  - name: ticket
    value: CHG-7
  runRef:
    name: fleet-up
    uid: 2f4fb2ed-bd93-492c-9189-39966c227c59
  sequence: 1
  stageName: prod
  startBefore: "2027-01-01T09:40:21Z"
  upgrade:
    kubernetesVersion: v1.35.2
    type: Full
status:
  completionTime: "2027-01-01T09:35:27Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:27Z"
    message: The cluster is at v1.35.2
    observedGeneration: 1
    reason: Succeeded
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:23Z"
    message: Azure confirms the control plane at v1.35.2
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ControlPlaneUpgraded
  - lastTransitionTime: "2027-01-01T09:35:27Z"
    message: Azure confirms every pool at v1.35.2, and the nodes are Ready
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: WorkersUpgraded
  observedGeneration: 1
  phase: Succeeded
  startTime: "2027-01-01T09:35:22Z"
---
apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  creationTimestamp: "2027-01-01T09:35:21Z"
  generation: 1
  labels:
    sluice.dev/run: fleet-up
    sluice.dev/strategy: fleet
  name: fleet-prod-2-v1-35-2-36aba3
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: fleet-prod-2
    uid: e814af3f-ccdc-47df-adb2-1154657efd01
  resourceVersion: "4260"
  uid: d88c5d70-9521-4419-a978-82da4a741573
spec:
  attempt: 1
  clusterName: fleet-prod-2
  fromVersion: v1.34.6
  params:
  - name: ticket
    value: CHG-7
  runRef:
    name: fleet-up
    uid: 2f4fb2ed-bd93-492c-9189-39966c227c59
  sequence: 1
  stageName: prod
  startBefore: "2027-01-01T09:40:21Z"
  upgrade:
    kubernetesVersion: v1.35.2
    type: Full
status:
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:21Z"
    message: Azure is upgrading the pools to v1.35.2
    observedGeneration: 1
    reason: UpgradingPools
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:21Z"
    message: Azure is upgrading the pools to v1.35.2
    observedGeneration: 1
    reason: UpgradingPools
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-01T09:35:23Z"
    message: Azure confirms the control plane at v1.35.2
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ControlPlaneUpgraded
  observedGeneration: 1
  phase: Updating
  startTime: "2027-01-01T09:35:21Z"
---
apiVersion: sluice.dev/v1alpha1
kind: NodePoolMigration
metadata:
  annotations:
    sluice.dev/migration-record: '{"uid":"dc003dae-829e-4fa4-bccf-d4a8a0b9c2f7"}'
    sluice.dev/start-time: "2027-01-01T09:35:11Z"
    sluice.dev/state: Started
  creationTimestamp: "2027-01-01T09:35:11Z"
  finalizers:
  - sluice.dev/node-pool-migration
  generateName: fleet-tools-user-
  generation: 1
  name: fleet-tools-user-xq82m
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: fleet-tools
    uid: 3ef40a6c-bdc0-49fe-a9df-35f104e037dd
  resourceVersion: "4039"
  uid: dc003dae-829e-4fa4-bccf-d4a8a0b9c2f7
spec:
  attempt: 1
  clusterName: fleet-tools
  drain:
    timeout: 30m
  poolName: user
  soak: 1h
  to:
    name: big
    variables:
    - name: vmSize
      value: Standard_D8s_v5
  topologyEdits: Automatic
status:
  attempt: 1
  attemptTime: "2027-01-01T09:35:11Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:11Z"
    message: Pool "user" is empty, and is kept until 2027-01-01T10:35:17Z. To go back
      to it, delete the migration
    observedGeneration: 1
    reason: Soaking
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:11Z"
    message: Pool "user" is empty, and is kept until 2027-01-01T10:35:17Z. To go back
      to it, delete the migration
    observedGeneration: 1
    reason: Soaking
    status: "True"
    type: Reconciling
  drain:
    completionTime: "2027-01-01T09:35:17Z"
    drainedNodes: 1
    nodes: 1
    oldPool: user
    startTime: "2027-01-01T09:35:17Z"
  observedGeneration: 1
  phase: Drained
  startTime: "2027-01-01T09:35:11Z"
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateApproval
metadata:
  creationTimestamp: "2027-01-01T09:35:21Z"
  generateName: fleet-up-
  generation: 1
  labels:
    sluice.dev/run: fleet-up
  name: fleet-up-mzkqw
  resourceVersion: "4172"
  uid: 930f8dcd-91f4-46ed-9cbe-df4f58b463a7
spec:
  approver:
    username: admin
  attempt: 1
  comment: CHG-7
  decision: Approve
  gateName: board
  runRef:
    name: fleet-up
    uid: 2f4fb2ed-bd93-492c-9189-39966c227c59
  waves:
  - v1.35.2
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateMember
metadata:
  creationTimestamp: "2027-01-01T09:35:10Z"
  generation: 1
  labels:
    sluice.dev/strategy: fleet
  name: fleet-dev
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: fleet-dev
    uid: cf18af46-e0d2-49f8-b007-fe3b19ed437e
  resourceVersion: "4072"
  uid: 90a3f324-5e86-44be-b7a2-9d94f8dff62a
status:
  clusterClass:
    current: aks
  region: fleet
  runs:
  - name: fleet-up
    state: Done
    uid: 2f4fb2ed-bd93-492c-9189-39966c227c59
    wave: v1.35.2
  stageName: dev
  state: Done
  strategies:
  - fleet
  support:
    newest: v1.35.2
    patchSupported: true
    status: Supported
  traitsHash: a00bede1de
  versions:
    controlPlane: v1.35.2
    current: v1.35.2
    pools:
    - image: AKSUbuntu-2404gen2containerd-202601.13.0
      name: system
      version: v1.35.2
    - image: AKSUbuntu-2404gen2containerd-202601.13.0
      name: user
      version: v1.35.2
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateMember
metadata:
  creationTimestamp: "2027-01-01T09:35:10Z"
  generation: 1
  labels:
    sluice.dev/strategy: fleet
  name: fleet-prod-1
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: fleet-prod-1
    uid: 6dbe4c6e-c5ad-4bab-90fd-ec2bf9d292df
  resourceVersion: "4438"
  uid: ab1c823a-e2b8-4308-8821-34408d0c161a
status:
  clusterClass:
    current: aks
  region: fleet
  runs:
  - name: fleet-up
    state: Done
    uid: 2f4fb2ed-bd93-492c-9189-39966c227c59
    wave: v1.35.2
  stageName: prod
  state: Done
  strategies:
  - fleet
  support:
    newest: v1.35.2
    patchSupported: true
    status: Supported
  traitsHash: a00bede1de
  versions:
    controlPlane: v1.35.2
    current: v1.35.2
    pools:
    - image: AKSUbuntu-2404gen2containerd-202601.13.0
      name: system
      version: v1.35.2
    - image: AKSUbuntu-2404gen2containerd-202601.13.0
      name: user
      version: v1.35.2
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateMember
metadata:
  creationTimestamp: "2027-01-01T09:35:10Z"
  generation: 1
  labels:
    sluice.dev/strategy: fleet
  name: fleet-prod-2
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: fleet-prod-2
    uid: e814af3f-ccdc-47df-adb2-1154657efd01
  resourceVersion: "4200"
  uid: dd0cdf9f-bb7b-4b8d-890d-317db0bb9572
status:
  cause:
    message: The cluster is taking its step
    reason: Updating
    since: "2027-01-01T09:35:21Z"
  clusterClass:
    current: aks
  permitName: fleet-prod-2-v1-35-2-36aba3
  region: fleet
  runs:
  - cause:
      message: The cluster is taking its step
      reason: Updating
      since: "2027-01-01T09:35:21Z"
    name: fleet-up
    nextVersion: v1.35.2
    state: Updating
    uid: 2f4fb2ed-bd93-492c-9189-39966c227c59
    wave: v1.35.2
  stageName: prod
  state: Updating
  strategies:
  - fleet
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
    desired: v1.35.2
    pools:
    - image: AKSUbuntu-2204gen2containerd-202601.13.0
      name: system
      version: v1.34.6
    - image: AKSUbuntu-2204gen2containerd-202601.13.0
      name: user
      version: v1.34.6
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateRun
metadata:
  annotations:
    sluice.dev/audit: '[{"sequence":1,"time":"2027-01-01T09:35:11Z","user":"admin","action":"Create"},{"sequence":2,"time":"2027-01-01T09:35:11Z","user":"admin","action":"SetParam","subject":"param
      ticket","comment":"CHG-7"},{"sequence":3,"time":"2027-01-01T09:35:11Z","user":"","action":"Rule","subject":"settings","comment":"{\"versionSource\":\"UpdateRun\",\"clusterSelector\":{\"matchLabels\":{\"fleet\":\"fleet\"}},\"enforcement\":\"Enforce\",\"clusterTimeout\":\"6h\"}","key":"rule/a954745893"},{"sequence":4,"time":"2027-01-01T09:35:11Z","user":"","action":"Rule","subject":"gates
      of stage dev","comment":"{\"name\":\"dev\",\"afterGates\":[{\"name\":\"bake\",\"soak\":\"2s\"}]}","key":"rule/686b5e906b"},{"sequence":5,"time":"2027-01-01T09:35:11Z","user":"","action":"Rule","subject":"gates
      of stage prod","comment":"{\"name\":\"prod\",\"beforeGates\":[{\"name\":\"board\",\"approval\":{}}],\"afterGates\":[{\"name\":\"settle\",\"soak\":\"1h\"}]}","key":"rule/94dfa30697"},{"sequence":6,"time":"2027-01-01T09:35:11Z","user":"","action":"Rule","subject":"selectors
      and limits of stage dev","comment":"{\"name\":\"dev\"}","key":"rule/121b72f437"},{"sequence":7,"time":"2027-01-01T09:35:11Z","user":"","action":"Rule","subject":"selectors
      and limits of stage prod","comment":"{\"name\":\"prod\",\"maxConcurrency\":2}","key":"rule/2356e9bbe8"},{"sequence":8,"time":"2027-01-01T09:35:21Z","user":"admin","action":"Approve","subject":"gate
      board for v1.35.2","comment":"CHG-7","key":"decision/930f8dcd-91f4-46ed-9cbe-df4f58b463a7"}]'
    sluice.dev/notified: '{}'
    sluice.dev/state: Started
  creationTimestamp: "2027-01-01T09:35:11Z"
  generation: 1
  name: fleet-up
  resourceVersion: "4437"
  uid: 2f4fb2ed-bd93-492c-9189-39966c227c59
spec:
  attempt: 1
  params:
  - name: ticket
    value: CHG-7
  priority: 0
  strategyName: fleet
  upgrade:
    kubernetesVersion: v1.35
    nodeImageSelection: Latest
    type: Full
status:
  changeTypes:
  - Minor
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:11Z"
    message: 'Stage "prod" is taking v1.35.2: 1 of 2 done, 1 updating'
    observedGeneration: 1
    reason: Updating
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:11Z"
    message: 'Stage "prod" is taking v1.35.2: 1 of 2 done, 1 updating'
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Reconciling
  currentStage: prod
  currentWave: v1.35.2
  history:
  - event: Started
    message: 'Run "fleet-up" has started: v1.35.2 across 3 clusters'
    sequence: 1
    time: "2027-01-01T09:35:11Z"
    wave: v1.35.2
  - event: GateOpened
    message: Gate "bake" has soaked for 2s
    sequence: 2
    stageName: dev
    time: "2027-01-01T09:35:21Z"
    wave: v1.35.2
  - event: StageCompleted
    message: Stage "dev" has proven v1.35.2
    sequence: 3
    stageName: dev
    time: "2027-01-01T09:35:21Z"
    wave: v1.35.2
  - event: ApprovalNeeded
    message: 'Gate "board" of stage "prod" needs approval for v1.35.2. To give it:
      kubectl sluice approve fleet-up board'
    sequence: 4
    stageName: prod
    time: "2027-01-01T09:35:21Z"
    wave: v1.35.2
  - event: GateOpened
    message: Gate "board" was approved by admin
    sequence: 5
    stageName: prod
    time: "2027-01-01T09:35:21Z"
    wave: v1.35.2
  observedAttempt: 1
  observedGeneration: 1
  phase: Running
  plan:
  - afterGates:
    - name: bake
      soak: 2s
    name: dev
  - afterGates:
    - name: settle
      soak: 1h
    beforeGates:
    - approval: {}
      name: board
    name: prod
  stages:
  - clusters: 1
    completionTime: "2027-01-01T09:35:21Z"
    done: 1
    gates:
    - message: Gate "bake" has soaked for 2s
      name: bake
      openTime: "2027-01-01T09:35:21Z"
      phase: Open
      startTime: "2027-01-01T09:35:18Z"
    members: LTgZ4g==
    name: dev
    phase: Completed
    selectorHash: bea4e27277
    startTime: "2027-01-01T09:35:11Z"
  - clusters: 2
    done: 1
    gates:
    - message: Gate "board" was approved by admin
      name: board
      openTime: "2027-01-01T09:35:21Z"
      phase: Open
      startTime: "2027-01-01T09:35:21Z"
    name: prod
    phase: Updating
    selectorHash: bea4e27277
    startTime: "2027-01-01T09:35:21Z"
    updating: 1
  startTime: "2027-01-01T09:35:11Z"
  waves:
  - v1.35.2
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateStrategy
metadata:
  annotations:
    sluice.dev/author: '{"user":"admin","time":"2027-01-01T09:35:10Z"}'
  creationTimestamp: "2027-01-01T09:35:10Z"
  generation: 1
  name: fleet
  resourceVersion: "4160"
  uid: e37662ee-b70a-4668-bc36-e2901ecb391c
spec:
  clusterSelector:
    matchLabels:
      fleet: fleet
  clusterTimeout: 6h
  enforcement: Enforce
  historyLimit: 20
  stages:
  - afterGates:
    - name: bake
      soak: 2s
    name: dev
  - afterGates:
    - name: settle
      soak: 1h
    beforeGates:
    - approval: {}
      name: board
    maxConcurrency: 2
    name: prod
  versionSource: UpdateRun
status:
  clusters: 3
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:10Z"
    message: Governing 3 clusters
    observedGeneration: 1
    reason: Governing
    status: "True"
    type: Ready
  observedGeneration: 1
  proofs:
  - change: v1.35.2
    gates:
    - bake
    gatesHash: eab4ab5f38
    members: LTgZ4g==
    runRef:
      name: fleet-up
      uid: 2f4fb2ed-bd93-492c-9189-39966c227c59
    selectorHash: bea4e27277
    stageName: dev
    time: "2027-01-01T09:35:21Z"
  stages:
  - clusters: 1
    name: dev
    provenVersion: v1.35.2
    selectorHash: bea4e27277
  - clusters: 2
    name: prod
    selectorHash: bea4e27277
---
apiVersion: sluice.dev/v1alpha1
kind: VersionCatalog
metadata:
  creationTimestamp: "2027-01-01T09:34:19Z"
  generation: 1
  name: fleet
  resourceVersion: "868"
  uid: 1dd255d2-2ffe-479b-922b-ff66e9a66e40
status:
  conditions:
  - lastTransitionTime: "2027-01-01T09:34:19Z"
    message: The versions are those that Azure offers in fleet
    observedGeneration: 1
    reason: ReadFromAzure
    status: "True"
    type: Ready
  newest: v1.35.2
  observedGeneration: 1
  versions:
  - firstSeen: "2027-01-01T09:34:19Z"
    longTermSupport: true
    longTermSupportOnly: true
    upgrades:
    - v1.31.13
    - v1.32.9
    - v1.32.11
    version: v1.31.11
  - firstSeen: "2027-01-01T09:34:19Z"
    longTermSupport: true
    longTermSupportOnly: true
    upgrades:
    - v1.32.9
    - v1.32.11
    version: v1.31.13
  - firstSeen: "2027-01-01T09:34:19Z"
    longTermSupport: true
    upgrades:
    - v1.32.11
    - v1.33.6
    - v1.33.7
    - v1.33.8
    version: v1.32.9
  - firstSeen: "2027-01-01T09:34:19Z"
    longTermSupport: true
    upgrades:
    - v1.33.6
    - v1.33.7
    - v1.33.8
    version: v1.32.11
  - firstSeen: "2027-01-01T09:34:19Z"
    longTermSupport: true
    upgrades:
    - v1.33.7
    - v1.33.8
    - v1.34.4
    - v1.34.5
    - v1.34.6
    version: v1.33.6
  - firstSeen: "2027-01-01T09:34:19Z"
    longTermSupport: true
    upgrades:
    - v1.33.8
    - v1.34.4
    - v1.34.5
    - v1.34.6
    version: v1.33.7
  - firstSeen: "2027-01-01T09:34:19Z"
    longTermSupport: true
    upgrades:
    - v1.34.4
    - v1.34.5
    - v1.34.6
    version: v1.33.8
  - firstSeen: "2027-01-01T09:34:19Z"
    longTermSupport: true
    upgrades:
    - v1.34.5
    - v1.34.6
    - v1.35.1
    - v1.35.2
    version: v1.34.4
  - firstSeen: "2027-01-01T09:34:19Z"
    longTermSupport: true
    upgrades:
    - v1.34.6
    - v1.35.1
    - v1.35.2
    version: v1.34.5
  - firstSeen: "2027-01-01T09:34:19Z"
    longTermSupport: true
    upgrades:
    - v1.35.1
    - v1.35.2
    version: v1.34.6
  - firstSeen: "2027-01-01T09:34:19Z"
    longTermSupport: true
    upgrades:
    - v1.35.2
    version: v1.35.1
  - firstSeen: "2027-01-01T09:34:19Z"
    longTermSupport: true
    upgrades: []
    version: v1.35.2
