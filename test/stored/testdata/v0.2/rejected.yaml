apiVersion: sluice.dev/v1alpha1
kind: AutoUpgradeProfile
metadata:
  creationTimestamp: "2027-01-01T09:35:12Z"
  generation: 1
  name: shop
  resourceVersion: "4413"
  uid: 0fd395c3-79b1-44cb-b68d-74c60726744e
spec:
  channel: TargetKubernetesVersion
  longTermSupport: true
  minimumAge: 4w
  nodeImageSelection: Latest
  priority: 5
  strategyName: shop
  targetKubernetesVersion: "1.35"
status:
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:12Z"
    message: The next run is for v1.35.2, at 2027-01-29T09:34:19Z, when the minimum
      age of 4w is reached
    observedGeneration: 1
    reason: WaitingForAge
    status: "True"
    type: Ready
  next:
    clusters: 3
    kubernetesVersion: v1.35.2
    notBefore: "2027-01-29T09:34:19Z"
    type: Full
  observedGeneration: 1
---
apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  annotations:
    sluice.dev/failure: '{"reason":"Aborted","message":"admin aborted the step: the
      drain hangs","time":"2027-01-01T09:35:19Z"}'
  creationTimestamp: "2027-01-01T09:35:19Z"
  generation: 1
  labels:
    sluice.dev/run: shop-patch
    sluice.dev/strategy: shop
  name: shop-dev-abort-87112c
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: shop-dev
    uid: c3d344e2-6946-41fd-bf84-4ef35cd625fe
  resourceVersion: "4322"
  uid: fdeb05b4-7133-48b0-8c3e-f1bf9b5e3e33
spec:
  attempt: 1
  clusterName: shop-dev
  fromVersion: v1.34.5
  intervention:
    action: Abort
    name: shop-dev-abort-gghcx
  reason: the drain hangs
  requestedBy: admin
  runRef:
    name: shop-patch
    uid: 940cb6fb-b608-4900-8cc0-062ae55389ca
  sequence: 3
  stageName: dev
  startBefore: "2027-01-01T09:35:19Z"
  upgrade:
    kubernetesVersion: v1.34.6
    type: Patch
status:
  completionTime: "2027-01-01T09:35:19Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:19Z"
    message: 'admin aborted the step: the drain hangs. Run "shop-patch" has been retried
      since'
    observedGeneration: 1
    reason: Aborted
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:19Z"
    message: 'admin aborted the step: the drain hangs. Run "shop-patch" has been retried
      since'
    observedGeneration: 1
    reason: Aborted
    status: "True"
    type: Stalled
  failure:
    message: 'admin aborted the step: the drain hangs'
    reason: Aborted
  observedGeneration: 1
  phase: Failed
---
apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  creationTimestamp: "2027-01-01T09:35:24Z"
  generation: 1
  labels:
    sluice.dev/run: shop-patch
    sluice.dev/strategy: shop
  name: shop-dev-v1-34-6-3f75fc
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: shop-dev
    uid: c3d344e2-6946-41fd-bf84-4ef35cd625fe
  resourceVersion: "4505"
  uid: f88f5470-ba8c-47da-8ee5-92509c72b62a
spec:
  attempt: 2
  clusterName: shop-dev
  fromVersion: v1.34.5
  params:
  - name: ticket
    value: CHG-1042
  resumes: true
  runRef:
    name: shop-patch
    uid: 940cb6fb-b608-4900-8cc0-062ae55389ca
  sequence: 4
  stageName: dev
  startBefore: "2027-01-01T09:40:24Z"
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
  completionTime: "2027-01-01T09:35:29Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:29Z"
    message: The cluster is at v1.34.6
    observedGeneration: 1
    reason: Succeeded
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:25Z"
    message: Azure confirms the control plane at v1.34.6
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ControlPlaneUpgraded
  - lastTransitionTime: "2027-01-01T09:35:29Z"
    message: Azure confirms every pool at v1.34.6, and the nodes are Ready
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: WorkersUpgraded
  observedGeneration: 1
  phase: Succeeded
  resent:
  - user
  - ""
  - system
  startTime: "2027-01-01T09:35:24Z"
---
apiVersion: sluice.dev/v1alpha1
kind: Intervention
metadata:
  creationTimestamp: "2027-01-01T09:35:19Z"
  generateName: shop-dev-abort-
  generation: 1
  name: shop-dev-abort-gghcx
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: shop-dev
    uid: c3d344e2-6946-41fd-bf84-4ef35cd625fe
  resourceVersion: "4516"
  uid: 1bd91f64-9099-42e6-b0f7-6d6a5977ec41
spec:
  abort: {}
  clusterName: shop-dev
  reason: the drain hangs
  requestedBy: admin
  sequence: 3
status:
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:23Z"
    message: ClusterUpdate "shop-dev-v1-34-6-3f75fc" has taken the step up again
    observedGeneration: 1
    reason: Released
    status: "True"
    type: Ready
  controlPlane: v1.34.6
  nodes:
  - count: 1
    image: AKSUbuntu-2204gen2containerd-202601.13.0
    names:
    - aks-system-60030889-vmss000000
    poolName: system
    version: v1.34.6
  - count: 1
    names:
    - aks-user-60030889-vmss000001
    poolName: user
    version: v1.34.5
  - count: 1
    names:
    - aks-user-60030889-vmss000000
    poolName: user
    version: v1.34.6
  observedGeneration: 1
  phase: Ended
  startTime: "2027-01-01T09:35:20Z"
---
apiVersion: sluice.dev/v1alpha1
kind: Intervention
metadata:
  creationTimestamp: "2027-01-01T09:35:33Z"
  finalizers:
  - sluice.dev/intervention
  generateName: shop-prod-2-force-
  generation: 1
  name: shop-prod-2-force-jj797
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: shop-prod-2
    uid: b482f137-0fad-457f-b0c5-b1bacb44625d
  resourceVersion: "4732"
  uid: f73c6318-2625-4104-8df6-0c232df0cec2
spec:
  clusterName: shop-prod-2
  force:
    until: "2027-01-01T11:35:33Z"
  reason: the budget's owner agrees
  requestedBy: admin
  sequence: 2
status:
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:35Z"
    message: An upgrade that starts before Fri 2027-01-01 11:35 UTC sets aside AKS's
      check for removed APIs, and PodDisruptionBudgets too
    observedGeneration: 1
    reason: Forced
    status: "True"
    type: Ready
  observedGeneration: 1
  phase: InEffect
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateApproval
metadata:
  creationTimestamp: "2027-01-01T09:35:32Z"
  generateName: shop-patch-
  generation: 1
  labels:
    sluice.dev/run: shop-patch
  name: shop-patch-7v9r6
  resourceVersion: "4649"
  uid: 238054bc-92de-4075-ac88-93ac8c58a41c
spec:
  approver:
    username: admin
  attempt: 2
  comment: wait for the ingress fix
  decision: Reject
  gateName: board
  runRef:
    name: shop-patch
    uid: 940cb6fb-b608-4900-8cc0-062ae55389ca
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
  resourceVersion: "4509"
  uid: 80dab0f9-1e78-471b-92ed-81e7987e7021
status:
  clusterClass:
    current: aks
  region: shop
  runs:
  - name: shop-patch
    state: Done
    uid: 940cb6fb-b608-4900-8cc0-062ae55389ca
    wave: v1.34.6
  stageName: dev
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
  resourceVersion: "4729"
  uid: 94853885-b7ff-41c1-ac23-42dd39a8b75e
status:
  cause:
    facts:
      runName: shop-patch
    message: 'admin rejected gate "board" ("wait for the ingress fix"). To ask again:
      kubectl sluice retry shop-patch'
    reason: Rejected
    remedies:
    - action: Retry
      command: kubectl sluice retry shop-patch
    since: "2027-01-01T09:35:33Z"
  clusterClass:
    current: aks
  groupName: prod
  region: shop
  runs:
  - cause:
      facts:
        runName: shop-patch
      message: 'admin rejected gate "board" ("wait for the ingress fix"). To ask again:
        kubectl sluice retry shop-patch'
      reason: Rejected
      remedies:
      - action: Retry
        command: kubectl sluice retry shop-patch
      since: "2027-01-01T09:35:33Z"
    name: shop-patch
    nextVersion: v1.34.6
    state: Pending
    uid: 940cb6fb-b608-4900-8cc0-062ae55389ca
    wave: v1.34.6
  stageName: live
  state: Pending
  strategies:
  - shop
  support:
    minorsBehind: 1
    newest: v1.35.2
    patchSupported: true
    patchesBehind: 1
    path:
    - v1.35.2
    status: Supported
  traitsHash: 5520dd8463
  versions:
    controlPlane: v1.34.5
    current: v1.34.5
    pools:
    - image: AKSUbuntu-2204gen2containerd-202601.13.0
      name: system
      version: v1.34.5
    - image: AKSUbuntu-2204gen2containerd-202601.13.0
      name: user
      version: v1.34.5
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
      agrees","key":"force/default/shop-prod-2-force-jj797/2027-01-01T11:35:33Z"}]'
    sluice.dev/notified: '{"chat":{"sequence":9,"time":1798796132,"action":13}}'
    sluice.dev/state: Halted
  creationTimestamp: "2027-01-01T09:35:13Z"
  generation: 2
  name: shop-patch
  resourceVersion: "4670"
  uid: 940cb6fb-b608-4900-8cc0-062ae55389ca
spec:
  attempt: 2
  params:
  - name: ticket
    value: CHG-1042
  priority: 10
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
    message: 'admin rejected gate "board" ("wait for the ingress fix"). To ask again:
      kubectl sluice retry shop-patch'
    observedGeneration: 2
    reason: Rejected
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:32Z"
    message: 'admin rejected gate "board" ("wait for the ingress fix"). To ask again:
      kubectl sluice retry shop-patch'
    observedGeneration: 2
    reason: Rejected
    status: "True"
    type: Stalled
  currentStage: live
  currentWave: v1.34.6
  facts:
    runName: shop-patch
  failedSteps: 1
  halt:
    message: 'admin rejected gate "board" ("wait for the ingress fix"). To ask again:
      kubectl sluice retry shop-patch'
    reason: Rejected
    time: "2027-01-01T09:35:32Z"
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
  observedAttempt: 2
  observedGeneration: 2
  phase: Halted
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
  - action: Retry
    command: kubectl sluice retry shop-patch
  retryTime: "2027-01-01T09:35:24Z"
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
    gates:
    - message: 'Gate "board" of stage "live" needs approval for v1.34.6. To give it:
        kubectl sluice approve shop-patch board'
      name: board
      phase: Waiting
      reason: WaitingForApproval
      startTime: "2027-01-01T09:35:32Z"
    name: live
    phase: BeforeGates
    selectorHash: 1e961c41d8
    startTime: "2027-01-01T09:35:32Z"
    waiting: 2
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
  resourceVersion: "4609"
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
  stages:
  - clusters: 1
    name: dev
    provenVersion: v1.34.6
    selectorHash: 133221e6a7
  - clusters: 2
    name: live
    selectorHash: 1e961c41d8
---
apiVersion: containerservice.azure.com/v1api20250801
kind: ManagedCluster
metadata:
  annotations:
    serviceoperator.azure.com/latest-reconciled-generation: "4"
    serviceoperator.azure.com/operator-namespace: capz-system
    serviceoperator.azure.com/resource-id: /subscriptions/00000000-0000-0000-0000-00000000a115/resourceGroups/shop-prod-2/providers/Microsoft.ContainerService/managedClusters/shop-prod-2
    sluice.dev/forced: "true"
  creationTimestamp: "2027-01-01T09:34:19Z"
  finalizers:
  - serviceoperator.azure.com/finalizer
  generation: 4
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
