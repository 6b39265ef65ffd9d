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
  resourceVersion: "4462"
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
  completionTime: "2027-01-01T06:41:34Z"
  conditions:
  - lastTransitionTime: "2027-01-01T06:41:34Z"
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
  - lastTransitionTime: "2027-01-01T06:41:34Z"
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
kind: NodePoolMigration
metadata:
  annotations:
    sluice.dev/migration-record: '{"uid":"5d2be5d9-0809-474a-81c5-981221445705"}'
    sluice.dev/start-time: "2027-01-01T06:41:12Z"
    sluice.dev/state: Completed
  creationTimestamp: "2027-01-01T06:41:11Z"
  generateName: fleet-tools-user-
  generation: 2
  name: fleet-tools-user-ncgzt
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: fleet-tools
    uid: dfb8547a-8444-411f-8f2b-b83c3739825c
  resourceVersion: "4593"
  uid: 5d2be5d9-0809-474a-81c5-981221445705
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
  attemptTime: "2027-01-01T06:41:11Z"
  completionTime: "2027-01-01T06:41:40Z"
  conditions:
  - lastTransitionTime: "2027-01-01T06:41:40Z"
    message: Pool "big" has replaced pool "user"
    observedGeneration: 2
    reason: Completed
    status: "True"
    type: Ready
  drain:
    completionTime: "2027-01-01T06:41:20Z"
    drainedNodes: 1
    nodes: 1
    oldPool: user
    startTime: "2027-01-01T06:41:19Z"
  observedGeneration: 2
  phase: Completed
  startTime: "2027-01-01T06:41:12Z"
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
  resourceVersion: "4469"
  uid: b1e325bb-e75d-406d-b6b6-ee1270c9d0a6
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
  resourceVersion: "4470"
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
    message: Gate "settle" of stage "prod" soaks v1.35.2 until Fri 2027-01-01 07:41
      UTC
    observedGeneration: 1
    reason: Soaking
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T06:41:11Z"
    message: Gate "settle" of stage "prod" soaks v1.35.2 until Fri 2027-01-01 07:41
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
    done: 2
    gates:
    - message: Gate "board" was approved by admin
      name: board
      openTime: "2027-01-01T06:41:21Z"
      phase: Open
      startTime: "2027-01-01T06:41:20Z"
    - message: Gate "settle" of stage "prod" soaks v1.35.2 until Fri 2027-01-01 07:41
        UTC
      name: settle
      openTime: "2027-01-01T07:41:35Z"
      phase: Waiting
      reason: Soaking
      soakingSince: "2027-01-01T06:41:35Z"
      startTime: "2027-01-01T06:41:34Z"
    members: SZBHYL5+ZjQ=
    name: prod
    phase: AfterGates
    selectorHash: bea4e27277
    startTime: "2027-01-01T06:41:20Z"
  startTime: "2027-01-01T06:41:11Z"
  waves:
  - v1.35.2
