apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  creationTimestamp: "2027-01-01T09:35:37Z"
  generation: 1
  labels:
    sluice.dev/run: shop-patch
    sluice.dev/strategy: shop
  name: shop-prod-2-v1-34-6-1f5a31
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: shop-prod-2
    uid: b482f137-0fad-457f-b0c5-b1bacb44625d
  resourceVersion: "4984"
  uid: c6a7d400-b2be-4490-8fd8-4ca40725064e
spec:
  attempt: 3
  checks:
  - at: BeforeCluster
    name: has-a-namespace
    value: 1 object
  clusterName: shop-prod-2
  fromVersion: v1.34.5
  groupName: prod
  params:
  - name: ticket
    value: CHG-1042
  runRef:
    name: shop-patch
    uid: 940cb6fb-b608-4900-8cc0-062ae55389ca
  sequence: 1
  stageName: live
  startBefore: "2027-01-01T09:40:37Z"
  upgrade:
    kubernetesVersion: v1.34.6
    type: Patch
status:
  checks:
  - at: AfterControlPlane
    name: has-a-namespace
    value: 1 object
  - at: AfterCluster
    name: has-a-namespace
    value: 1 object
  completionTime: "2027-01-01T09:35:43Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:43Z"
    message: The cluster is at v1.34.6
    observedGeneration: 1
    reason: Succeeded
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:39Z"
    message: Azure confirms the control plane at v1.34.6
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ControlPlaneUpgraded
  - lastTransitionTime: "2027-01-01T09:35:43Z"
    message: Azure confirms every pool at v1.34.6, and the nodes are Ready
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: WorkersUpgraded
  observedGeneration: 1
  phase: Succeeded
  startTime: "2027-01-01T09:35:38Z"
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateApproval
metadata:
  creationTimestamp: "2027-01-01T09:35:37Z"
  generateName: shop-patch-
  generation: 1
  labels:
    sluice.dev/run: shop-patch
  name: shop-patch-n6qmh
  resourceVersion: "4802"
  uid: 06eb12b3-2bb1-475f-a76d-801158e09d89
spec:
  approver:
    username: admin
  attempt: 3
  decision: Approve
  gateName: board
  runRef:
    name: shop-patch
    uid: 940cb6fb-b608-4900-8cc0-062ae55389ca
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateMember
metadata:
  creationTimestamp: "2027-01-01T09:35:12Z"
  generation: 1
  labels:
    sluice.dev/strategy: shop
  name: shop-prod-2
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: shop-prod-2
    uid: b482f137-0fad-457f-b0c5-b1bacb44625d
  resourceVersion: "4988"
  uid: 94853885-b7ff-41c1-ac23-42dd39a8b75e
status:
  clusterClass:
    current: aks
  groupName: prod
  region: shop
  runs:
  - name: shop-patch
    state: Done
    uid: 940cb6fb-b608-4900-8cc0-062ae55389ca
    wave: v1.34.6
  stageName: live
  state: Done
  strategies:
  - shop
  support:
    minorsBehind: 1
    newest: v1.35.2
    patchSupported: true
    path:
    - v1.35.2
    status: Supported
  traitsHash: 5520dd8463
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
    sluice.dev/audit: '[{"sequence":1,"time":"2027-01-01T09:35:13Z","user":"admin","action":"Create"},{"sequence":2,"time":"2027-01-01T09:35:13Z","user":"admin","action":"SetParam","subject":"param
      ticket","comment":"CHG-1042"},{"sequence":3,"time":"2027-01-01T09:35:13Z","user":"","action":"Rule","subject":"settings","comment":"{\"versionSource\":\"UpdateRun\",\"clusterSelector\":{\"matchLabels\":{\"fleet\":\"shop\"}},\"enforcement\":\"Enforce\",\"clusterTimeout\":\"6h\",\"maxDeferral\":\"2w\"}","key":"rule/0e43f326a8"},{"sequence":4,"time":"2027-01-01T09:35:13Z","user":"","action":"Rule","subject":"check
      has-a-namespace","comment":"{\"name\":\"has-a-namespace\",\"at\":[\"BeforeCluster\",\"AfterControlPlane\",\"AfterCluster\",\"DuringSoak\"],\"interval\":\"1s\",\"resource\":{\"apiVersion\":\"v1\",\"kind\":\"Namespace\",\"name\":\"default\",\"pass\":\"object.status.phase
      == \\\"Active\\\"\"}}","key":"rule/068280a331"},{"sequence":5,"time":"2027-01-01T09:35:13Z","user":"","action":"Rule","subject":"gates
      of stage dev","comment":"{\"name\":\"dev\",\"beforeGates\":[{\"name\":\"ticket\",\"check\":{\"interval\":\"1s\",\"http\":{\"url\":\"http://127.0.0.1:32957/$(params.ticket)\",\"method\":\"POST\",\"headers\":[{\"name\":\"Accept\",\"value\":\"[hidden
      b234]\"}],\"body\":\"[hidden 85af]\",\"pending\":\"body.state == \\\"pending\\\"\",\"pass\":\"body.state
      == \\\"approved\\\"\"}}}],\"afterGates\":[{\"name\":\"bake\",\"soak\":\"2s\"}]}","key":"rule/66ad8c003d"},{"sequence":6,"time":"2027-01-01T09:35:13Z","user":"","action":"Rule","subject":"gates
      of stage live","comment":"{\"name\":\"live\",\"beforeGates\":[{\"name\":\"board\",\"approval\":{\"expiresAfter\":\"1w\"}}],\"groups\":[{\"name\":\"prod\",\"afterGates\":[{\"name\":\"rest\",\"soak\":\"2s\"}]}]}","key":"rule/698f186da2"},{"sequence":7,"time":"2027-01-01T09:35:13Z","user":"","action":"Rule","subject":"selectors
      and limits of stage dev","comment":"{\"name\":\"dev\"}","key":"rule/121b72f437"},{"sequence":8,"time":"2027-01-01T09:35:13Z","user":"","action":"Rule","subject":"selectors
      and limits of stage live","comment":"{\"name\":\"live\",\"clusterSelector\":{\"matchLabels\":{\"sluice.dev/group\":\"prod\"}},\"groups\":[{\"name\":\"prod\"}]}","key":"rule/f1a55c7014"},{"sequence":9,"time":"2027-01-01T09:35:13Z","user":"admin","action":"Defer","subject":"cluster
      default/shop-prod-1 until 2027-01-04T09:35:12Z","comment":"launch week","key":"override/default/shop-prod-1/shop-prod-1-dfpjz/05f07669bf"},{"sequence":10,"time":"2027-01-01T09:35:19Z","user":"admin","action":"Abort","subject":"cluster
      default/shop-dev on its way to v1.34.6","comment":"the drain hangs","key":"permit/default/shop-dev-abort-87112c"},{"sequence":11,"time":"2027-01-01T09:35:24Z","user":"admin","action":"Retry","subject":"attempt
      2"},{"sequence":12,"time":"2027-01-01T09:35:32Z","user":"admin","action":"Reject","subject":"gate
      board","comment":"wait for the ingress fix","key":"decision/238054bc-92de-4075-ac88-93ac8c58a41c"},{"sequence":13,"time":"2027-01-01T09:35:33Z","user":"admin","action":"Force","subject":"cluster
      default/shop-prod-2 until 2027-01-01T11:35:33Z","comment":"the budget''s owner
      agrees","key":"force/default/shop-prod-2-force-jj797/2027-01-01T11:35:33Z"},{"sequence":14,"time":"2027-01-01T09:35:36Z","user":"admin","action":"Retry","subject":"attempt
      3"},{"sequence":15,"time":"2027-01-01T09:35:36Z","user":"admin","action":"Skip","subject":"gate
      rest","comment":"urgent security patch"},{"sequence":16,"time":"2027-01-01T09:35:37Z","user":"admin","action":"Approve","subject":"gate
      board","key":"decision/06eb12b3-2bb1-475f-a76d-801158e09d89"}]'
    sluice.dev/notified: '{"chat":{"sequence":14,"time":1798796143,"action":16}}'
    sluice.dev/state: Started
  creationTimestamp: "2027-01-01T09:35:13Z"
  generation: 4
  name: shop-patch
  resourceVersion: "4994"
  uid: 940cb6fb-b608-4900-8cc0-062ae55389ca
spec:
  attempt: 3
  params:
  - name: ticket
    value: CHG-1042
  priority: 10
  skip:
  - gateName: rest
    reason: urgent security patch
  strategyName: shop
  upgrade:
    kubernetesVersion: v1.34.6
    nodeImageSelection: Latest
    type: Patch
status:
  changeTypes:
  - Patch
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:13Z"
    message: 'All is done but for 1 cluster whose date has not come. default/shop-prod-1:
      admin has deferred the cluster until Mon 2027-01-04 09:35 UTC: launch week.
      To end that: kubectl sluice defer default/shop-prod-1 --undo'
    observedGeneration: 4
    reason: Deferred
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:36Z"
    message: 'All is done but for 1 cluster whose date has not come. default/shop-prod-1:
      admin has deferred the cluster until Mon 2027-01-04 09:35 UTC: launch week.
      To end that: kubectl sluice defer default/shop-prod-1 --undo'
    observedGeneration: 4
    reason: Deferred
    status: "True"
    type: Reconciling
  currentWave: v1.34.6
  facts:
    clusterRef:
      name: shop-prod-1
      namespace: default
  failedSteps: 1
  history:
  - event: Started
    message: 'Run "shop-patch" has started: v1.34.6 across 3 clusters'
    sequence: 1
    time: "2027-01-01T09:35:13Z"
    wave: v1.34.6
  - event: GateOpened
    message: The check of gate "ticket" has passed (status 200)
    sequence: 2
    stageName: dev
    time: "2027-01-01T09:35:13Z"
    wave: v1.34.6
  - event: ClusterFailed
    message: 'default/shop-dev: admin aborted the step: the drain hangs. When the
      upgrade may go on: kubectl sluice retry shop-patch'
    sequence: 3
    stageName: dev
    time: "2027-01-01T09:35:19Z"
    wave: v1.34.6
  - event: Halted
    message: 'default/shop-dev: admin aborted the step: the drain hangs. When the
      upgrade may go on: kubectl sluice retry shop-patch'
    sequence: 4
    stageName: dev
    time: "2027-01-01T09:35:19Z"
    wave: v1.34.6
  - event: Retried
    message: Attempt 2 has begun
    sequence: 5
    time: "2027-01-01T09:35:24Z"
    wave: v1.34.6
  - event: GateOpened
    message: 'Gate "bake" has soaked for 2s. Last check "has-a-namespace" on default/shop-dev:
      1 object'
    sequence: 6
    stageName: dev
    time: "2027-01-01T09:35:32Z"
    wave: v1.34.6
  - event: StageCompleted
    message: Stage "dev" has proven v1.34.6
    sequence: 7
    stageName: dev
    time: "2027-01-01T09:35:32Z"
    wave: v1.34.6
  - event: ApprovalNeeded
    message: 'Gate "board" of stage "live" needs approval for v1.34.6. To give it:
      kubectl sluice approve shop-patch board'
    sequence: 8
    stageName: live
    time: "2027-01-01T09:35:32Z"
    wave: v1.34.6
  - event: Halted
    message: 'admin rejected gate "board" ("wait for the ingress fix"). To ask again:
      kubectl sluice retry shop-patch'
    sequence: 9
    stageName: live
    time: "2027-01-01T09:35:32Z"
    wave: v1.34.6
  - event: Retried
    message: Attempt 3 has begun
    sequence: 10
    time: "2027-01-01T09:35:36Z"
    wave: v1.34.6
  - event: ApprovalNeeded
    message: 'Gate "board" of stage "live" needs approval for v1.34.6. To give it:
      kubectl sluice approve shop-patch board'
    sequence: 11
    stageName: live
    time: "2027-01-01T09:35:36Z"
    wave: v1.34.6
  - event: GateOpened
    message: Gate "board" was approved by admin
    sequence: 12
    stageName: live
    time: "2027-01-01T09:35:37Z"
    wave: v1.34.6
  - event: GateOpened
    message: 'Gate "rest" was skipped: urgent security patch'
    sequence: 13
    stageName: live
    time: "2027-01-01T09:35:43Z"
    wave: v1.34.6
  - event: StageCompleted
    message: Stage "live" has proven v1.34.6
    sequence: 14
    stageName: live
    time: "2027-01-01T09:35:43Z"
    wave: v1.34.6
  observedAttempt: 3
  observedGeneration: 4
  phase: Running
  plan:
  - afterGates:
    - name: bake
      soak: 2s
    beforeGates:
    - check:
        http:
          body: '{"version": "$(version)"}'
          headers:
          - name: Accept
            value: application/json
          method: POST
          pass: body.state == "approved"
          pending: body.state == "pending"
          url: http://127.0.0.1:32957/$(params.ticket)
        interval: 1s
      name: ticket
    name: dev
  - beforeGates:
    - approval:
        expiresAfter: 1w
      name: board
    groups:
    - afterGates:
      - name: rest
        soak: 2s
      name: prod
    name: live
  rejections:
  - attempt: 2
    gateName: board
    runRef:
      name: shop-patch
      uid: 940cb6fb-b608-4900-8cc0-062ae55389ca
    time: "2027-01-01T09:35:32Z"
    wave: v1.34.6
  remedies:
  - action: Defer
    command: kubectl sluice defer default/shop-prod-1 --undo
  retryTime: "2027-01-01T09:35:36Z"
  stages:
  - clusters: 1
    completionTime: "2027-01-01T09:35:32Z"
    done: 1
    gates:
    - message: The check of gate "ticket" has passed (status 200)
      name: ticket
      openTime: "2027-01-01T09:35:13Z"
      paramHashes: ticket=796bd9f07b
      phase: Open
      startTime: "2027-01-01T09:35:13Z"
    - message: 'Gate "bake" has soaked for 2s. Last check "has-a-namespace" on default/shop-dev:
        1 object'
      name: bake
      openTime: "2027-01-01T09:35:32Z"
      phase: Open
      startTime: "2027-01-01T09:35:29Z"
    members: wsfX3w==
    name: dev
    phase: Completed
    selectorHash: 133221e6a7
    startTime: "2027-01-01T09:35:13Z"
  - clusters: 2
    completionTime: "2027-01-01T09:35:43Z"
    done: 1
    gates:
    - message: Gate "board" was approved by admin
      name: board
      openTime: "2027-01-01T09:35:37Z"
      phase: Open
      startTime: "2027-01-01T09:35:36Z"
    - message: 'Gate "rest" was skipped: urgent security patch'
      name: rest
      openTime: "2027-01-01T09:35:43Z"
      phase: Skipped
      startTime: "2027-01-01T09:35:43Z"
    lateMembers: kDLJbQ==
    members: jyhH0A==
    name: live
    phase: Completed
    selectorHash: 1e961c41d8
    startTime: "2027-01-01T09:35:32Z"
    waiting: 1
  startTime: "2027-01-01T09:35:13Z"
  waiting:
  - clusters:
    - message: 'admin has deferred the cluster until Mon 2027-01-04 09:35 UTC: launch
        week. To end that: kubectl sluice defer default/shop-prod-1 --undo'
      name: shop-prod-1
      namespace: default
    count: 1
    reason: Deferred
  waves:
  - v1.34.6
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateStrategy
metadata:
  annotations:
    sluice.dev/author: '{"user":"admin","time":"2027-01-01T09:35:11Z"}'
  creationTimestamp: "2027-01-01T09:35:11Z"
  generation: 1
  name: shop
  resourceVersion: "4985"
  uid: 393fb901-2cea-43e7-89c4-ad18a0afd5c2
spec:
  checks:
  - at:
    - BeforeCluster
    - AfterControlPlane
    - AfterCluster
    - DuringSoak
    interval: 1s
    name: has-a-namespace
    resource:
      apiVersion: v1
      kind: Namespace
      name: default
      pass: object.status.phase == "Active"
  clusterSelector:
    matchLabels:
      fleet: shop
  clusterTimeout: 6h
  enforcement: Enforce
  historyLimit: 20
  maxDeferral: 2w
  notifications:
  - events:
    - Started
    - Halted
    - Completed
    format: CloudEvents
    name: chat
    secretRef:
      name: shop-chat
  stages:
  - afterGates:
    - name: bake
      soak: 2s
    beforeGates:
    - check:
        http:
          body: '{"version": "$(version)"}'
          headers:
          - name: Accept
            value: application/json
          method: POST
          pass: body.state == "approved"
          pending: body.state == "pending"
          url: http://127.0.0.1:32957/$(params.ticket)
        interval: 1s
      name: ticket
    name: dev
  - beforeGates:
    - approval:
        expiresAfter: 1w
      name: board
    clusterSelector:
      matchLabels:
        sluice.dev/group: prod
    groups:
    - afterGates:
      - name: rest
        soak: 2s
      name: prod
    name: live
  versionSource: UpdateRun
status:
  clusters: 3
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:11Z"
    message: Governing 3 clusters
    observedGeneration: 1
    reason: Governing
    status: "True"
    type: Ready
  deferrals:
  - name: shop-prod-1
    namespace: default
    since: "2027-01-01T09:35:13Z"
  observedGeneration: 1
  proofs:
  - change: v1.34.6
    gates:
    - bake
    gatesHash: eab4ab5f38
    members: wsfX3w==
    runRef:
      name: shop-patch
      uid: 940cb6fb-b608-4900-8cc0-062ae55389ca
    selectorHash: 133221e6a7
    stageName: dev
    time: "2027-01-01T09:35:32Z"
  - change: v1.34.6
    gates:
    - rest
    gatesHash: 928527f892
    members: jyhH0A==
    runRef:
      name: shop-patch
      uid: 940cb6fb-b608-4900-8cc0-062ae55389ca
    selectorHash: 1e961c41d8
    skippedGates:
    - rest
    stageName: live
    time: "2027-01-01T09:35:43Z"
  stages:
  - clusters: 1
    name: dev
    provenVersion: v1.34.6
    selectorHash: 133221e6a7
  - clusters: 2
    name: live
    provenVersion: v1.34.6
    selectorHash: 1e961c41d8
---
apiVersion: containerservice.azure.com/v1api20250801
kind: ManagedCluster
metadata:
  annotations:
    serviceoperator.azure.com/latest-reconciled-generation: "5"
    serviceoperator.azure.com/operator-namespace: capz-system
    serviceoperator.azure.com/resource-id: /subscriptions/00000000-0000-0000-0000-00000000a115/resourceGroups/shop-prod-2/providers/Microsoft.ContainerService/managedClusters/shop-prod-2
    sluice.dev/forced: "true"
  creationTimestamp: "2027-01-01T09:34:19Z"
  finalizers:
  - serviceoperator.azure.com/finalizer
  generation: 5
  labels:
    serviceoperator.azure.com/owner-group-kind: ResourceGroup.resources.azure.com
    serviceoperator.azure.com/owner-name: shop-prod-2
    serviceoperator.azure.com/owner-uid: dcdc6b6f-a633-47a7-a962-166cb60d4102
  name: shop-prod-2
  namespace: default
  ownerReferences:
  - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: AzureASOManagedControlPlane
    name: shop-prod-2-gwnhz
    uid: 06158a6a-0cb8-45f9-b93e-7ee08bebf8d0
  - apiVersion: resources.azure.com/v1api20200601storage
    kind: ResourceGroup
    name: shop-prod-2
    uid: dcdc6b6f-a633-47a7-a962-166cb60d4102
  uid: 1eea95ee-c244-44c0-9cd9-918052c7ec01
