apiVersion: sluice.dev/v1alpha1
kind: AutoUpgradeProfile
metadata:
  annotations:
    sluice.dev/profile-record: '{"awaited":{"name":"git-20270101-r2","attempt":"5f9f92871b/1be6764383"}}'
  creationTimestamp: "2027-01-01T06:42:07Z"
  generation: 1
  name: git
  resourceVersion: "5375"
  uid: 8c98fb8f-0da4-46cd-9c6b-03d288eb81e4
spec:
  channel: NodeImage
  nodeImageSelection: Consistent
  priority: 0
  strategyName: git
status:
  activeRun: git-20270101-r2
  conditions:
  - lastTransitionTime: "2027-01-01T06:42:28Z"
    message: 'An earlier run, "git-20270101-r2", was deleted before it completed.
      Run "git-20270101-r2" is suspended, and no other follows until it has completed.
      To go on: kubectl sluice resume git-20270101-r2'
    observedGeneration: 1
    reason: Suspended
    status: "True"
    type: Ready
  nodeImages:
  - firstSeen: "2027-01-01T06:42:28Z"
    image: AKSUbuntu-2204gen2containerd-202602.13.0
  observedGeneration: 1
  remedies:
  - action: Resume
    command: kubectl sluice resume git-20270101-r2
  runs:
  - name: git-20270101-r2
    release: 5f9f92871b
    work: 1be6764383
---
apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  creationTimestamp: "2027-01-01T06:42:28Z"
  generation: 1
  labels:
    sluice.dev/run: git-20270101-r2
    sluice.dev/strategy: git
  name: git-dev-image-bcec43
  namespace: git
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: git-dev
    uid: ec6a3436-6e6b-4aaa-bf27-fd61edfcd214
  resourceVersion: "5364"
  uid: 3f4cb029-8724-4cc4-a1ae-2e5a83ecbce6
spec:
  attempt: 1
  clusterName: git-dev
  fromVersion: v1.34.6
  runRef:
    name: git-20270101-r2
    uid: 349c2f10-8768-41a2-a663-bcc4b5eec906
  sequence: 5
  stageName: dev
  startBefore: "2027-01-01T06:47:28Z"
  upgrade:
    nodeImages:
    - AKSUbuntu-2204gen2containerd-202602.13.0
    type: NodeImageOnly
status:
  conditions:
  - lastTransitionTime: "2027-01-01T06:42:28Z"
    message: Azure is upgrading pool "system" to AKSUbuntu-2204gen2containerd-202602.13.0
    observedGeneration: 1
    reason: UpgradingPools
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T06:42:28Z"
    message: Azure is upgrading pool "system" to AKSUbuntu-2204gen2containerd-202602.13.0
    observedGeneration: 1
    reason: UpgradingPools
    status: "True"
    type: Reconciling
  observedGeneration: 1
  phase: Updating
  pools:
  - acceptTime: "2027-01-01T06:42:29Z"
    from: AKSUbuntu-2204gen2containerd-202602.06.0
    name: system
    operation: 5aa2d109-640c-4416-9455-f968c4e8c692
    requestTime: "2027-01-01T06:42:28Z"
    to: AKSUbuntu-2204gen2containerd-202602.13.0
  - from: AKSUbuntu-2204gen2containerd-202602.06.0
    name: user
    to: AKSUbuntu-2204gen2containerd-202602.13.0
  startTime: "2027-01-01T06:42:28Z"
---
apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  creationTimestamp: "2027-01-01T06:42:18Z"
  generation: 1
  labels:
    sluice.dev/run: git-20270101
    sluice.dev/strategy: git
  name: git-prod-image-26e9a7
  namespace: git
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: git-prod
    uid: e9183eb8-71fd-4f9a-b766-b38b2f50a6b6
  resourceVersion: "5316"
  uid: c7f96d65-0ab4-478a-a03a-2be70fad122c
spec:
  attempt: 2
  clusterName: git-prod
  fromVersion: v1.34.6
  runRef:
    name: git-20270101
    uid: 8dae26d0-a516-4371-931f-5cd63c37152d
  sequence: 3
  stageName: prod
  startBefore: "2027-01-01T06:47:18Z"
  upgrade:
    nodeImages:
    - AKSUbuntu-2204gen2containerd-202602.06.0
    type: NodeImageOnly
status:
  completionTime: "2027-01-01T06:42:22Z"
  conditions:
  - lastTransitionTime: "2027-01-01T06:42:22Z"
    message: Every pool has its new node image
    observedGeneration: 1
    reason: Succeeded
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-01T06:42:22Z"
    message: Azure confirms every pool, and the nodes are Ready with their new image
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: WorkersUpgraded
  observedGeneration: 1
  phase: Succeeded
  pools:
  - acceptTime: "2027-01-01T06:42:19Z"
    completionTime: "2027-01-01T06:42:20Z"
    from: AKSUbuntu-2204gen2containerd-202601.13.0
    name: system
    operation: 0a870057-b84f-4271-bf75-68a632603413
    requestTime: "2027-01-01T06:42:18Z"
    to: AKSUbuntu-2204gen2containerd-202602.06.0
  - acceptTime: "2027-01-01T06:42:21Z"
    completionTime: "2027-01-01T06:42:22Z"
    from: AKSUbuntu-2204gen2containerd-202601.13.0
    name: user
    operation: 47e00a6e-bcef-4954-b3bf-a18b43b5b80a
    requestTime: "2027-01-01T06:42:20Z"
    to: AKSUbuntu-2204gen2containerd-202602.06.0
  startTime: "2027-01-01T06:42:18Z"
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateApproval
metadata:
  creationTimestamp: "2027-01-01T06:42:18Z"
  generateName: git-20270101-
  generation: 1
  labels:
    sluice.dev/run: git-20270101
  name: git-20270101-778vg
  resourceVersion: "5275"
  uid: 55347851-dba2-417e-b364-9f792272d892
spec:
  approver:
    username: admin
  attempt: 2
  decision: Approve
  gateName: sign-off
  runRef:
    name: git-20270101
    uid: 8dae26d0-a516-4371-931f-5cd63c37152d
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateMember
metadata:
  creationTimestamp: "2027-01-01T06:41:21Z"
  generation: 1
  labels:
    sluice.dev/strategy: git
  name: git-dev
  namespace: git
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: git-dev
    uid: ec6a3436-6e6b-4aaa-bf27-fd61edfcd214
  resourceVersion: "5377"
  uid: bcd63cfe-86aa-4e46-be4a-8fb42a26000e
status:
  cause:
    message: The cluster is taking its step
    reason: Updating
    since: "2027-01-01T06:42:28Z"
  clusterClass:
    current: aks-v2
  permitName: git-dev-image-bcec43
  region: git
  runs:
  - cause:
      message: The cluster is taking its step
      reason: Updating
      since: "2027-01-01T06:42:28Z"
    name: git-20270101-r2
    state: Updating
    uid: 58f7b181-50d6-4e53-8506-002196098b64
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
  creationTimestamp: "2027-01-01T06:41:21Z"
  generation: 1
  labels:
    sluice.dev/strategy: git
  name: git-prod
  namespace: git
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: git-prod
    uid: e9183eb8-71fd-4f9a-b766-b38b2f50a6b6
  resourceVersion: "5378"
  uid: edb70fc1-9fe5-44f0-9032-e27c6adff754
status:
  cause:
    message: 'Run "git-20270101-r2" was deleted or cancelled while clusters were bumped
      to new node images. This one takes its place, suspended. To give up, take the
      bumps back. To go on: kubectl sluice resume git-20270101-r2'
    reason: Suspended
    remedies:
    - action: Resume
      command: kubectl sluice resume git-20270101-r2
    since: "2027-01-01T06:42:28Z"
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
      since: "2027-01-01T06:42:28Z"
    name: git-20270101-r2
    state: Pending
    uid: 58f7b181-50d6-4e53-8506-002196098b64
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
    sluice.dev/audit: '[{"sequence":1,"time":"2027-01-01T06:42:08Z","user":"system:serviceaccount:sluice-system:sluice-manager","action":"Create"},{"sequence":2,"time":"2027-01-01T06:42:08Z","user":"","action":"Rule","subject":"settings","comment":"{\"versionSource\":\"Git\",\"clusterSelector\":{\"matchLabels\":{\"fleet\":\"git\"}},\"enforcement\":\"Enforce\",\"clusterTimeout\":\"6h\",\"classEdits\":\"Refuse\"}","key":"rule/881fed5485"},{"sequence":3,"time":"2027-01-01T06:42:08Z","user":"","action":"Rule","subject":"gates
      of stage prod","comment":"{\"name\":\"prod\",\"beforeGates\":[{\"name\":\"sign-off\",\"appliesTo\":[\"Minor\",\"Patch\",\"NodeImage\",\"ClusterClass\"],\"approval\":{}}]}","key":"rule/760a9eeb5a"},{"sequence":4,"time":"2027-01-01T06:42:08Z","user":"","action":"Rule","subject":"selectors
      and limits of stage dev","comment":"{\"name\":\"dev\"}","key":"rule/121b72f437"},{"sequence":5,"time":"2027-01-01T06:42:08Z","user":"","action":"Rule","subject":"selectors
      and limits of stage prod","comment":"{\"name\":\"prod\"}","key":"rule/e4af9038af"},{"sequence":6,"time":"2027-01-01T06:42:14Z","user":"admin","action":"Retry","subject":"attempt
      2"},{"sequence":7,"time":"2027-01-01T06:42:18Z","user":"admin","action":"Approve","subject":"gate
      sign-off","key":"decision/55347851-dba2-417e-b364-9f792272d892"}]'
    sluice.dev/notified: '{}'
    sluice.dev/profile-attempt: e3ada7c98f/97db32691b
    sluice.dev/state: Completed
  creationTimestamp: "2027-01-01T06:42:08Z"
  generation: 2
  labels:
    sluice.dev/automatic: profile
    sluice.dev/profile: git
    sluice.dev/strategy: git
  name: git-20270101
  resourceVersion: "5324"
  uid: 8dae26d0-a516-4371-931f-5cd63c37152d
spec:
  attempt: 2
  priority: 0
  strategyName: git
  upgrade:
    nodeImageSelection: Consistent
    type: NodeImageOnly
status:
  completionTime: "2027-01-01T06:42:22Z"
  conditions:
  - lastTransitionTime: "2027-01-01T06:42:22Z"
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
    time: "2027-01-01T06:42:08Z"
  - event: ClusterFailed
    message: 'git/git-dev: Pool "user" failed in Azure (UpgradeFailed): Draining a
      node of pool user failed: an eviction was answered with Too Many Requests, because
      PodDisruptionBudget shop/cart allows no disruption. Fix it, then: kubectl sluice
      retry git-20270101'
    sequence: 2
    stageName: dev
    time: "2027-01-01T06:42:13Z"
  - event: Halted
    message: 'git/git-dev: Pool "user" failed in Azure (UpgradeFailed): Draining a
      node of pool user failed: an eviction was answered with Too Many Requests, because
      PodDisruptionBudget shop/cart allows no disruption. Fix it, then: kubectl sluice
      retry git-20270101'
    sequence: 3
    stageName: dev
    time: "2027-01-01T06:42:13Z"
  - event: Retried
    message: Attempt 2 has begun
    sequence: 4
    time: "2027-01-01T06:42:14Z"
  - event: StageCompleted
    message: Stage "dev" has proven the new node images
    sequence: 5
    stageName: dev
    time: "2027-01-01T06:42:17Z"
  - event: ApprovalNeeded
    message: 'Gate "sign-off" of stage "prod" needs approval for the new node images.
      To give it: kubectl sluice approve git-20270101 sign-off'
    sequence: 6
    stageName: prod
    time: "2027-01-01T06:42:17Z"
  - event: GateOpened
    message: Gate "sign-off" was approved by admin
    sequence: 7
    stageName: prod
    time: "2027-01-01T06:42:18Z"
  - event: StageCompleted
    message: Stage "prod" has proven the new node images
    sequence: 8
    stageName: prod
    time: "2027-01-01T06:42:22Z"
  - event: Completed
    message: The rollout of the new node images is complete
    sequence: 9
    time: "2027-01-01T06:42:22Z"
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
  retryTime: "2027-01-01T06:42:14Z"
  stages:
  - clusters: 1
    completionTime: "2027-01-01T06:42:17Z"
    done: 1
    members: UhWdQg==
    name: dev
    phase: Completed
    selectorHash: 775714a3f5
    startTime: "2027-01-01T06:42:08Z"
  - clusters: 1
    completionTime: "2027-01-01T06:42:22Z"
    done: 1
    gates:
    - message: Gate "sign-off" was approved by admin
      name: sign-off
      openTime: "2027-01-01T06:42:18Z"
      phase: Open
      startTime: "2027-01-01T06:42:17Z"
    members: Akv0mA==
    name: prod
    phase: Completed
    selectorHash: 775714a3f5
    startTime: "2027-01-01T06:42:17Z"
  startTime: "2027-01-01T06:42:08Z"
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateRun
metadata:
  annotations:
    sluice.dev/audit: '[{"sequence":1,"time":"2027-01-01T06:42:28Z","user":"system:serviceaccount:sluice-system:sluice-manager","action":"Create"},{"sequence":2,"time":"2027-01-01T06:42:28Z","user":"system:serviceaccount:sluice-system:sluice-manager","action":"Suspend"},{"sequence":3,"time":"2027-01-01T06:42:28Z","user":"","action":"Rule","subject":"settings","comment":"{\"versionSource\":\"Git\",\"clusterSelector\":{\"matchLabels\":{\"fleet\":\"git\"}},\"enforcement\":\"Enforce\",\"clusterTimeout\":\"6h\",\"classEdits\":\"Refuse\"}","key":"rule/881fed5485"},{"sequence":4,"time":"2027-01-01T06:42:28Z","user":"","action":"Rule","subject":"gates
      of stage prod","comment":"{\"name\":\"prod\",\"beforeGates\":[{\"name\":\"sign-off\",\"appliesTo\":[\"Minor\",\"Patch\",\"NodeImage\",\"ClusterClass\"],\"approval\":{}}]}","key":"rule/760a9eeb5a"},{"sequence":5,"time":"2027-01-01T06:42:28Z","user":"","action":"Rule","subject":"selectors
      and limits of stage dev","comment":"{\"name\":\"dev\"}","key":"rule/121b72f437"},{"sequence":6,"time":"2027-01-01T06:42:28Z","user":"","action":"Rule","subject":"selectors
      and limits of stage prod","comment":"{\"name\":\"prod\"}","key":"rule/e4af9038af"}]'
    sluice.dev/notified: '{}'
    sluice.dev/profile-attempt: 5f9f92871b/1be6764383
    sluice.dev/replaces: git-20270101-r2
  creationTimestamp: "2027-01-01T06:42:28Z"
  generation: 1
  labels:
    sluice.dev/automatic: profile
    sluice.dev/profile: git
    sluice.dev/strategy: git
  name: git-20270101-r2
  resourceVersion: "5379"
  uid: 58f7b181-50d6-4e53-8506-002196098b64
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
  - lastTransitionTime: "2027-01-01T06:42:28Z"
    message: 'Run "git-20270101-r2" was deleted or cancelled while clusters were bumped
      to new node images. This one takes its place, suspended. To give up, take the
      bumps back. To go on: kubectl sluice resume git-20270101-r2'
    observedGeneration: 1
    reason: Suspended
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T06:42:28Z"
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
