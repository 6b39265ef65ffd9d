apiVersion: sluice.dev/v1alpha1
kind: AutoUpgradeProfile
metadata:
  annotations:
    sluice.dev/profile-record: '{"awaited":{"name":"git-20270101-r2","attempt":"5f9f92871b/de3923b796"}}'
  creationTimestamp: "2027-01-01T09:35:37Z"
  generation: 1
  name: git
  resourceVersion: "5285"
  uid: f0537a19-0f47-4d6f-ae78-d6c337fd13c4
spec:
  channel: NodeImage
  nodeImageSelection: Consistent
  priority: 0
  strategyName: git
status:
  activeRun: git-20270101-r2
  conditions:
  - lastTransitionTime: "2027-01-01T09:36:01Z"
    message: 'An earlier run, "git-20270101-r2", was deleted before it completed.
      Run "git-20270101-r2" is suspended, and no other follows until it has completed.
      To go on: kubectl sluice resume git-20270101-r2'
    observedGeneration: 1
    reason: Suspended
    status: "True"
    type: Ready
  nodeImages:
  - firstSeen: "2027-01-01T09:36:01Z"
    image: AKSUbuntu-2204gen2containerd-202602.13.0
  observedGeneration: 1
  remedies:
  - action: Resume
    command: kubectl sluice resume git-20270101-r2
  runs:
  - name: git-20270101-r2
    release: 5f9f92871b
    work: de3923b796
---
apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  creationTimestamp: "2027-01-01T09:36:01Z"
  generation: 1
  labels:
    sluice.dev/run: git-20270101-r2
    sluice.dev/strategy: git
  name: git-dev-image-9df061
  namespace: git
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: git-dev
    uid: 97e17f08-055b-4f10-9ca2-04ea01f4362c
  resourceVersion: "5275"
  uid: 94a89989-5506-4105-9429-4525aa120a2d
spec:
  attempt: 1
  clusterName: git-dev
  fromVersion: v1.34.6
  runRef:
    name: git-20270101-r2
    uid: 8dd9e41d-faa2-4349-817f-b41f243e2db9
  sequence: 5
  stageName: dev
  startBefore: "2027-01-01T09:41:01Z"
  upgrade:
    nodeImages:
    - AKSUbuntu-2204gen2containerd-202602.13.0
    type: NodeImageOnly
status:
  conditions:
  - lastTransitionTime: "2027-01-01T09:36:01Z"
    message: Azure is upgrading pool "system" to AKSUbuntu-2204gen2containerd-202602.13.0
    observedGeneration: 1
    reason: UpgradingPools
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:36:01Z"
    message: Azure is upgrading pool "system" to AKSUbuntu-2204gen2containerd-202602.13.0
    observedGeneration: 1
    reason: UpgradingPools
    status: "True"
    type: Reconciling
  observedGeneration: 1
  phase: Updating
  pools:
  - acceptTime: "2027-01-01T09:36:02Z"
    from: AKSUbuntu-2204gen2containerd-202602.06.0
    name: system
    operation: 509f98d7-712a-4b6d-9090-6eee3917b029
    requestTime: "2027-01-01T09:36:01Z"
    to: AKSUbuntu-2204gen2containerd-202602.13.0
  - from: AKSUbuntu-2204gen2containerd-202602.06.0
    name: user
    to: AKSUbuntu-2204gen2containerd-202602.13.0
  startTime: "2027-01-01T09:36:01Z"
---
apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  creationTimestamp: "2027-01-01T09:35:46Z"
  generation: 1
  labels:
    sluice.dev/run: git-20270101
    sluice.dev/strategy: git
  name: git-prod-image-94384e
  namespace: git
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: git-prod
    uid: ea7d6ad1-8579-4999-b826-833dae041274
  resourceVersion: "5139"
  uid: 2190697b-d716-4b4f-8a64-02c443b849b5
spec:
  attempt: 2
  clusterName: git-prod
  fromVersion: v1.34.6
  runRef:
    name: git-20270101
    uid: d73c32a5-7615-4eff-b600-02b0b1acb70b
  sequence: 3
  stageName: prod
  startBefore: "2027-01-01T09:40:46Z"
  upgrade:
    nodeImages:
    - AKSUbuntu-2204gen2containerd-202602.06.0
    type: NodeImageOnly
status:
  completionTime: "2027-01-01T09:35:50Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:50Z"
    message: Every pool has its new node image
    observedGeneration: 1
    reason: Succeeded
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:50Z"
    message: Azure confirms every pool, and the nodes are Ready with their new image
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: WorkersUpgraded
  observedGeneration: 1
  phase: Succeeded
  pools:
  - acceptTime: "2027-01-01T09:35:47Z"
    completionTime: "2027-01-01T09:35:48Z"
    from: AKSUbuntu-2204gen2containerd-202601.13.0
    name: system
    operation: 027587c6-0463-4df4-b66f-24444019baf7
    requestTime: "2027-01-01T09:35:46Z"
    to: AKSUbuntu-2204gen2containerd-202602.06.0
  - acceptTime: "2027-01-01T09:35:49Z"
    completionTime: "2027-01-01T09:35:50Z"
    from: AKSUbuntu-2204gen2containerd-202601.13.0
    name: user
    operation: 5715ead0-4bf5-49d3-b746-98bb59772644
    requestTime: "2027-01-01T09:35:48Z"
    to: AKSUbuntu-2204gen2containerd-202602.06.0
  startTime: "2027-01-01T09:35:46Z"
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateApproval
metadata:
  creationTimestamp: "2027-01-01T09:35:46Z"
  generateName: git-20270101-
  generation: 1
  labels:
    sluice.dev/run: git-20270101
  name: git-20270101-6z5kd
  resourceVersion: "5055"
  uid: a4be9e20-17cc-4a7a-a1ee-64571a9398a9
spec:
  approver:
    username: admin
  attempt: 2
  decision: Approve
  gateName: sign-off
  runRef:
    name: git-20270101
    uid: d73c32a5-7615-4eff-b600-02b0b1acb70b
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateMember
metadata:
  creationTimestamp: "2027-01-01T09:35:12Z"
  generation: 1
  labels:
    sluice.dev/strategy: git
  name: git-dev
  namespace: git
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: git-dev
    uid: 97e17f08-055b-4f10-9ca2-04ea01f4362c
  resourceVersion: "5289"
  uid: fe78bfd7-8b51-4bfb-8305-a71306102b69
status:
  cause:
    message: The cluster is taking its step
    reason: Updating
    since: "2027-01-01T09:36:01Z"
  clusterClass:
    current: aks-v2
  permitName: git-dev-image-9df061
  region: git
  runs:
  - cause:
      message: The cluster is taking its step
      reason: Updating
      since: "2027-01-01T09:36:01Z"
    name: git-20270101-r2
    state: Updating
    uid: 6c03ab44-8934-4788-bf7c-93ad92d34c7f
  stageName: dev
  state: Updating
  strategies:
  - git
  support:
    minorsBehind: 1
    newest: v1.35.2
    patchSupported: true
    path:
    - v1.35.2
    status: Supported
  traitsHash: 76b924a017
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
    sluice.dev/strategy: git
  name: git-prod
  namespace: git
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: git-prod
    uid: ea7d6ad1-8579-4999-b826-833dae041274
  resourceVersion: "5288"
  uid: 2c284f76-9da7-4779-b085-8bb5534cf6dd
status:
  cause:
    message: 'Run "git-20270101-r2" was deleted or cancelled while clusters were bumped
      to new node images. This one takes its place, suspended. To give up, take the
      bumps back. To go on: kubectl sluice resume git-20270101-r2'
    reason: Suspended
    remedies:
    - action: Resume
      command: kubectl sluice resume git-20270101-r2
    since: "2027-01-01T09:36:01Z"
  clusterClass:
    current: aks-v2
  region: git
  runs:
  - cause:
      message: 'Run "git-20270101-r2" was deleted or cancelled while clusters were
        bumped to new node images. This one takes its place, suspended. To give up,
        take the bumps back. To go on: kubectl sluice resume git-20270101-r2'
      reason: Suspended
      remedies:
      - action: Resume
        command: kubectl sluice resume git-20270101-r2
      since: "2027-01-01T09:36:01Z"
    name: git-20270101-r2
    state: Pending
    uid: 6c03ab44-8934-4788-bf7c-93ad92d34c7f
  stageName: prod
  state: Pending
  strategies:
  - git
  support:
    minorsBehind: 1
    newest: v1.35.2
    patchSupported: true
    path:
    - v1.35.2
    status: Supported
  traitsHash: 76b924a017
  versions:
    controlPlane: v1.34.6
    current: v1.34.6
    pools:
    - image: AKSUbuntu-2204gen2containerd-202602.06.0
      name: system
      version: v1.34.6
    - image: AKSUbuntu-2204gen2containerd-202602.06.0
      name: user
      version: v1.34.6
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateRun
metadata:
  annotations:
    sluice.dev/audit: '[{"sequence":1,"time":"2027-01-01T09:35:37Z","user":"system:serviceaccount:sluice-system:sluice-manager","action":"Create"},{"sequence":2,"time":"2027-01-01T09:35:37Z","user":"","action":"Rule","subject":"settings","comment":"{\"versionSource\":\"Git\",\"clusterSelector\":{\"matchLabels\":{\"fleet\":\"git\"}},\"enforcement\":\"Enforce\",\"clusterTimeout\":\"6h\",\"classEdits\":\"Refuse\"}","key":"rule/881fed5485"},{"sequence":3,"time":"2027-01-01T09:35:37Z","user":"","action":"Rule","subject":"gates
      of stage prod","comment":"{\"name\":\"prod\",\"beforeGates\":[{\"name\":\"sign-off\",\"appliesTo\":[\"Minor\",\"Patch\",\"NodeImage\",\"ClusterClass\"],\"approval\":{}}]}","key":"rule/760a9eeb5a"},{"sequence":4,"time":"2027-01-01T09:35:37Z","user":"","action":"Rule","subject":"selectors
      and limits of stage dev","comment":"{\"name\":\"dev\"}","key":"rule/121b72f437"},{"sequence":5,"time":"2027-01-01T09:35:37Z","user":"","action":"Rule","subject":"selectors
      and limits of stage prod","comment":"{\"name\":\"prod\"}","key":"rule/e4af9038af"},{"sequence":6,"time":"2027-01-01T09:35:42Z","user":"admin","action":"Retry","subject":"attempt
      2"},{"sequence":7,"time":"2027-01-01T09:35:46Z","user":"admin","action":"Approve","subject":"gate
      sign-off","key":"decision/a4be9e20-17cc-4a7a-a1ee-64571a9398a9"}]'
    sluice.dev/notified: '{}'
    sluice.dev/profile-attempt: e3ada7c98f/bb4825fe7a
    sluice.dev/state: Completed
  creationTimestamp: "2027-01-01T09:35:37Z"
  generation: 2
  labels:
    sluice.dev/automatic: profile
    sluice.dev/profile: git
    sluice.dev/strategy: git
  name: git-20270101
  resourceVersion: "5146"
  uid: d73c32a5-7615-4eff-b600-02b0b1acb70b
spec:
  attempt: 2
  priority: 0
  strategyName: git
  upgrade:
    nodeImageSelection: Consistent
    type: NodeImageOnly
status:
  completionTime: "2027-01-01T09:35:50Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:50Z"
    message: The rollout of the new node images is complete
    observedGeneration: 2
    reason: Completed
    status: "True"
    type: Ready
  failedSteps: 1
  history:
  - event: Started
    message: 'Run "git-20270101" has started: the new node images across 2 clusters'
    sequence: 1
    time: "2027-01-01T09:35:37Z"
  - event: ClusterFailed
    message: 'git/git-dev: Pool "user" failed in Azure (UpgradeFailed): Draining a
      node of pool user failed: an eviction was answered with Too Many Requests, because
      PodDisruptionBudget shop/cart allows no disruption. Fix it, then: kubectl sluice
      retry git-20270101'
    sequence: 2
    stageName: dev
    time: "2027-01-01T09:35:42Z"
  - event: Halted
    message: 'git/git-dev: Pool "user" failed in Azure (UpgradeFailed): Draining a
      node of pool user failed: an eviction was answered with Too Many Requests, because
      PodDisruptionBudget shop/cart allows no disruption. Fix it, then: kubectl sluice
      retry git-20270101'
    sequence: 3
    stageName: dev
    time: "2027-01-01T09:35:42Z"
  - event: Retried
    message: Attempt 2 has begun
    sequence: 4
    time: "2027-01-01T09:35:43Z"
  - event: StageCompleted
    message: Stage "dev" has proven the new node images
    sequence: 5
    stageName: dev
    time: "2027-01-01T09:35:45Z"
  - event: ApprovalNeeded
    message: 'Gate "sign-off" of stage "prod" needs approval for the new node images.
      To give it: kubectl sluice approve git-20270101 sign-off'
    sequence: 6
    stageName: prod
    time: "2027-01-01T09:35:45Z"
  - event: GateOpened
    message: Gate "sign-off" was approved by admin
    sequence: 7
    stageName: prod
    time: "2027-01-01T09:35:46Z"
  - event: StageCompleted
    message: Stage "prod" has proven the new node images
    sequence: 8
    stageName: prod
    time: "2027-01-01T09:35:50Z"
  - event: Completed
    message: The rollout of the new node images is complete
    sequence: 9
    time: "2027-01-01T09:35:50Z"
  nodeImages:
  - AKSUbuntu-2204gen2containerd-202602.06.0
  observedAttempt: 2
  observedGeneration: 2
  phase: Completed
  plan:
  - name: dev
  - beforeGates:
    - appliesTo:
      - Minor
      - Patch
      - NodeImage
      - ClusterClass
      approval: {}
      name: sign-off
    name: prod
  retryTime: "2027-01-01T09:35:43Z"
  stages:
  - clusters: 1
    completionTime: "2027-01-01T09:35:45Z"
    done: 1
    members: Zcf2lw==
    name: dev
    phase: Completed
    selectorHash: 775714a3f5
    startTime: "2027-01-01T09:35:37Z"
  - clusters: 1
    completionTime: "2027-01-01T09:35:50Z"
    done: 1
    gates:
    - message: Gate "sign-off" was approved by admin
      name: sign-off
      openTime: "2027-01-01T09:35:46Z"
      phase: Open
      startTime: "2027-01-01T09:35:45Z"
    members: sOc/wA==
    name: prod
    phase: Completed
    selectorHash: 775714a3f5
    startTime: "2027-01-01T09:35:45Z"
  startTime: "2027-01-01T09:35:37Z"
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateRun
metadata:
  annotations:
    sluice.dev/audit: '[{"sequence":1,"time":"2027-01-01T09:36:01Z","user":"system:serviceaccount:sluice-system:sluice-manager","action":"Create"},{"sequence":2,"time":"2027-01-01T09:36:01Z","user":"system:serviceaccount:sluice-system:sluice-manager","action":"Suspend"},{"sequence":3,"time":"2027-01-01T09:36:01Z","user":"","action":"Rule","subject":"settings","comment":"{\"versionSource\":\"Git\",\"clusterSelector\":{\"matchLabels\":{\"fleet\":\"git\"}},\"enforcement\":\"Enforce\",\"clusterTimeout\":\"6h\",\"classEdits\":\"Refuse\"}","key":"rule/881fed5485"},{"sequence":4,"time":"2027-01-01T09:36:01Z","user":"","action":"Rule","subject":"gates
      of stage prod","comment":"{\"name\":\"prod\",\"beforeGates\":[{\"name\":\"sign-off\",\"appliesTo\":[\"Minor\",\"Patch\",\"NodeImage\",\"ClusterClass\"],\"approval\":{}}]}","key":"rule/760a9eeb5a"},{"sequence":5,"time":"2027-01-01T09:36:01Z","user":"","action":"Rule","subject":"selectors
      and limits of stage dev","comment":"{\"name\":\"dev\"}","key":"rule/121b72f437"},{"sequence":6,"time":"2027-01-01T09:36:01Z","user":"","action":"Rule","subject":"selectors
      and limits of stage prod","comment":"{\"name\":\"prod\"}","key":"rule/e4af9038af"}]'
    sluice.dev/notified: '{}'
    sluice.dev/profile-attempt: 5f9f92871b/de3923b796
    sluice.dev/replaces: git-20270101-r2
  creationTimestamp: "2027-01-01T09:36:01Z"
  generation: 1
  labels:
    sluice.dev/automatic: profile
    sluice.dev/profile: git
    sluice.dev/strategy: git
  name: git-20270101-r2
  resourceVersion: "5287"
  uid: 6c03ab44-8934-4788-bf7c-93ad92d34c7f
spec:
  attempt: 1
  priority: 0
  strategyName: git
  suspend: true
  upgrade:
    nodeImageSelection: Consistent
    type: NodeImageOnly
status:
  conditions:
  - lastTransitionTime: "2027-01-01T09:36:01Z"
    message: 'Run "git-20270101-r2" was deleted or cancelled while clusters were bumped
      to new node images. This one takes its place, suspended. To give up, take the
      bumps back. To go on: kubectl sluice resume git-20270101-r2'
    observedGeneration: 1
    reason: Suspended
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:36:01Z"
    message: 'Run "git-20270101-r2" was deleted or cancelled while clusters were bumped
      to new node images. This one takes its place, suspended. To give up, take the
      bumps back. To go on: kubectl sluice resume git-20270101-r2'
    observedGeneration: 1
    reason: Suspended
    status: "True"
    type: Reconciling
  observedAttempt: 1
  observedGeneration: 1
  phase: Pending
  plan:
  - name: dev
  - beforeGates:
    - appliesTo:
      - Minor
      - Patch
      - NodeImage
      - ClusterClass
      approval: {}
      name: sign-off
    name: prod
  remedies:
  - action: Resume
    command: kubectl sluice resume git-20270101-r2
  stages:
  - clusters: 1
    name: dev
    phase: Pending
    selectorHash: 775714a3f5
    updating: 1
  - clusters: 1
    name: prod
    phase: Pending
    selectorHash: 775714a3f5
    waiting: 1
