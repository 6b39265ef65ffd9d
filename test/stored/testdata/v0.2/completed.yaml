apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  creationTimestamp: "2027-01-01T06:41:57Z"
  generateName: shop-prod-1-break-glass-
  generation: 1
  labels:
    sluice.dev/strategy: shop
  name: shop-prod-1-break-glass-dtslm
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: shop-prod-1
    uid: 2e02bff1-7b54-4435-97af-eb99b8383c29
  resourceVersion: "5123"
  uid: edc80de2-1092-4be1-8f57-09daebcacb3d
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
  completionTime: "2027-01-01T06:42:06Z"
  conditions:
  - lastTransitionTime: "2027-01-01T06:42:06Z"
    message: The cluster is at v1.34.6
    observedGeneration: 1
    reason: Succeeded
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-01T06:42:00Z"
    message: Azure confirms the control plane at v1.34.6
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ControlPlaneUpgraded
  - lastTransitionTime: "2027-01-01T06:42:06Z"
    message: Azure confirms every pool at v1.34.6, and the nodes are Ready
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: WorkersUpgraded
  observedGeneration: 1
  phase: Succeeded
  startTime: "2027-01-01T06:41:58Z"
---
apiVersion: sluice.dev/v1alpha1
kind: ScheduleOverride
metadata:
  annotations:
    sluice.dev/author: '{"user":"admin","time":"2027-01-01T06:41:55Z"}'
  creationTimestamp: "2027-01-01T06:41:05Z"
  generateName: shop-prod-1-
  generation: 2
  name: shop-prod-1-mmqqt
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: shop-prod-1
    uid: 2e02bff1-7b54-4435-97af-eb99b8383c29
  resourceVersion: "5127"
  uid: 1a1569ba-403c-4a93-b604-fec3081a0c73
spec:
  clusterName: shop-prod-1
  expedite: true
  reason: the launch is off
  requestedBy: admin
  sequence: 1
  since: "2027-01-01T06:41:55Z"
status:
  conditions:
  - lastTransitionTime: "2027-01-01T06:41:05Z"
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
  creationTimestamp: "2027-01-01T06:41:04Z"
  generation: 1
  labels:
    sluice.dev/strategy: shop
  name: shop-dev
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: shop-dev
    uid: 795d921c-d2e0-4fdf-a5e3-a6547685a97d
  resourceVersion: "4871"
  uid: 86c3fdfb-3a93-47fd-8575-8e9a8cf686ab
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
  creationTimestamp: "2027-01-01T06:41:04Z"
  generation: 1
  labels:
    sluice.dev/strategy: shop
  name: shop-prod-1
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: shop-prod-1
    uid: 2e02bff1-7b54-4435-97af-eb99b8383c29
  resourceVersion: "5135"
  uid: bd6324bb-e8e2-4d7d-86d1-19635c56b306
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
  creationTimestamp: "2027-01-01T06:41:04Z"
  generation: 1
  labels:
    sluice.dev/strategy: shop
  name: shop-prod-2
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: shop-prod-2
    uid: ec0584b7-a9b3-4991-94a3-8d8f67857ebd
  resourceVersion: "4872"
  uid: ac9f3cbe-684b-425b-95f5-03bf5a3e2048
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
    sluice.dev/audit: '[{"sequence":1,"time":"2027-01-01T06:41:05Z","user":"admin","action":"Create"},{"sequence":2,"time":"2027-01-01T06:41:05Z","user":"admin","action":"SetParam","subject":"param
      ticket","comment":"CHG-1042"},{"sequence":3,"time":"2027-01-01T06:41:05Z","user":"","action":"Rule","subject":"settings","comment":"{\"versionSource\":\"UpdateRun\",\"clusterSelector\":{\"matchLabels\":{\"fleet\":\"shop\"}},\"enforcement\":\"Enforce\",\"clusterTimeout\":\"6h\",\"maxDeferral\":\"2w\"}","key":"rule/0e43f326a8"},{"sequence":4,"time":"2027-01-01T06:41:05Z","user":"","action":"Rule","subject":"check
      has-a-namespace","comment":"{\"name\":\"has-a-namespace\",\"at\":[\"BeforeCluster\",\"AfterControlPlane\",\"AfterCluster\",\"DuringSoak\"],\"interval\":\"1s\",\"resource\":{\"apiVersion\":\"v1\",\"kind\":\"Namespace\",\"name\":\"default\",\"pass\":\"object.status.phase
      == \\\"Active\\\"\"}}","key":"rule/068280a331"},{"sequence":5,"time":"2027-01-01T06:41:05Z","user":"","action":"Rule","subject":"gates
      of stage dev","comment":"{\"name\":\"dev\",\"beforeGates\":[{\"name\":\"ticket\",\"check\":{\"interval\":\"1s\",\"http\":{\"url\":\"http://127.0.0.1:46405/$(params.ticket)\",\"method\":\"POST\",\"headers\":[{\"name\":\"Accept\",\"value\":\"[hidden
      b234]\"}],\"body\":\"[hidden 85af]\",\"pending\":\"body.state == \\\"pending\\\"\",\"pass\":\"body.state
      == \\\"approved\\\"\"}}}],\"afterGates\":[{\"name\":\"bake\",\"soak\":\"2s\"}]}","key":"rule/35e8fb321e"},{"sequence":6,"time":"2027-01-01T06:41:05Z","user":"","action":"Rule","subject":"gates
      of stage live","comment":"{\"name\":\"live\",\"beforeGates\":[{\"name\":\"board\",\"approval\":{\"expiresAfter\":\"1w\"}}],\"groups\":[{\"name\":\"prod\",\"afterGates\":[{\"name\":\"rest\",\"soak\":\"2s\"}]}]}","key":"rule/698f186da2"},{"sequence":7,"time":"2027-01-01T06:41:05Z","user":"","action":"Rule","subject":"selectors
      and limits of stage dev","comment":"{\"name\":\"dev\"}","key":"rule/121b72f437"},{"sequence":8,"time":"2027-01-01T06:41:05Z","user":"","action":"Rule","subject":"selectors
      and limits of stage live","comment":"{\"name\":\"live\",\"clusterSelector\":{\"matchLabels\":{\"sluice.dev/group\":\"prod\"}},\"groups\":[{\"name\":\"prod\"}]}","key":"rule/f1a55c7014"},{"sequence":9,"time":"2027-01-01T06:41:05Z","user":"admin","action":"Defer","subject":"cluster
      default/shop-prod-1 until 2027-01-04T06:41:05Z","comment":"launch week","key":"override/default/shop-prod-1/shop-prod-1-mmqqt/e9e7fe59fb"},{"sequence":10,"time":"2027-01-01T06:41:13Z","user":"admin","action":"Abort","subject":"cluster
      default/shop-dev on its way to v1.34.6","comment":"the drain hangs","key":"permit/default/shop-dev-abort-b640b6"},{"sequence":11,"time":"2027-01-01T06:41:19Z","user":"admin","action":"Retry","subject":"attempt
      2"},{"sequence":12,"time":"2027-01-01T06:41:34Z","user":"admin","action":"Reject","subject":"gate
      board","comment":"wait for the ingress fix","key":"decision/25ff1b64-6faf-4fbe-97f8-41d702223df5"},{"sequence":13,"time":"2027-01-01T06:41:37Z","user":"admin","action":"Force","subject":"cluster
      default/shop-prod-2 until 2027-01-01T08:41:35Z","comment":"the budget''s owner
      agrees","key":"force/default/shop-prod-2-force-878tw/2027-01-01T08:41:35Z"},{"sequence":14,"time":"2027-01-01T06:41:42Z","user":"admin","action":"Retry","subject":"attempt
      3"},{"sequence":15,"time":"2027-01-01T06:41:42Z","user":"admin","action":"Skip","subject":"gate
      rest","comment":"urgent security patch"},{"sequence":16,"time":"2027-01-01T06:41:43Z","user":"admin","action":"Approve","subject":"gate
      board","key":"decision/0900e2a0-384e-46a7-9c86-ded8a173d8a7"},{"sequence":17,"time":"2027-01-01T06:41:53Z","user":"admin","action":"Skip","subject":"cluster
      default/shop-prod-1","comment":"it goes by itself"}]'
    sluice.dev/notified: '{"chat":{"sequence":15,"time":1798785713,"action":17}}'
    sluice.dev/state: Completed
  creationTimestamp: "2027-01-01T06:41:05Z"
  generation: 5
  name: shop-patch
  resourceVersion: "4869"
  uid: d6d9cba8-3191-4f35-bb0f-5cc042fdaa6d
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
  completionTime: "2027-01-01T06:41:53Z"
  conditions:
  - lastTransitionTime: "2027-01-01T06:41:53Z"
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
    time: "2027-01-01T06:41:05Z"
    wave: v1.34.6
  - event: GateOpened
    message: The check of gate "ticket" has passed (status 200)
    sequence: 2
    stageName: dev
    time: "2027-01-01T06:41:05Z"
    wave: v1.34.6
  - event: ClusterFailed
    message: 'default/shop-dev: admin aborted the step: the drain hangs. When the
      upgrade may go on: kubectl sluice retry shop-patch'
    sequence: 3
    stageName: dev
    time: "2027-01-01T06:41:13Z"
    wave: v1.34.6
  - event: Halted
    message: 'default/shop-dev: admin aborted the step: the drain hangs. When the
      upgrade may go on: kubectl sluice retry shop-patch'
    sequence: 4
    stageName: dev
    time: "2027-01-01T06:41:13Z"
    wave: v1.34.6
  - event: Retried
    message: Attempt 2 has begun
    sequence: 5
    time: "2027-01-01T06:41:19Z"
    wave: v1.34.6
  - event: GateOpened
    message: 'Gate "bake" has soaked for 2s. Last check "has-a-namespace" on default/shop-dev:
      1 object'
    sequence: 6
    stageName: dev
    time: "2027-01-01T06:41:34Z"
    wave: v1.34.6
  - event: StageCompleted
    message: Stage "dev" has proven v1.34.6
    sequence: 7
    stageName: dev
    time: "2027-01-01T06:41:34Z"
    wave: v1.34.6
  - event: ApprovalNeeded
    message: 'Gate "board" of stage "live" needs approval for v1.34.6. To give it:
      kubectl sluice approve shop-patch board'
    sequence: 8
    stageName: live
    time: "2027-01-01T06:41:34Z"
    wave: v1.34.6
  - event: Halted
    message: 'admin rejected gate "board" ("wait for the ingress fix"). To ask again:
      kubectl sluice retry shop-patch'
    sequence: 9
    stageName: live
    time: "2027-01-01T06:41:34Z"
    wave: v1.34.6
  - event: Retried
    message: Attempt 3 has begun
    sequence: 10
    time: "2027-01-01T06:41:42Z"
    wave: v1.34.6
  - event: ApprovalNeeded
    message: 'Gate "board" of stage "live" needs approval for v1.34.6. To give it:
      kubectl sluice approve shop-patch board'
    sequence: 11
    stageName: live
    time: "2027-01-01T06:41:42Z"
    wave: v1.34.6
  - event: GateOpened
    message: Gate "board" was approved by admin
    sequence: 12
    stageName: live
    time: "2027-01-01T06:41:43Z"
    wave: v1.34.6
  - event: GateOpened
    message: 'Gate "rest" was skipped: urgent security patch'
    sequence: 13
    stageName: live
    time: "2027-01-01T06:41:51Z"
    wave: v1.34.6
  - event: StageCompleted
    message: Stage "live" has proven v1.34.6
    sequence: 14
    stageName: live
    time: "2027-01-01T06:41:51Z"
    wave: v1.34.6
  - event: Completed
    message: 'The rollout of v1.34.6 is complete, except for: Skipped (default/shop-prod-1)'
    sequence: 15
    time: "2027-01-01T06:41:53Z"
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
          url: http://127.0.0.1:46405/$(params.ticket)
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
      uid: d6d9cba8-3191-4f35-bb0f-5cc042fdaa6d
    time: "2027-01-01T06:41:34Z"
    wave: v1.34.6
  retryTime: "2027-01-01T06:41:42Z"
  stages:
  - clusters: 1
    completionTime: "2027-01-01T06:41:34Z"
    done: 1
    gates:
    - message: The check of gate "ticket" has passed (status 200)
      name: ticket
      openTime: "2027-01-01T06:41:05Z"
      paramHashes: ticket=796bd9f07b
      phase: Open
      startTime: "2027-01-01T06:41:05Z"
    - message: 'Gate "bake" has soaked for 2s. Last check "has-a-namespace" on default/shop-dev:
        1 object'
      name: bake
      openTime: "2027-01-01T06:41:34Z"
      phase: Open
      startTime: "2027-01-01T06:41:30Z"
    members: M9rCHw==
    name: dev
    phase: Completed
    selectorHash: 133221e6a7
    startTime: "2027-01-01T06:41:05Z"
  - clusters: 2
    completionTime: "2027-01-01T06:41:51Z"
    done: 1
    excused: 1
    gates:
    - message: Gate "board" was approved by admin
      name: board
      openTime: "2027-01-01T06:41:43Z"
      phase: Open
      startTime: "2027-01-01T06:41:42Z"
    - message: 'Gate "rest" was skipped: urgent security patch'
      name: rest
      openTime: "2027-01-01T06:41:51Z"
      phase: Skipped
      startTime: "2027-01-01T06:41:51Z"
    lateMembers: oExWCw==
    members: 3YV8mQ==
    name: live
    phase: Completed
    selectorHash: 1e961c41d8
    startTime: "2027-01-01T06:41:34Z"
  startTime: "2027-01-01T06:41:05Z"
  waves:
  - v1.34.6
