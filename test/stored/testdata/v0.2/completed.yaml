apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  creationTimestamp: "2027-01-01T09:35:45Z"
  generateName: shop-prod-1-break-glass-
  generation: 1
  labels:
    sluice.dev/strategy: shop
  name: shop-prod-1-break-glass-r498n
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: shop-prod-1
    uid: 8d023235-2804-4e24-b6c2-4fb7fa97884c
  resourceVersion: "5157"
  uid: 0852f14a-3a7b-4216-8410-4972a1c882a7
spec:
  clusterName: shop-prod-1
  fromVersion: v1.34.5
  groupName: prod
  reason: it cannot wait
  requestedBy: admin
  sequence: 1
  stageName: live
  upgrade:
    kubernetesVersion: v1.34.6
    type: Full
status:
  completionTime: "2027-01-01T09:35:50Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:50Z"
    message: The cluster is at v1.34.6
    observedGeneration: 1
    reason: Succeeded
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:46Z"
    message: Azure confirms the control plane at v1.34.6
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ControlPlaneUpgraded
  - lastTransitionTime: "2027-01-01T09:35:50Z"
    message: Azure confirms every pool at v1.34.6, and the nodes are Ready
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: WorkersUpgraded
  observedGeneration: 1
  phase: Succeeded
  startTime: "2027-01-01T09:35:45Z"
---
apiVersion: sluice.dev/v1alpha1
kind: ScheduleOverride
metadata:
  annotations:
    sluice.dev/author: '{"user":"admin","time":"2027-01-01T09:35:44Z"}'
  creationTimestamp: "2027-01-01T09:35:13Z"
  generateName: shop-prod-1-
  generation: 2
  name: shop-prod-1-dfpjz
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: shop-prod-1
    uid: 8d023235-2804-4e24-b6c2-4fb7fa97884c
  resourceVersion: "5158"
  uid: 0c842dde-53cd-4066-9161-220fae6812b8
spec:
  clusterName: shop-prod-1
  expedite: true
  reason: the launch is off
  requestedBy: admin
  sequence: 1
  since: "2027-01-01T09:35:44Z"
status:
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:13Z"
    message: The cluster has had its expedited step, or the time for it is over. The
      override can be deleted
    observedGeneration: 2
    reason: OverrideEnded
    status: "True"
    type: Ready
  observedGeneration: 2
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateMember
metadata:
  creationTimestamp: "2027-01-01T09:35:11Z"
  generation: 1
  labels:
    sluice.dev/strategy: shop
  name: shop-dev
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: shop-dev
    uid: c3d344e2-6946-41fd-bf84-4ef35cd625fe
  resourceVersion: "5004"
  uid: 80dab0f9-1e78-471b-92ed-81e7987e7021
status:
  clusterClass:
    current: aks
  region: shop
  stageName: dev
  state: Idle
  strategies:
  - shop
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
  creationTimestamp: "2027-01-01T09:35:11Z"
  generation: 1
  labels:
    sluice.dev/strategy: shop
  name: shop-prod-1
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: shop-prod-1
    uid: 8d023235-2804-4e24-b6c2-4fb7fa97884c
  resourceVersion: "5161"
  uid: ec868eef-631b-47cf-8516-be758eb589dd
status:
  clusterClass:
    current: aks
  groupName: prod
  region: shop
  stageName: live
  state: Idle
  strategies:
  - shop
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
    sluice.dev/strategy: shop
  name: shop-prod-2
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: shop-prod-2
    uid: b482f137-0fad-457f-b0c5-b1bacb44625d
  resourceVersion: "5006"
  uid: 94853885-b7ff-41c1-ac23-42dd39a8b75e
status:
  clusterClass:
    current: aks
  groupName: prod
  region: shop
  stageName: live
  state: Idle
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
      board","key":"decision/06eb12b3-2bb1-475f-a76d-801158e09d89"},{"sequence":17,"time":"2027-01-01T09:35:44Z","user":"admin","action":"Skip","subject":"cluster
      default/shop-prod-1","comment":"it goes by itself"}]'
    sluice.dev/notified: '{"chat":{"sequence":15,"time":1798796144,"action":17}}'
    sluice.dev/state: Completed
  creationTimestamp: "2027-01-01T09:35:13Z"
  generation: 5
  name: shop-patch
  resourceVersion: "5009"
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
  - clusterRef:
      name: shop-prod-1
      namespace: default
    reason: it goes by itself
  strategyName: shop
  upgrade:
    kubernetesVersion: v1.34.6
    nodeImageSelection: Latest
    type: Patch
status:
  changeTypes:
  - Patch
  completionTime: "2027-01-01T09:35:44Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:44Z"
    message: 'The rollout of v1.34.6 is complete, except for: Skipped (default/shop-prod-1)'
    observedGeneration: 5
    reason: CompletedWithExceptions
    status: "True"
    type: Ready
  currentWave: v1.34.6
  exceptions:
  - clusters:
    - message: 'Skipped: it goes by itself'
      name: shop-prod-1
      namespace: default
    count: 1
    reason: Skipped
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
  - event: Completed
    message: 'The rollout of v1.34.6 is complete, except for: Skipped (default/shop-prod-1)'
    sequence: 15
    time: "2027-01-01T09:35:44Z"
    wave: v1.34.6
  observedAttempt: 3
  observedGeneration: 5
  phase: Completed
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
    excused: 1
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
  startTime: "2027-01-01T09:35:13Z"
  waves:
  - v1.34.6
