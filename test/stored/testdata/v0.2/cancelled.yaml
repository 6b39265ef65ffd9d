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
  resourceVersion: "5225"
  uid: 90a3f324-5e86-44be-b7a2-9d94f8dff62a
status:
  clusterClass:
    current: aks
  region: fleet
  stageName: dev
  state: Idle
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
  resourceVersion: "5224"
  uid: ab1c823a-e2b8-4308-8821-34408d0c161a
status:
  clusterClass:
    current: aks
  region: fleet
  stageName: prod
  state: Idle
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
  resourceVersion: "5226"
  uid: dd0cdf9f-bb7b-4b8d-890d-317db0bb9572
status:
  clusterClass:
    current: aks
  region: fleet
  stageName: prod
  state: Idle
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
      board for v1.35.2","comment":"CHG-7","key":"decision/930f8dcd-91f4-46ed-9cbe-df4f58b463a7"},{"sequence":9,"time":"2027-01-01T09:35:56Z","user":"admin","action":"Cancel","comment":"waiting
      for the next patch"}]'
    sluice.dev/notified: '{}'
    sluice.dev/state: Cancelled
  creationTimestamp: "2027-01-01T09:35:11Z"
  generation: 2
  name: fleet-up
  resourceVersion: "5223"
  uid: 2f4fb2ed-bd93-492c-9189-39966c227c59
spec:
  attempt: 1
  cancel:
    reason: waiting for the next patch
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
  completionTime: "2027-01-01T09:35:56Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:11Z"
    message: 'The run was cancelled at stage "prod": waiting for the next patch'
    observedGeneration: 2
    reason: Cancelled
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:56Z"
    message: 'The run was cancelled at stage "prod": waiting for the next patch'
    observedGeneration: 2
    reason: Cancelled
    status: "True"
    type: Stalled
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
  - event: Cancelled
    message: 'The run was cancelled at stage "prod": waiting for the next patch'
    sequence: 6
    stageName: prod
    time: "2027-01-01T09:35:56Z"
    wave: v1.35.2
  observedAttempt: 1
  observedGeneration: 2
  phase: Cancelled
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
    - message: The run was cancelled before the gate had opened
      name: settle
      phase: Waiting
      reason: Cancelled
      soaked: 4s
      startTime: "2027-01-01T09:35:29Z"
    members: azHH0vRffqI=
    name: prod
    phase: AfterGates
    selectorHash: bea4e27277
    startTime: "2027-01-01T09:35:21Z"
  startTime: "2027-01-01T09:35:11Z"
  waves:
  - v1.35.2
