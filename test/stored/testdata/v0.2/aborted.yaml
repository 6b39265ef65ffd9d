apiVersion: sluice.dev/v1alpha1
kind: AutoUpgradeProfile
metadata:
  creationTimestamp: "2027-01-01T09:35:12Z"
  generation: 1
  name: shop
  resourceVersion: "4128"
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
    clusters: 2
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
  resourceVersion: "4124"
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
    message: 'admin aborted the step: the drain hangs. When the upgrade may go on:
      kubectl sluice retry shop-patch'
    observedGeneration: 1
    reason: Aborted
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:19Z"
    message: 'admin aborted the step: the drain hangs. When the upgrade may go on:
      kubectl sluice retry shop-patch'
    observedGeneration: 1
    reason: Aborted
    status: "True"
    type: Stalled
  failure:
    message: 'admin aborted the step: the drain hangs'
    reason: Aborted
  observedGeneration: 1
  phase: Failed
  remedies:
  - action: Retry
    command: kubectl sluice retry shop-patch
---
apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  annotations:
    sluice.dev/failure: '{"reason":"Aborted","message":"admin aborted the step: the
      drain hangs","time":"2027-01-01T09:35:19Z"}'
  creationTimestamp: "2027-01-01T09:35:13Z"
  generation: 1
  labels:
    sluice.dev/run: shop-patch
    sluice.dev/strategy: shop
  name: shop-dev-v1-34-6-d49924
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: shop-dev
    uid: c3d344e2-6946-41fd-bf84-4ef35cd625fe
  resourceVersion: "4126"
  uid: 7d810656-c3c0-4ae1-917c-53966b7f5557
spec:
  attempt: 1
  checks:
  - at: BeforeCluster
    name: has-a-namespace
    value: 1 object
  clusterName: shop-dev
  fromVersion: v1.34.5
  params:
  - name: ticket
    value: CHG-1042
  runRef:
    name: shop-patch
    uid: 940cb6fb-b608-4900-8cc0-062ae55389ca
  sequence: 1
  stageName: dev
  startBefore: "2027-01-01T09:40:13Z"
  upgrade:
    kubernetesVersion: v1.34.6
    type: Patch
status:
  checks:
  - at: AfterControlPlane
    name: has-a-namespace
    value: 1 object
  completionTime: "2027-01-01T09:35:19Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:13Z"
    message: 'admin aborted the step: the drain hangs. When the upgrade may go on:
      kubectl sluice retry shop-patch'
    observedGeneration: 1
    reason: Aborted
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:15Z"
    message: Azure confirms the control plane at v1.34.6
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ControlPlaneUpgraded
  - lastTransitionTime: "2027-01-01T09:35:19Z"
    message: 'admin aborted the step: the drain hangs. When the upgrade may go on:
      kubectl sluice retry shop-patch'
    observedGeneration: 1
    reason: Aborted
    status: "True"
    type: Stalled
  failure:
    message: 'admin aborted the step: the drain hangs'
    reason: Aborted
  observedGeneration: 1
  phase: Failed
  remedies:
  - action: Retry
    command: kubectl sluice retry shop-patch
  startTime: "2027-01-01T09:35:13Z"
---
apiVersion: sluice.dev/v1alpha1
kind: Intervention
metadata:
  creationTimestamp: "2027-01-01T09:35:19Z"
  finalizers:
  - sluice.dev/intervention
  generateName: shop-dev-abort-
  generation: 1
  name: shop-dev-abort-gghcx
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: shop-dev
    uid: c3d344e2-6946-41fd-bf84-4ef35cd625fe
  resourceVersion: "4278"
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
    message: 'The step is aborted, and nothing has been undone. ASO sends nothing
      for the cluster, not even a change of size, until the step is taken up again.
      For the way on: kubectl sluice why default/shop-dev'
    observedGeneration: 1
    reason: Aborted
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
  phase: InEffect
  remedies:
  - action: Show
    command: kubectl sluice why default/shop-dev
  startTime: "2027-01-01T09:35:20Z"
---
apiVersion: sluice.dev/v1alpha1
kind: ScheduleOverride
metadata:
  annotations:
    sluice.dev/author: '{"user":"admin","time":"2027-01-01T09:35:13Z"}'
  creationTimestamp: "2027-01-01T09:35:13Z"
  generateName: shop-prod-1-
  generation: 1
  name: shop-prod-1-dfpjz
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: shop-prod-1
    uid: 8d023235-2804-4e24-b6c2-4fb7fa97884c
  resourceVersion: "3852"
  uid: 0c842dde-53cd-4066-9161-220fae6812b8
spec:
  clusterName: shop-prod-1
  notBefore: "2027-01-04T09:35:12Z"
  reason: launch week
  requestedBy: admin
  sequence: 1
  since: "2027-01-01T09:35:13Z"
status:
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:13Z"
    message: The cluster starts no step before Mon 2027-01-04 09:35 UTC
    observedGeneration: 1
    reason: Deferred
    status: "True"
    type: Ready
  observedGeneration: 1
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
  resourceVersion: "4137"
  uid: 80dab0f9-1e78-471b-92ed-81e7987e7021
status:
  cause:
    message: 'admin aborted the step: the drain hangs. When the upgrade may go on:
      kubectl sluice retry shop-patch'
    reason: ClusterFailed
    remedies:
    - action: Retry
      command: kubectl sluice retry shop-patch
    since: "2027-01-01T09:35:19Z"
  clusterClass:
    current: aks
  permitName: shop-dev-abort-87112c
  region: shop
  runs:
  - cause:
      message: 'admin aborted the step: the drain hangs. When the upgrade may go on:
        kubectl sluice retry shop-patch'
      reason: ClusterFailed
      remedies:
      - action: Retry
        command: kubectl sluice retry shop-patch
      since: "2027-01-01T09:35:19Z"
    name: shop-patch
    nextVersion: v1.34.6
    state: Failed
    uid: 940cb6fb-b608-4900-8cc0-062ae55389ca
    wave: v1.34.6
  stageName: dev
  state: Failed
  strategies:
  - shop
  support:
    minorsBehind: 1
    newest: v1.35.2
    patchSupported: true
    patchesBehind: 1
    path:
    - v1.34.6
    - v1.35.2
    status: Supported
  versions:
    controlPlane: v1.34.6
    current: v1.34.5
    desired: v1.34.6
    pools:
    - image: AKSUbuntu-2204gen2containerd-202601.13.0
      name: system
      version: v1.34.6
    - image: AKSUbuntu-2204gen2containerd-202601.13.0
      name: user
      version: v1.34.5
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
  resourceVersion: "3872"
  uid: ec868eef-631b-47cf-8516-be758eb589dd
status:
  cause:
    message: 'admin has deferred the cluster until Mon 2027-01-04 09:35 UTC: launch
      week. To end that: kubectl sluice defer default/shop-prod-1 --undo'
    reason: Deferred
    remedies:
    - action: Defer
      command: kubectl sluice defer default/shop-prod-1 --undo
    since: "2027-01-01T09:35:13Z"
  clusterClass:
    current: aks
  groupName: prod
  region: shop
  runs:
  - cause:
      message: 'admin has deferred the cluster until Mon 2027-01-04 09:35 UTC: launch
        week. To end that: kubectl sluice defer default/shop-prod-1 --undo'
      reason: Deferred
      remedies:
      - action: Defer
        command: kubectl sluice defer default/shop-prod-1 --undo
      since: "2027-01-01T09:35:13Z"
    name: shop-patch
    nextVersion: v1.34.6
    state: Waiting
    uid: 940cb6fb-b608-4900-8cc0-062ae55389ca
    wave: v1.34.6
  stageName: live
  state: Waiting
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
  traitsHash: a00bede1de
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
  resourceVersion: "4136"
  uid: 94853885-b7ff-41c1-ac23-42dd39a8b75e
status:
  cause:
    facts:
      clusterRef:
        name: shop-dev
        namespace: default
    message: 'default/shop-dev: admin aborted the step: the drain hangs. When the
      upgrade may go on: kubectl sluice retry shop-patch'
    reason: ClusterFailed
    remedies:
    - action: Retry
      command: kubectl sluice retry shop-patch
    since: "2027-01-01T09:35:19Z"
  clusterClass:
    current: aks
  groupName: prod
  region: shop
  runs:
  - cause:
      facts:
        clusterRef:
          name: shop-dev
          namespace: default
      message: 'default/shop-dev: admin aborted the step: the drain hangs. When the
        upgrade may go on: kubectl sluice retry shop-patch'
      reason: ClusterFailed
      remedies:
      - action: Retry
        command: kubectl sluice retry shop-patch
      since: "2027-01-01T09:35:19Z"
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
  traitsHash: a00bede1de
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
      default/shop-dev on its way to v1.34.6","comment":"the drain hangs","key":"permit/default/shop-dev-abort-87112c"}]'
    sluice.dev/notified: '{"chat":{"sequence":4,"time":1798796119,"action":10}}'
    sluice.dev/state: Halted
  creationTimestamp: "2027-01-01T09:35:13Z"
  generation: 1
  name: shop-patch
  resourceVersion: "4134"
  uid: 940cb6fb-b608-4900-8cc0-062ae55389ca
spec:
  attempt: 1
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
    message: 'default/shop-dev: admin aborted the step: the drain hangs. When the
      upgrade may go on: kubectl sluice retry shop-patch'
    observedGeneration: 1
    reason: ClusterFailed
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:19Z"
    message: 'default/shop-dev: admin aborted the step: the drain hangs. When the
      upgrade may go on: kubectl sluice retry shop-patch'
    observedGeneration: 1
    reason: ClusterFailed
    status: "True"
    type: Stalled
  currentStage: dev
  currentWave: v1.34.6
  exceptions:
  - clusters:
    - message: 'admin aborted the step: the drain hangs. When the upgrade may go on:
        kubectl sluice retry shop-patch'
      name: shop-dev
      namespace: default
    count: 1
    reason: ClusterFailed
  facts:
    clusterRef:
      name: shop-dev
      namespace: default
  failedSteps: 1
  halt:
    message: 'default/shop-dev: admin aborted the step: the drain hangs. When the
      upgrade may go on: kubectl sluice retry shop-patch'
    reason: ClusterFailed
    time: "2027-01-01T09:35:19Z"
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
  observedAttempt: 1
  observedGeneration: 1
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
  remedies:
  - action: Retry
    command: kubectl sluice retry shop-patch
  stages:
  - clusters: 1
    failed: 1
    gates:
    - message: The check of gate "ticket" has passed (status 200)
      name: ticket
      openTime: "2027-01-01T09:35:13Z"
      paramHashes: ticket=796bd9f07b
      phase: Open
      startTime: "2027-01-01T09:35:13Z"
    name: dev
    phase: Updating
    selectorHash: 133221e6a7
    startTime: "2027-01-01T09:35:13Z"
  - clusters: 2
    name: live
    phase: Pending
    selectorHash: 1e961c41d8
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
  resourceVersion: "3853"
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
  stages:
  - clusters: 1
    name: dev
    selectorHash: 133221e6a7
  - clusters: 2
    name: live
    selectorHash: 1e961c41d8
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateStrategy
metadata:
  annotations:
    sluice.dev/author: '{"user":"admin","time":"2027-01-01T09:35:11Z"}'
  creationTimestamp: "2027-01-01T09:35:11Z"
  generation: 1
  name: shop-edge
  resourceVersion: "3811"
  uid: 132d7cba-af54-4e4f-bb96-1ab51f5fed76
spec:
  blockedVersions:
  - reason: DNS regression
    version: v1.34.4
  - nodeImage: AKSUbuntu-2204gen2containerd-202601.06.0
    reason: kernel panic
  checks:
  - at:
    - DuringSoak
    errorLimit: 3
    failureLimit: 1
    interval: 2m
    name: restarts
    prometheus:
      address: https://metrics.example.com
      pass: value < 3.0
      query: sum(restarts{cluster="$(cluster.name)"})
      secretRef:
        name: metrics
  - at:
    - AfterCluster
    job:
      namespace: platform-tests
      template:
        spec:
          containers:
          - args:
            - --version
            - $(version)
            image: registry.example.com/smoke:3
            name: smoke
          serviceAccountName: smoke
    name: smoke
    timeout: 15m
  - at:
    - BeforeCluster
    name: ingress
    resource:
      apiVersion: apps/v1
      kind: Deployment
      namespace: ingress-nginx
      pass: object.status.readyReplicas > 0
      selector:
        matchLabels:
          app: ingress
  clusterSelector:
    matchExpressions:
    - key: fleet
      operator: In
      values:
      - edge
  clusterTimeout: 3h
  enforcement: Observe
  freezes:
  - endTime: "2027-03-08T00:00:00Z"
    name: audit
    startTime: "2027-03-01T00:00:00Z"
  historyLimit: 5
  ignoredFindings:
  - DeprecatedAPIUsage
  include:
    azureManagedControlPlane: true
    withoutClusterClass: true
  maxAllowedFailures: 2
  maxUnreadyNodes: 20%
  namespaceSelector:
    matchLabels:
      team: edge
  spread:
  - label: example.com/site
    maxConcurrency: 1
  stages:
  - name: lab
    optional: true
  - beforeGates:
    - appliesTo:
      - Minor
      approval:
        minApprovals: 2
        userGroups:
        - owners
      name: owners
    - name: monday
      schedule:
        days:
        - Monday
        start: "01:00"
        timeZone: America/Chicago
    clusterSelector:
      matchLabels:
        tier: store
    groups:
    - afterGates:
      - name: north-rest
        soak: 1d12h
      beforeGates:
      - approval: {}
        name: north-owners
      clusterSelector:
        matchLabels:
          area: north
      maxAllowedFailures: 1
      maxConcurrency: 3
      name: north
    maxAllowedFailures: 5%
    maxConcurrency: 10%
    name: stores
    windows:
    - days:
      - Monday
      duration: 4h
      minimumRemaining: 1h
      start: "01:30"
      timeZone: America/Chicago
  suspend: true
  versionSource: Git
status:
  clusters: 0
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:12Z"
    message: 'Observing 0 clusters: nothing is held or started'
    observedGeneration: 1
    reason: Observing
    status: "True"
    type: Ready
  observedGeneration: 1
  stages:
  - clusters: 0
    name: lab
    selectorHash: 1fc406b237
  - clusters: 0
    name: stores
    selectorHash: a259d37290
---
apiVersion: sluice.dev/v1alpha1
kind: VersionCatalog
metadata:
  creationTimestamp: "2027-01-01T09:34:19Z"
  generation: 1
  name: shop
  resourceVersion: "867"
  uid: 6bc845e0-6188-43fc-8b06-ff09025d32e0
status:
  conditions:
  - lastTransitionTime: "2027-01-01T09:34:19Z"
    message: The versions are those that Azure offers in shop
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
---
apiVersion: sluice.dev/v1alpha1
kind: VersionCatalog
metadata:
  creationTimestamp: "2027-01-01T09:35:12Z"
  generation: 1
  name: shop-edge
  resourceVersion: "3819"
  uid: 7391c840-3a79-4408-945a-fb0172f482fe
spec:
  versions:
  - upgrades:
    - v1.34.6
    version: v1.33.8
  - version: v1.34.6
status:
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:12Z"
    message: The versions are those in spec.versions. Azure is not asked
    observedGeneration: 1
    reason: ListedInSpec
    status: "True"
    type: Ready
  newest: v1.34.6
  observedGeneration: 1
  versions:
  - firstSeen: "2027-01-01T09:35:12Z"
    upgrades:
    - v1.34.6
    version: v1.33.8
  - firstSeen: "2027-01-01T09:35:12Z"
    version: v1.34.6
---
apiVersion: containerservice.azure.com/v1api20250801
kind: ManagedCluster
metadata:
  annotations:
    serviceoperator.azure.com/latest-reconciled-generation: "4"
    serviceoperator.azure.com/operator-namespace: held.sluice.dev
    serviceoperator.azure.com/resource-id: /subscriptions/00000000-0000-0000-0000-00000000a115/resourceGroups/shop-dev/providers/Microsoft.ContainerService/managedClusters/shop-dev
    sluice.dev/hold: '{"permit":"shop-dev-abort-87112c","sequence":3}'
  creationTimestamp: "2027-01-01T09:34:19Z"
  finalizers:
  - serviceoperator.azure.com/finalizer
  generation: 4
  labels:
    serviceoperator.azure.com/owner-group-kind: ResourceGroup.resources.azure.com
    serviceoperator.azure.com/owner-name: shop-dev
    serviceoperator.azure.com/owner-uid: ab8a580b-d6e9-4be6-947e-26222d39fd11
    sluice.dev/held-for: shop-dev
  name: shop-dev
  namespace: default
  ownerReferences:
  - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: AzureASOManagedControlPlane
    name: shop-dev-prw5n
    uid: 2d98a0f9-f36b-4039-85f0-3bbdb6b746b3
  - apiVersion: resources.azure.com/v1api20200601storage
    kind: ResourceGroup
    name: shop-dev
    uid: ab8a580b-d6e9-4be6-947e-26222d39fd11
  uid: 43129559-f3a0-4b83-ae2a-1382fe0b3f7d
---
apiVersion: containerservice.azure.com/v1api20250801
kind: ManagedClustersAgentPool
metadata:
  annotations:
    serviceoperator.azure.com/latest-reconciled-generation: "2"
    serviceoperator.azure.com/operator-namespace: held.sluice.dev
    serviceoperator.azure.com/resource-id: /subscriptions/00000000-0000-0000-0000-00000000a115/resourceGroups/shop-dev/providers/Microsoft.ContainerService/managedClusters/shop-dev/agentPools/system
    sluice.dev/hold: '{"permit":"shop-dev-abort-87112c","sequence":3}'
  creationTimestamp: "2027-01-01T09:34:20Z"
  finalizers:
  - serviceoperator.azure.com/finalizer
  generation: 2
  labels:
    serviceoperator.azure.com/owner-group-kind: ManagedCluster.containerservice.azure.com
    serviceoperator.azure.com/owner-name: shop-dev
    serviceoperator.azure.com/owner-uid: 43129559-f3a0-4b83-ae2a-1382fe0b3f7d
    sluice.dev/held-for: shop-dev
  name: shop-dev-system
  namespace: default
  ownerReferences:
  - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: AzureASOManagedMachinePool
    name: shop-dev-system-jp58q
    uid: d1877303-2e20-4aa6-b781-04593f8f69df
  - apiVersion: containerservice.azure.com/v1api20250801storage
    kind: ManagedCluster
    name: shop-dev
    uid: 43129559-f3a0-4b83-ae2a-1382fe0b3f7d
  uid: e4182c82-6427-4306-918d-86b25a3442f6
---
apiVersion: containerservice.azure.com/v1api20250801
kind: ManagedClustersAgentPool
metadata:
  annotations:
    serviceoperator.azure.com/latest-reconciled-generation: "2"
    serviceoperator.azure.com/operator-namespace: held.sluice.dev
    serviceoperator.azure.com/poller-resume-id: GenericClient.CreateOrUpdateByID
    serviceoperator.azure.com/poller-resume-token: '{"type":"GenericResource","token":{"asyncURL":"https://127.0.0.1:16207/subscriptions/00000000-0000-0000-0000-00000000a115/providers/Microsoft.ContainerService/locations/shop/operations/c3d39a2d-a4cb-43ff-a7b0-1357300698dc?api-version=2025-08-01","locURL":"","origURL":"https://127.0.0.1:16207/subscriptions/00000000-0000-0000-0000-00000000a115/resourceGroups/shop-dev/providers/Microsoft.ContainerService/managedClusters/shop-dev/agentPools/user?api-version=2025-08-01","method":"PUT","finalState":"","state":"Upgrading"}}'
    serviceoperator.azure.com/resource-id: /subscriptions/00000000-0000-0000-0000-00000000a115/resourceGroups/shop-dev/providers/Microsoft.ContainerService/managedClusters/shop-dev/agentPools/user
    sluice.dev/hold: '{"permit":"shop-dev-abort-87112c","sequence":3}'
  creationTimestamp: "2027-01-01T09:34:21Z"
  finalizers:
  - serviceoperator.azure.com/finalizer
  generation: 2
  labels:
    serviceoperator.azure.com/owner-group-kind: ManagedCluster.containerservice.azure.com
    serviceoperator.azure.com/owner-name: shop-dev
    serviceoperator.azure.com/owner-uid: 43129559-f3a0-4b83-ae2a-1382fe0b3f7d
    sluice.dev/held-for: shop-dev
  name: shop-dev-user
  namespace: default
  ownerReferences:
  - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: AzureASOManagedMachinePool
    name: shop-dev-user-mm828
    uid: 25254a7d-f68a-481e-942e-674bc449d11d
  - apiVersion: containerservice.azure.com/v1api20250801storage
    kind: ManagedCluster
    name: shop-dev
    uid: 43129559-f3a0-4b83-ae2a-1382fe0b3f7d
  uid: e13e093a-07e3-4d56-bbc5-9b9bf105f10f
