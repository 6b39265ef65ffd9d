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
  resourceVersion: "4493"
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
  completionTime: "2027-01-01T09:35:29Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:29Z"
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
  - lastTransitionTime: "2027-01-01T09:35:29Z"
    message: Azure confirms every pool at v1.35.2, and the nodes are Ready
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: WorkersUpgraded
  observedGeneration: 1
  phase: Succeeded
  startTime: "2027-01-01T09:35:21Z"
---
apiVersion: sluice.dev/v1alpha1
kind: NodePoolMigration
metadata:
  annotations:
    sluice.dev/migration-record: '{"uid":"dc003dae-829e-4fa4-bccf-d4a8a0b9c2f7"}'
    sluice.dev/start-time: "2027-01-01T09:35:11Z"
    sluice.dev/state: Completed
  creationTimestamp: "2027-01-01T09:35:11Z"
  generateName: fleet-tools-user-
  generation: 2
  name: fleet-tools-user-xq82m
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: fleet-tools
    uid: 3ef40a6c-bdc0-49fe-a9df-35f104e037dd
  resourceVersion: "4663"
  uid: dc003dae-829e-4fa4-bccf-d4a8a0b9c2f7
spec:
  attempt: 1
  clusterName: fleet-tools
  drain:
    timeout: 30m
  poolName: user
  soak: 1s
  to:
    name: big
    variables:
    - name: vmSize
      value: Standard_D8s_v5
  topologyEdits: Automatic
status:
  attempt: 1
  attemptTime: "2027-01-01T09:35:11Z"
  completionTime: "2027-01-01T09:35:33Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:33Z"
    message: Pool "big" has replaced pool "user"
    observedGeneration: 2
    reason: Completed
    status: "True"
    type: Ready
  drain:
    completionTime: "2027-01-01T09:35:17Z"
    drainedNodes: 1
    nodes: 1
    oldPool: user
    startTime: "2027-01-01T09:35:17Z"
  observedGeneration: 2
  phase: Completed
  startTime: "2027-01-01T09:35:11Z"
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
  resourceVersion: "4499"
  uid: dd0cdf9f-bb7b-4b8d-890d-317db0bb9572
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
  resourceVersion: "4501"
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
    message: Gate "settle" of stage "prod" soaks v1.35.2 until Fri 2027-01-01 10:35
      UTC
    observedGeneration: 1
    reason: Soaking
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:11Z"
    message: Gate "settle" of stage "prod" soaks v1.35.2 until Fri 2027-01-01 10:35
      UTC
    observedGeneration: 1
    reason: Soaking
    status: "True"
    type: Reconciling
  currentStage: prod
  currentWave: v1.35.2
  facts:
    gateName: settle
    runName: fleet-up
    stageName: prod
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
    done: 2
    gates:
    - message: Gate "board" was approved by admin
      name: board
      openTime: "2027-01-01T09:35:21Z"
      phase: Open
      startTime: "2027-01-01T09:35:21Z"
    - message: Gate "settle" of stage "prod" soaks v1.35.2 until Fri 2027-01-01 10:35
        UTC
      name: settle
      openTime: "2027-01-01T10:35:30Z"
      phase: Waiting
      reason: Soaking
      soakingSince: "2027-01-01T09:35:30Z"
      startTime: "2027-01-01T09:35:29Z"
    members: azHH0vRffqI=
    name: prod
    phase: AfterGates
    selectorHash: bea4e27277
    startTime: "2027-01-01T09:35:21Z"
  startTime: "2027-01-01T09:35:11Z"
  waves:
  - v1.35.2
