apiVersion: sluice.dev/v1alpha1
kind: AutoUpgradeProfile
metadata:
  creationTimestamp: "2027-01-01T06:41:10Z"
  generation: 1
  name: fleet
  resourceVersion: "3851"
  uid: a3adee0b-fdcf-45d3-8d8c-f90b7daa5496
spec:
  channel: Patch
  minimumAge: 3d
  nodeImageSelection: Latest
  priority: 0
  strategyName: fleet
  suspend: true
status:
  conditions:
  - lastTransitionTime: "2027-01-01T06:41:10Z"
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
  creationTimestamp: "2027-01-01T06:41:11Z"
  generation: 1
  labels:
    sluice.dev/run: fleet-up
    sluice.dev/strategy: fleet
  name: fleet-dev-v1-35-2-09b560
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: fleet-dev
    uid: 856bc4a3-ed8d-4201-8a74-adf770aca283
  resourceVersion: "4032"
  uid: 82d8f138-e0b9-4e76-9e23-18dc36137f3e
spec:
  attempt: 1
  clusterName: fleet-dev
  fromVersion: v1.34.6
  params:
  - name: ticket
    value: CHG-7
  runRef:
    name: fleet-up
    uid: d7fb72c0-2d32-4a2d-aae5-017ce5edf122
  sequence: 1
  stageName: dev
  startBefore: "2027-01-01T06:46:11Z"
  upgrade:
    kubernetesVersion: v1.35.2
    type: Full
status:
  completionTime: "2027-01-01T06:41:17Z"
  conditions:
  - lastTransitionTime: "2027-01-01T06:41:17Z"
    message: The cluster is at v1.35.2
    observedGeneration: 1
    reason: Succeeded
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-01T06:41:14Z"
    message: Azure confirms the control plane at v1.35.2
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ControlPlaneUpgraded
  - lastTransitionTime: "2027-01-01T06:41:17Z"
    message: Azure confirms every pool at v1.35.2, and the nodes are Ready
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: WorkersUpgraded
  observedGeneration: 1
  phase: Succeeded
  startTime: "2027-01-01T06:41:12Z"
---
apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  creationTimestamp: "2027-01-01T06:41:21Z"
  generation: 1
  labels:
    sluice.dev/run: fleet-up
    sluice.dev/strategy: fleet
  name: fleet-prod-1-v1-35-2-f5cef9
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: fleet-prod-1
    uid: 96b694ec-ff05-4491-9579-c47bff1fc84d
  resourceVersion: "4391"
  uid: 51922695-fecc-4e8f-9726-fbbeab405860
spec:
  attempt: 1
  clusterName: fleet-prod-1
  fromVersion: v1.34.6
  params:
  - name: ticket
    value: CHG-7
  runRef:
    name: fleet-up
    uid: d7fb72c0-2d32-4a2d-aae5-017ce5edf122
  sequence: 1
  stageName: prod
  startBefore: "2027-01-01T06:46:21Z"
  upgrade:
    kubernetesVersion: v1.35.2
    type: Full
status:
  completionTime: "2027-01-01T06:41:31Z"
  conditions:
  - lastTransitionTime: "2027-01-01T06:41:31Z"
    message: The cluster is at v1.35.2
    observedGeneration: 1
    reason: Succeeded
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-01T06:41:24Z"
    message: Azure confirms the control plane at v1.35.2
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ControlPlaneUpgraded
  - lastTransitionTime: "2027-01-01T06:41:31Z"
    message: Azure confirms every pool at v1.35.2, and the nodes are Ready
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: WorkersUpgraded
  observedGeneration: 1
  phase: Succeeded
  startTime: "2027-01-01T06:41:22Z"
---
apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  creationTimestamp: "2027-01-01T06:41:21Z"
  generation: 1
  labels:
    sluice.dev/run: fleet-up
    sluice.dev/strategy: fleet
  name: fleet-prod-2-v1-35-2-741daa
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: fleet-prod-2
    uid: f312641a-bb6c-44bc-8877-e00d13e78340
  resourceVersion: "4195"
  uid: 562ed5ec-3bf3-4b31-ad95-dedd16646dd9
spec:
  attempt: 1
  clusterName: fleet-prod-2
  fromVersion: v1.34.6
  params:
  - name: ticket
    value: CHG-7
  runRef:
    name: fleet-up
    uid: d7fb72c0-2d32-4a2d-aae5-017ce5edf122
  sequence: 1
  stageName: prod
  startBefore: "2027-01-01T06:46:21Z"
  upgrade:
    kubernetesVersion: v1.35.2
    type: Full
status:
  conditions:
  - lastTransitionTime: "2027-01-01T06:41:21Z"
    message: Azure is upgrading the pools to v1.35.2
    observedGeneration: 1
    reason: UpgradingPools
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T06:41:21Z"
    message: Azure is upgrading the pools to v1.35.2
    observedGeneration: 1
    reason: UpgradingPools
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-01T06:41:24Z"
    message: Azure confirms the control plane at v1.35.2
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ControlPlaneUpgraded
  observedGeneration: 1
  phase: Updating
  startTime: "2027-01-01T06:41:22Z"
---
apiVersion: sluice.dev/v1alpha1
kind: NodePoolMigration
metadata:
  annotations:
    sluice.dev/migration-record: '{"uid":"5d2be5d9-0809-474a-81c5-981221445705"}'
    sluice.dev/start-time: "2027-01-01T06:41:12Z"
    sluice.dev/state: Started
  creationTimestamp: "2027-01-01T06:41:11Z"
  finalizers:
  - sluice.dev/node-pool-migration
  generateName: fleet-tools-user-
  generation: 1
  name: fleet-tools-user-ncgzt
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: fleet-tools
    uid: dfb8547a-8444-411f-8f2b-b83c3739825c
  resourceVersion: "4101"
  uid: 5d2be5d9-0809-474a-81c5-981221445705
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
  attemptTime: "2027-01-01T06:41:11Z"
  conditions:
  - lastTransitionTime: "2027-01-01T06:41:11Z"
    message: Pool "user" is empty, and is kept until 2027-01-01T07:41:20Z. To go back
      to it, delete the migration
    observedGeneration: 1
    reason: Soaking
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T06:41:11Z"
    message: Pool "user" is empty, and is kept until 2027-01-01T07:41:20Z. To go back
      to it, delete the migration
    observedGeneration: 1
    reason: Soaking
    status: "True"
    type: Reconciling
  drain:
    completionTime: "2027-01-01T06:41:20Z"
    drainedNodes: 1
    nodes: 1
    oldPool: user
    startTime: "2027-01-01T06:41:19Z"
  observedGeneration: 1
  phase: Drained
  startTime: "2027-01-01T06:41:12Z"
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateApproval
metadata:
  creationTimestamp: "2027-01-01T06:41:20Z"
  generateName: fleet-up-
  generation: 1
  labels:
    sluice.dev/run: fleet-up
  name: fleet-up-5blcc
  resourceVersion: "4104"
  uid: 01387d7d-54fb-4b28-8990-f19c734032b8
spec:
  approver:
    username: admin
  attempt: 1
  comment: CHG-7
  decision: Approve
  gateName: board
  runRef:
    name: fleet-up
    uid: d7fb72c0-2d32-4a2d-aae5-017ce5edf122
  waves:
  - v1.35.2
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateMember
metadata:
  creationTimestamp: "2027-01-01T06:41:10Z"
  generation: 1
  labels:
    sluice.dev/strategy: fleet
  name: fleet-dev
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: fleet-dev
    uid: 856bc4a3-ed8d-4201-8a74-adf770aca283
  resourceVersion: "4035"
  uid: 6230099e-6731-4b81-8ebe-99680108dc72
status:
  clusterClass:
    current: aks
  region: fleet
  runs:
  - name: fleet-up
    state: Done
    uid: d7fb72c0-2d32-4a2d-aae5-017ce5edf122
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
  creationTimestamp: "2027-01-01T06:41:10Z"
  generation: 1
  labels:
    sluice.dev/strategy: fleet
  name: fleet-prod-1
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: fleet-prod-1
    uid: 96b694ec-ff05-4491-9579-c47bff1fc84d
  resourceVersion: "4395"
  uid: 82345487-f13a-4623-adb4-bb45293d5055
status:
  clusterClass:
    current: aks
  region: fleet
  runs:
  - name: fleet-up
    state: Done
    uid: d7fb72c0-2d32-4a2d-aae5-017ce5edf122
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
  creationTimestamp: "2027-01-01T06:41:10Z"
  generation: 1
  labels:
    sluice.dev/strategy: fleet
  name: fleet-prod-2
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: fleet-prod-2
    uid: f312641a-bb6c-44bc-8877-e00d13e78340
  resourceVersion: "4134"
  uid: b1e325bb-e75d-406d-b6b6-ee1270c9d0a6
status:
  cause:
    message: The cluster is taking its step
    reason: Updating
    since: "2027-01-01T06:41:21Z"
  clusterClass:
    current: aks
  permitName: fleet-prod-2-v1-35-2-741daa
  region: fleet
  runs:
  - cause:
      message: The cluster is taking its step
      reason: Updating
      since: "2027-01-01T06:41:21Z"
    name: fleet-up
    nextVersion: v1.35.2
    state: Updating
    uid: d7fb72c0-2d32-4a2d-aae5-017ce5edf122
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
    sluice.dev/audit: '[{"sequence":1,"time":"2027-01-01T06:41:11Z","user":"admin","action":"Create"},{"sequence":2,"time":"2027-01-01T06:41:11Z","user":"admin","action":"SetParam","subject":"param
      ticket","comment":"CHG-7"},{"sequence":3,"time":"2027-01-01T06:41:11Z","user":"","action":"Rule","subject":"settings","comment":"{\"versionSource\":\"UpdateRun\",\"clusterSelector\":{\"matchLabels\":{\"fleet\":\"fleet\"}},\"enforcement\":\"Enforce\",\"clusterTimeout\":\"6h\"}","key":"rule/a954745893"},{"sequence":4,"time":"2027-01-01T06:41:11Z","user":"","action":"Rule","subject":"gates
      of stage dev","comment":"{\"name\":\"dev\",\"afterGates\":[{\"name\":\"bake\",\"soak\":\"2s\"}]}","key":"rule/686b5e906b"},{"sequence":5,"time":"2027-01-01T06:41:11Z","user":"","action":"Rule","subject":"gates
      of stage prod","comment":"{\"name\":\"prod\",\"beforeGates\":[{\"name\":\"board\",\"approval\":{}}],\"afterGates\":[{\"name\":\"settle\",\"soak\":\"1h\"}]}","key":"rule/94dfa30697"},{"sequence":6,"time":"2027-01-01T06:41:11Z","user":"","action":"Rule","subject":"selectors
      and limits of stage dev","comment":"{\"name\":\"dev\"}","key":"rule/121b72f437"},{"sequence":7,"time":"2027-01-01T06:41:11Z","user":"","action":"Rule","subject":"selectors
      and limits of stage prod","comment":"{\"name\":\"prod\",\"maxConcurrency\":2}","key":"rule/2356e9bbe8"},{"sequence":8,"time":"2027-01-01T06:41:20Z","user":"admin","action":"Approve","subject":"gate
      board for v1.35.2","comment":"CHG-7","key":"decision/01387d7d-54fb-4b28-8990-f19c734032b8"}]'
    sluice.dev/notified: '{}'
    sluice.dev/state: Started
  creationTimestamp: "2027-01-01T06:41:11Z"
  generation: 1
  name: fleet-up
  resourceVersion: "4393"
  uid: d7fb72c0-2d32-4a2d-aae5-017ce5edf122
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
  - lastTransitionTime: "2027-01-01T06:41:11Z"
    message: 'Stage "prod" is taking v1.35.2: 1 of 2 done, 1 updating'
    observedGeneration: 1
    reason: Updating
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T06:41:11Z"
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
    time: "2027-01-01T06:41:11Z"
    wave: v1.35.2
  - event: GateOpened
    message: Gate "bake" has soaked for 2s
    sequence: 2
    stageName: dev
    time: "2027-01-01T06:41:20Z"
    wave: v1.35.2
  - event: StageCompleted
    message: Stage "dev" has proven v1.35.2
    sequence: 3
    stageName: dev
    time: "2027-01-01T06:41:20Z"
    wave: v1.35.2
  - event: ApprovalNeeded
    message: 'Gate "board" of stage "prod" needs approval for v1.35.2. To give it:
      kubectl sluice approve fleet-up board'
    sequence: 4
    stageName: prod
    time: "2027-01-01T06:41:20Z"
    wave: v1.35.2
  - event: GateOpened
    message: Gate "board" was approved by admin
    sequence: 5
    stageName: prod
    time: "2027-01-01T06:41:21Z"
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
    completionTime: "2027-01-01T06:41:20Z"
    done: 1
    gates:
    - message: Gate "bake" has soaked for 2s
      name: bake
      openTime: "2027-01-01T06:41:20Z"
      phase: Open
      startTime: "2027-01-01T06:41:17Z"
    members: icUgWA==
    name: dev
    phase: Completed
    selectorHash: bea4e27277
    startTime: "2027-01-01T06:41:11Z"
  - clusters: 2
    done: 1
    gates:
    - message: Gate "board" was approved by admin
      name: board
      openTime: "2027-01-01T06:41:21Z"
      phase: Open
      startTime: "2027-01-01T06:41:20Z"
    name: prod
    phase: Updating
    selectorHash: bea4e27277
    startTime: "2027-01-01T06:41:20Z"
    updating: 1
  startTime: "2027-01-01T06:41:11Z"
  waves:
  - v1.35.2
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateStrategy
metadata:
  annotations:
    sluice.dev/author: '{"user":"admin","time":"2027-01-01T06:41:10Z"}'
  creationTimestamp: "2027-01-01T06:41:10Z"
  generation: 1
  name: fleet
  resourceVersion: "4078"
  uid: 5b02ec1a-997e-4464-89a9-aae4ad383986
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
  - lastTransitionTime: "2027-01-01T06:41:10Z"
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
    members: icUgWA==
    runRef:
      name: fleet-up
      uid: d7fb72c0-2d32-4a2d-aae5-017ce5edf122
    selectorHash: bea4e27277
    stageName: dev
    time: "2027-01-01T06:41:20Z"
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
  creationTimestamp: "2027-01-01T06:40:02Z"
  generation: 1
  name: fleet
  resourceVersion: "761"
  uid: 93395ac1-67bc-4108-9000-630d880a0348
status:
  conditions:
  - lastTransitionTime: "2027-01-01T06:40:02Z"
    message: The versions are those that Azure offers in fleet
    observedGeneration: 1
    reason: ReadFromAzure
    status: "True"
    type: Ready
  newest: v1.35.2
  observedGeneration: 1
  versions:
  - firstSeen: "2027-01-01T06:40:02Z"
    longTermSupport: true
    longTermSupportOnly: true
    upgrades:
    - v1.31.13
    - v1.32.9
    - v1.32.11
    version: v1.31.11
  - firstSeen: "2027-01-01T06:40:02Z"
    longTermSupport: true
    longTermSupportOnly: true
    upgrades:
    - v1.32.9
    - v1.32.11
    version: v1.31.13
  - firstSeen: "2027-01-01T06:40:02Z"
    longTermSupport: true
    upgrades:
    - v1.32.11
    - v1.33.6
    - v1.33.7
    - v1.33.8
    version: v1.32.9
  - firstSeen: "2027-01-01T06:40:02Z"
    longTermSupport: true
    upgrades:
    - v1.33.6
    - v1.33.7
    - v1.33.8
    version: v1.32.11
  - firstSeen: "2027-01-01T06:40:02Z"
    longTermSupport: true
    upgrades:
    - v1.33.7
    - v1.33.8
    - v1.34.4
    - v1.34.5
    - v1.34.6
    version: v1.33.6
  - firstSeen: "2027-01-01T06:40:02Z"
    longTermSupport: true
    upgrades:
    - v1.33.8
    - v1.34.4
    - v1.34.5
    - v1.34.6
    version: v1.33.7
  - firstSeen: "2027-01-01T06:40:02Z"
    longTermSupport: true
    upgrades:
    - v1.34.4
    - v1.34.5
    - v1.34.6
    version: v1.33.8
  - firstSeen: "2027-01-01T06:40:02Z"
    longTermSupport: true
    upgrades:
    - v1.34.5
    - v1.34.6
    - v1.35.1
    - v1.35.2
    version: v1.34.4
  - firstSeen: "2027-01-01T06:40:02Z"
    longTermSupport: true
    upgrades:
    - v1.34.6
    - v1.35.1
    - v1.35.2
    version: v1.34.5
  - firstSeen: "2027-01-01T06:40:02Z"
    longTermSupport: true
    upgrades:
    - v1.35.1
    - v1.35.2
    version: v1.34.6
  - firstSeen: "2027-01-01T06:40:02Z"
    longTermSupport: true
    upgrades:
    - v1.35.2
    version: v1.35.1
  - firstSeen: "2027-01-01T06:40:02Z"
    longTermSupport: true
    upgrades: []
    version: v1.35.2
