apiVersion: sluice.dev/v1alpha1
kind: AutoUpgradeProfile
metadata:
  annotations:
    sluice.dev/profile-record: '{"awaited":{"name":"git-20270101","attempt":"e3ada7c98f/97db32691b"}}'
  creationTimestamp: "2027-01-01T06:42:07Z"
  generation: 1
  name: git
  resourceVersion: "5245"
  uid: 8c98fb8f-0da4-46cd-9c6b-03d288eb81e4
spec:
  channel: NodeImage
  nodeImageSelection: Consistent
  priority: 0
  strategyName: git
status:
  activeRun: git-20270101
  conditions:
  - lastTransitionTime: "2027-01-01T06:42:07Z"
    message: 'Run "git-20270101" is unfinished, and no other follows until it has
      completed. See: kubectl sluice get git-20270101'
    observedGeneration: 1
    reason: Updating
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T06:42:14Z"
    message: 'Run "git-20270101" is unfinished, and no other follows until it has
      completed. See: kubectl sluice get git-20270101'
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Reconciling
  nodeImages:
  - firstSeen: "2027-01-01T06:42:08Z"
    image: AKSUbuntu-2204gen2containerd-202602.06.0
  observedGeneration: 1
  remedies:
  - action: Show
    command: kubectl sluice get git-20270101
  runs:
  - name: git-20270101
    release: e3ada7c98f
    work: 97db32691b
---
apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  creationTimestamp: "2027-01-01T06:42:14Z"
  generation: 1
  labels:
    sluice.dev/run: git-20270101
    sluice.dev/strategy: git
  name: git-dev-image-78457b
  namespace: git
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: git-dev
    uid: ec6a3436-6e6b-4aaa-bf27-fd61edfcd214
  resourceVersion: "5263"
  uid: 921984a1-636a-4024-9465-d31962e64ac5
spec:
  attempt: 2
  clusterName: git-dev
  fromVersion: v1.34.6
  resumes: true
  runRef:
    name: git-20270101
    uid: 8dae26d0-a516-4371-931f-5cd63c37152d
  sequence: 4
  stageName: dev
  startBefore: "2027-01-01T06:47:14Z"
  upgrade:
    nodeImages:
    - AKSUbuntu-2204gen2containerd-202602.06.0
    type: NodeImageOnly
status:
  completionTime: "2027-01-01T06:42:17Z"
  conditions:
  - lastTransitionTime: "2027-01-01T06:42:17Z"
    message: Every pool has its new node image
    observedGeneration: 1
    reason: Succeeded
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-01T06:42:17Z"
    message: Azure confirms every pool, and the nodes are Ready with their new image
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: WorkersUpgraded
  observedGeneration: 1
  phase: Succeeded
  pools:
  - acceptTime: "2027-01-01T06:42:16Z"
    completionTime: "2027-01-01T06:42:17Z"
    from: AKSUbuntu-2204gen2containerd-202602.06.0
    name: user
    operation: 48a93c42-dd76-4dbc-a1ac-7c1109d76e45
    requestTime: "2027-01-01T06:42:15Z"
    to: AKSUbuntu-2204gen2containerd-202602.06.0
  startTime: "2027-01-01T06:42:15Z"
---
apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  annotations:
    sluice.dev/failure: '{"reason":"AzureError","code":"UpgradeFailed","message":"Pool
      \"user\" failed in Azure (UpgradeFailed): Draining a node of pool user failed:
      an eviction was answered with Too Many Requests, because PodDisruptionBudget
      shop/cart allows no disruption","time":"2027-01-01T06:42:13Z"}'
  creationTimestamp: "2027-01-01T06:42:09Z"
  generation: 1
  labels:
    sluice.dev/run: git-20270101
    sluice.dev/strategy: git
  name: git-dev-image-7874fd
  namespace: git
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: git-dev
    uid: ec6a3436-6e6b-4aaa-bf27-fd61edfcd214
  resourceVersion: "5241"
  uid: 0da17910-f93d-4c93-9cc9-452401f20e33
spec:
  attempt: 1
  clusterName: git-dev
  fromVersion: v1.34.6
  runRef:
    name: git-20270101
    uid: 8dae26d0-a516-4371-931f-5cd63c37152d
  sequence: 3
  stageName: dev
  startBefore: "2027-01-01T06:47:09Z"
  upgrade:
    nodeImages:
    - AKSUbuntu-2204gen2containerd-202602.06.0
    type: NodeImageOnly
status:
  completionTime: "2027-01-01T06:42:13Z"
  conditions:
  - lastTransitionTime: "2027-01-01T06:42:09Z"
    message: 'Pool "user" failed in Azure (UpgradeFailed): Draining a node of pool
      user failed: an eviction was answered with Too Many Requests, because PodDisruptionBudget
      shop/cart allows no disruption. Run "git-20270101" has been retried since'
    observedGeneration: 1
    reason: AzureError
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T06:42:13Z"
    message: 'Pool "user" failed in Azure (UpgradeFailed): Draining a node of pool
      user failed: an eviction was answered with Too Many Requests, because PodDisruptionBudget
      shop/cart allows no disruption. Run "git-20270101" has been retried since'
    observedGeneration: 1
    reason: AzureError
    status: "True"
    type: Stalled
  failure:
    code: UpgradeFailed
    message: 'Pool "user" failed in Azure (UpgradeFailed): Draining a node of pool
      user failed: an eviction was answered with Too Many Requests, because PodDisruptionBudget
      shop/cart allows no disruption'
    reason: AzureError
  observedGeneration: 1
  phase: Failed
  pools:
  - acceptTime: "2027-01-01T06:42:10Z"
    completionTime: "2027-01-01T06:42:11Z"
    from: AKSUbuntu-2204gen2containerd-202601.13.0
    name: system
    operation: f88028b3-3109-41eb-a5bd-0807eccac3b9
    requestTime: "2027-01-01T06:42:09Z"
    to: AKSUbuntu-2204gen2containerd-202602.06.0
  - acceptTime: "2027-01-01T06:42:12Z"
    from: AKSUbuntu-2204gen2containerd-202601.13.0
    name: user
    operation: f2633a0f-512f-433c-8986-145bc82b1aec
    requestTime: "2027-01-01T06:42:11Z"
    to: AKSUbuntu-2204gen2containerd-202602.06.0
  startTime: "2027-01-01T06:42:09Z"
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
  resourceVersion: "5267"
  uid: bcd63cfe-86aa-4e46-be4a-8fb42a26000e
status:
  clusterClass:
    current: aks-v2
  region: git
  runs:
  - name: git-20270101
    state: Done
    uid: 8dae26d0-a516-4371-931f-5cd63c37152d
  stageName: dev
  state: Done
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
  resourceVersion: "5271"
  uid: edb70fc1-9fe5-44f0-9032-e27c6adff754
status:
  cause:
    facts:
      gateName: sign-off
      runName: git-20270101
      stageName: prod
    message: 'Gate "sign-off" of stage "prod" needs approval for the new node images.
      To give it: kubectl sluice approve git-20270101 sign-off'
    reason: WaitingForApproval
    remedies:
    - action: Approve
      command: kubectl sluice approve git-20270101 sign-off
    since: "2027-01-01T06:42:17Z"
  clusterClass:
    current: aks-v2
  region: git
  runs:
  - cause:
      facts:
        gateName: sign-off
        runName: git-20270101
        stageName: prod
      message: 'Gate "sign-off" of stage "prod" needs approval for the new node images.
        To give it: kubectl sluice approve git-20270101 sign-off'
      reason: WaitingForApproval
      remedies:
      - action: Approve
        command: kubectl sluice approve git-20270101 sign-off
      since: "2027-01-01T06:42:17Z"
    name: git-20270101
    state: Pending
    uid: 8dae26d0-a516-4371-931f-5cd63c37152d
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
    sluice.dev/audit: '[{"sequence":1,"time":"2027-01-01T06:42:08Z","user":"system:serviceaccount:sluice-system:sluice-manager","action":"Create"},{"sequence":2,"time":"2027-01-01T06:42:08Z","user":"","action":"Rule","subject":"settings","comment":"{\"versionSource\":\"Git\",\"clusterSelector\":{\"matchLabels\":{\"fleet\":\"git\"}},\"enforcement\":\"Enforce\",\"clusterTimeout\":\"6h\",\"classEdits\":\"Refuse\"}","key":"rule/881fed5485"},{"sequence":3,"time":"2027-01-01T06:42:08Z","user":"","action":"Rule","subject":"gates
      of stage prod","comment":"{\"name\":\"prod\",\"beforeGates\":[{\"name\":\"sign-off\",\"appliesTo\":[\"Minor\",\"Patch\",\"NodeImage\",\"ClusterClass\"],\"approval\":{}}]}","key":"rule/760a9eeb5a"},{"sequence":4,"time":"2027-01-01T06:42:08Z","user":"","action":"Rule","subject":"selectors
      and limits of stage dev","comment":"{\"name\":\"dev\"}","key":"rule/121b72f437"},{"sequence":5,"time":"2027-01-01T06:42:08Z","user":"","action":"Rule","subject":"selectors
      and limits of stage prod","comment":"{\"name\":\"prod\"}","key":"rule/e4af9038af"},{"sequence":6,"time":"2027-01-01T06:42:14Z","user":"admin","action":"Retry","subject":"attempt
      2"}]'
    sluice.dev/notified: '{}'
    sluice.dev/profile-attempt: e3ada7c98f/97db32691b
    sluice.dev/state: Started
  creationTimestamp: "2027-01-01T06:42:08Z"
  generation: 2
  labels:
    sluice.dev/automatic: profile
    sluice.dev/profile: git
    sluice.dev/strategy: git
  name: git-20270101
  resourceVersion: "5269"
  uid: 8dae26d0-a516-4371-931f-5cd63c37152d
spec:
  attempt: 2
  priority: 0
  strategyName: git
  upgrade:
    nodeImageSelection: Consistent
    type: NodeImageOnly
status:
  conditions:
  - lastTransitionTime: "2027-01-01T06:42:08Z"
    message: 'Gate "sign-off" of stage "prod" needs approval for the new node images.
      To give it: kubectl sluice approve git-20270101 sign-off'
    observedGeneration: 2
    reason: WaitingForApproval
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T06:42:14Z"
    message: 'Gate "sign-off" of stage "prod" needs approval for the new node images.
      To give it: kubectl sluice approve git-20270101 sign-off'
    observedGeneration: 2
    reason: WaitingForApproval
    status: "True"
    type: Reconciling
  currentStage: prod
  facts:
    gateName: sign-off
    runName: git-20270101
    stageName: prod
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
  nodeImages:
  - AKSUbuntu-2204gen2containerd-202602.06.0
  observedAttempt: 2
  observedGeneration: 2
  phase: Running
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
  - action: Approve
    command: kubectl sluice approve git-20270101 sign-off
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
    gates:
    - message: 'Gate "sign-off" of stage "prod" needs approval for the new node images.
        To give it: kubectl sluice approve git-20270101 sign-off'
      name: sign-off
      phase: Waiting
      reason: WaitingForApproval
      startTime: "2027-01-01T06:42:17Z"
    name: prod
    phase: BeforeGates
    selectorHash: 775714a3f5
    startTime: "2027-01-01T06:42:17Z"
    waiting: 1
  startTime: "2027-01-01T06:42:08Z"
