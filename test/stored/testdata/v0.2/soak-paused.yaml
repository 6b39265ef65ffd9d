apiVersion: sluice.dev/v1alpha1
kind: NodePoolMigration
metadata:
  annotations:
    sluice.dev/migration-record: '{"uid":"97537cb1-dcb6-468c-b2f1-05d517932abe","failedAttempt":1,"failureReason":"AzureError"}'
    sluice.dev/start-time: "2027-01-01T09:35:35Z"
    sluice.dev/state: Started
  creationTimestamp: "2027-01-01T09:35:34Z"
  finalizers:
  - sluice.dev/node-pool-migration
  generateName: fleet-tools-big-
  generation: 1
  name: fleet-tools-big-tm8vf
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: fleet-tools
    uid: 3ef40a6c-bdc0-49fe-a9df-35f104e037dd
  resourceVersion: "4932"
  uid: 97537cb1-dcb6-468c-b2f1-05d517932abe
spec:
  attempt: 1
  clusterName: fleet-tools
  drain:
    deleteEmptyDirData: true
    timeout: 5m
  poolName: big
  soak: 10m
  to:
    name: bigger
    variables:
    - name: vmSize
      value: Standard_D16s_v5
  topologyEdits: Automatic
status:
  attempt: 1
  attemptTime: "2027-01-01T09:35:34Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:34Z"
    message: 'Pool "bigger" failed in Azure (ErrCode_InsufficientVCPUQuota): Insufficient
      vCPU quota in fleet: no Standard_D16s_v5 is left under standardDSv5Family. Cure
      that, and ASO sends it again. No pool was removed. To go on: kubectl sluice
      migrate-pool default/fleet-tools big --retry. To give up and uncordon the nodes,
      delete the migration'
    observedGeneration: 1
    reason: AzureError
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:41Z"
    message: 'Pool "bigger" failed in Azure (ErrCode_InsufficientVCPUQuota): Insufficient
      vCPU quota in fleet: no Standard_D16s_v5 is left under standardDSv5Family. Cure
      that, and ASO sends it again. No pool was removed. To go on: kubectl sluice
      migrate-pool default/fleet-tools big --retry. To give up and uncordon the nodes,
      delete the migration'
    observedGeneration: 1
    reason: AzureError
    status: "True"
    type: Stalled
  observedGeneration: 1
  phase: Failed
  remedies:
  - action: MigratePool
    command: kubectl sluice migrate-pool default/fleet-tools big --retry
  startTime: "2027-01-01T09:35:35Z"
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
  resourceVersion: "5216"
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
    message: 'The soak of gate "settle" does not count for now: default/fleet-prod-1:
      The nodes could not be read: the cluster''s API server could not be reached:
      EOF'
    observedGeneration: 1
    reason: SoakPaused
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:11Z"
    message: 'The soak of gate "settle" does not count for now: default/fleet-prod-1:
      The nodes could not be read: the cluster''s API server could not be reached:
      EOF'
    observedGeneration: 1
    reason: SoakPaused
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
    - message: 'The soak of gate "settle" does not count for now: default/fleet-prod-1:
        The nodes could not be read: the cluster''s API server could not be reached:
        EOF'
      name: settle
      phase: Waiting
      reason: SoakPaused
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
