apiVersion: sluice.dev/v1alpha1
kind: AutoUpgradeProfile
metadata:
  annotations:
    sluice.dev/profile-record: '{"awaited":{"name":"git-20270101","attempt":"e3ada7c98f/97db32691b"}}'
  creationTimestamp: "2027-01-01T06:42:07Z"
  generation: 1
  name: git
  resourceVersion: "5226"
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
    message: 'Run "git-20270101" is halted, and no other follows until it has completed.
      See: kubectl sluice get git-20270101. To go on: kubectl sluice retry git-20270101'
    observedGeneration: 1
    reason: RunHalted
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T06:42:13Z"
    message: 'Run "git-20270101" is halted, and no other follows until it has completed.
      See: kubectl sluice get git-20270101. To go on: kubectl sluice retry git-20270101'
    observedGeneration: 1
    reason: RunHalted
    status: "True"
    type: Stalled
  nodeImages:
  - firstSeen: "2027-01-01T06:42:08Z"
    image: AKSUbuntu-2204gen2containerd-202602.06.0
  observedGeneration: 1
  remedies:
  - action: Show
    command: kubectl sluice get git-20270101
  - action: Retry
    command: kubectl sluice retry git-20270101
  runs:
  - name: git-20270101
    release: e3ada7c98f
    work: 97db32691b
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
  resourceVersion: "5223"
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
      shop/cart allows no disruption. Fix it, then: kubectl sluice retry git-20270101'
    observedGeneration: 1
    reason: AzureError
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T06:42:13Z"
    message: 'Pool "user" failed in Azure (UpgradeFailed): Draining a node of pool
      user failed: an eviction was answered with Too Many Requests, because PodDisruptionBudget
      shop/cart allows no disruption. Fix it, then: kubectl sluice retry git-20270101'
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
  remedies:
  - action: Retry
    command: kubectl sluice retry git-20270101
  startTime: "2027-01-01T06:42:09Z"
---
apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  creationTimestamp: "2027-01-01T06:42:01Z"
  generation: 1
  labels:
    sluice.dev/run: git-class-aks-v2
    sluice.dev/strategy: git
  name: git-prod-aks-v2-33d0fd
  namespace: git
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: git-prod
    uid: e9183eb8-71fd-4f9a-b766-b38b2f50a6b6
  resourceVersion: "5121"
  uid: 996cbbd9-b354-4178-bf93-419ae3223eac
spec:
  attempt: 1
  clusterName: git-prod
  fromVersion: v1.34.6
  requestedBy: admin
  runRef:
    name: git-class-aks-v2
    uid: af2ee485-34f9-4f24-b8b9-42a15bb45dc1
  sequence: 2
  stageName: prod
  startBefore: "2027-01-01T06:47:01Z"
  upgrade:
    clusterClass:
      from: aks
      name: aks-v2
      namespace: git
      revision: 2187060f32
    type: ClusterClass
status:
  completionTime: "2027-01-01T06:42:06Z"
  conditions:
  - lastTransitionTime: "2027-01-01T06:42:06Z"
    message: The cluster has class aks-v2
    observedGeneration: 1
    reason: Succeeded
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-01T06:42:04Z"
    message: CAPI has applied class aks-v2, and CAPZ has handed the result to ASO
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ClassApplied
  - lastTransitionTime: "2027-01-01T06:42:06Z"
    message: ASO has sent every object as the class has it, and Azure has finished
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ClassSent
  - lastTransitionTime: "2027-01-01T06:42:06Z"
    message: Azure confirms the cluster and every pool, and the nodes are Ready
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: WorkersUpgraded
  - lastTransitionTime: "2027-01-01T06:42:06Z"
    message: Azure confirms the control plane, and its checks have passed
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ControlPlaneUpgraded
  observedGeneration: 1
  phase: Succeeded
  startTime: "2027-01-01T06:42:01Z"
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateApproval
metadata:
  creationTimestamp: "2027-01-01T06:42:00Z"
  generateName: git-class-aks-v2-
  generation: 1
  labels:
    sluice.dev/run: git-class-aks-v2
  name: git-class-aks-v2-6tl7s
  resourceVersion: "4995"
  uid: 70f2e7d2-642b-4daf-a1c9-c362ce1b8992
spec:
  approver:
    username: admin
  attempt: 1
  decision: Approve
  gateName: sign-off
  runRef:
    name: git-class-aks-v2
    uid: af2ee485-34f9-4f24-b8b9-42a15bb45dc1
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
  resourceVersion: "5228"
  uid: bcd63cfe-86aa-4e46-be4a-8fb42a26000e
status:
  cause:
    message: 'Pool "user" failed in Azure (UpgradeFailed): Draining a node of pool
      user failed: an eviction was answered with Too Many Requests, because PodDisruptionBudget
      shop/cart allows no disruption. Fix it, then: kubectl sluice retry git-20270101'
    reason: ClusterFailed
    remedies:
    - action: Retry
      command: kubectl sluice retry git-20270101
    since: "2027-01-01T06:42:13Z"
  clusterClass:
    current: aks-v2
  permitName: git-dev-image-7874fd
  region: git
  runs:
  - cause:
      message: 'Pool "user" failed in Azure (UpgradeFailed): Draining a node of pool
        user failed: an eviction was answered with Too Many Requests, because PodDisruptionBudget
        shop/cart allows no disruption. Fix it, then: kubectl sluice retry git-20270101'
      reason: ClusterFailed
      remedies:
      - action: Retry
        command: kubectl sluice retry git-20270101
      since: "2027-01-01T06:42:13Z"
    name: git-20270101
    state: Failed
    uid: 8dae26d0-a516-4371-931f-5cd63c37152d
  stageName: dev
  state: Failed
  strategies:
  - git
  support:
    minorsBehind: 1
    newest: v1.35.2
    patchSupported: true
    path:
    - v1.35.2
    status: Supported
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
  resourceVersion: "5229"
  uid: edb70fc1-9fe5-44f0-9032-e27c6adff754
status:
  cause:
    facts:
      clusterRef:
        name: git-dev
        namespace: git
    message: 'git/git-dev: Pool "user" failed in Azure (UpgradeFailed): Draining a
      node of pool user failed: an eviction was answered with Too Many Requests, because
      PodDisruptionBudget shop/cart allows no disruption. Fix it, then: kubectl sluice
      retry git-20270101'
    reason: ClusterFailed
    remedies:
    - action: Retry
      command: kubectl sluice retry git-20270101
    since: "2027-01-01T06:42:13Z"
  clusterClass:
    current: aks-v2
  region: git
  runs:
  - cause:
      facts:
        clusterRef:
          name: git-dev
          namespace: git
      message: 'git/git-dev: Pool "user" failed in Azure (UpgradeFailed): Draining
        a node of pool user failed: an eviction was answered with Too Many Requests,
        because PodDisruptionBudget shop/cart allows no disruption. Fix it, then:
        kubectl sluice retry git-20270101'
      reason: ClusterFailed
      remedies:
      - action: Retry
        command: kubectl sluice retry git-20270101
      since: "2027-01-01T06:42:13Z"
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
      and limits of stage prod","comment":"{\"name\":\"prod\"}","key":"rule/e4af9038af"}]'
    sluice.dev/notified: '{}'
    sluice.dev/profile-attempt: e3ada7c98f/97db32691b
    sluice.dev/state: Halted
  creationTimestamp: "2027-01-01T06:42:08Z"
  generation: 1
  labels:
    sluice.dev/automatic: profile
    sluice.dev/profile: git
    sluice.dev/strategy: git
  name: git-20270101
  resourceVersion: "5227"
  uid: 8dae26d0-a516-4371-931f-5cd63c37152d
spec:
  attempt: 1
  priority: 0
  strategyName: git
  upgrade:
    nodeImageSelection: Consistent
    type: NodeImageOnly
status:
  conditions:
  - lastTransitionTime: "2027-01-01T06:42:08Z"
    message: 'git/git-dev: Pool "user" failed in Azure (UpgradeFailed): Draining a
      node of pool user failed: an eviction was answered with Too Many Requests, because
      PodDisruptionBudget shop/cart allows no disruption. Fix it, then: kubectl sluice
      retry git-20270101'
    observedGeneration: 1
    reason: ClusterFailed
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T06:42:13Z"
    message: 'git/git-dev: Pool "user" failed in Azure (UpgradeFailed): Draining a
      node of pool user failed: an eviction was answered with Too Many Requests, because
      PodDisruptionBudget shop/cart allows no disruption. Fix it, then: kubectl sluice
      retry git-20270101'
    observedGeneration: 1
    reason: ClusterFailed
    status: "True"
    type: Stalled
  currentStage: dev
  exceptions:
  - clusters:
    - message: 'Pool "user" failed in Azure (UpgradeFailed): Draining a node of pool
        user failed: an eviction was answered with Too Many Requests, because PodDisruptionBudget
        shop/cart allows no disruption. Fix it, then: kubectl sluice retry git-20270101'
      name: git-dev
      namespace: git
    count: 1
    reason: ClusterFailed
  facts:
    clusterRef:
      name: git-dev
      namespace: git
  failedSteps: 1
  halt:
    message: 'git/git-dev: Pool "user" failed in Azure (UpgradeFailed): Draining a
      node of pool user failed: an eviction was answered with Too Many Requests, because
      PodDisruptionBudget shop/cart allows no disruption. Fix it, then: kubectl sluice
      retry git-20270101'
    reason: ClusterFailed
    time: "2027-01-01T06:42:13Z"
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
  nodeImages:
  - AKSUbuntu-2204gen2containerd-202602.06.0
  observedAttempt: 1
  observedGeneration: 1
  phase: Halted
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
  - action: Retry
    command: kubectl sluice retry git-20270101
  stages:
  - clusters: 1
    failed: 1
    name: dev
    phase: Updating
    selectorHash: 775714a3f5
    startTime: "2027-01-01T06:42:08Z"
  - clusters: 1
    name: prod
    phase: Pending
    selectorHash: 775714a3f5
    waiting: 1
  startTime: "2027-01-01T06:42:08Z"
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateRun
metadata:
  annotations:
    sluice.dev/audit: '[{"sequence":1,"time":"2027-01-01T06:41:50Z","user":"system:serviceaccount:sluice-system:sluice-manager","action":"Create"},{"sequence":2,"time":"2027-01-01T06:41:50Z","user":"","action":"Rule","subject":"settings","comment":"{\"versionSource\":\"Git\",\"clusterSelector\":{\"matchLabels\":{\"fleet\":\"git\"}},\"enforcement\":\"Enforce\",\"clusterTimeout\":\"6h\",\"classEdits\":\"Refuse\"}","key":"rule/881fed5485"},{"sequence":3,"time":"2027-01-01T06:41:50Z","user":"","action":"Rule","subject":"gates
      of stage prod","comment":"{\"name\":\"prod\",\"beforeGates\":[{\"name\":\"sign-off\",\"appliesTo\":[\"Minor\",\"Patch\",\"NodeImage\",\"ClusterClass\"],\"approval\":{}}]}","key":"rule/760a9eeb5a"},{"sequence":4,"time":"2027-01-01T06:41:50Z","user":"","action":"Rule","subject":"selectors
      and limits of stage dev","comment":"{\"name\":\"dev\"}","key":"rule/121b72f437"},{"sequence":5,"time":"2027-01-01T06:41:50Z","user":"","action":"Rule","subject":"selectors
      and limits of stage prod","comment":"{\"name\":\"prod\"}","key":"rule/e4af9038af"},{"sequence":6,"time":"2027-01-01T06:42:00Z","user":"admin","action":"Approve","subject":"gate
      sign-off","key":"decision/70f2e7d2-642b-4daf-a1c9-c362ce1b8992"}]'
    sluice.dev/notified: '{}'
    sluice.dev/state: Completed
  creationTimestamp: "2027-01-01T06:41:50Z"
  generation: 1
  labels:
    sluice.dev/automatic: bump
    sluice.dev/strategy: git
  name: git-class-aks-v2
  resourceVersion: "5132"
  uid: af2ee485-34f9-4f24-b8b9-42a15bb45dc1
spec:
  attempt: 1
  priority: 0
  strategyName: git
  upgrade:
    clusterClass:
      name: aks-v2
    nodeImageSelection: Latest
    type: ClusterClass
status:
  changeTypes:
  - ClusterClass
  clusterClass:
    revisions:
    - 2187060f32
  completionTime: "2027-01-01T06:42:06Z"
  conditions:
  - lastTransitionTime: "2027-01-01T06:42:06Z"
    message: The rollout of class aks-v2 is complete
    observedGeneration: 1
    reason: Completed
    status: "True"
    type: Ready
  history:
  - event: Started
    message: 'Run "git-class-aks-v2" has started: class aks-v2 across 2 clusters'
    sequence: 1
    time: "2027-01-01T06:41:53Z"
  - event: StageCompleted
    message: Stage "dev" has proven class aks-v2
    sequence: 2
    stageName: dev
    time: "2027-01-01T06:41:59Z"
  - event: ApprovalNeeded
    message: 'Gate "sign-off" of stage "prod" needs approval for class aks-v2. To
      give it: kubectl sluice approve git-class-aks-v2 sign-off'
    sequence: 3
    stageName: prod
    time: "2027-01-01T06:41:59Z"
  - event: GateOpened
    message: Gate "sign-off" was approved by admin
    sequence: 4
    stageName: prod
    time: "2027-01-01T06:42:00Z"
  - event: StageCompleted
    message: Stage "prod" has proven class aks-v2
    sequence: 5
    stageName: prod
    time: "2027-01-01T06:42:06Z"
  - event: Completed
    message: The rollout of class aks-v2 is complete
    sequence: 6
    time: "2027-01-01T06:42:06Z"
  observedAttempt: 1
  observedGeneration: 1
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
  stages:
  - clusters: 1
    completionTime: "2027-01-01T06:41:59Z"
    done: 1
    members: UhWdQg==
    name: dev
    phase: Completed
    selectorHash: 775714a3f5
    startTime: "2027-01-01T06:41:53Z"
  - clusters: 1
    completionTime: "2027-01-01T06:42:06Z"
    done: 1
    gates:
    - message: Gate "sign-off" was approved by admin
      name: sign-off
      openTime: "2027-01-01T06:42:00Z"
      phase: Open
      startTime: "2027-01-01T06:41:59Z"
    members: Akv0mA==
    name: prod
    phase: Completed
    selectorHash: 775714a3f5
    startTime: "2027-01-01T06:41:59Z"
  startTime: "2027-01-01T06:41:53Z"
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateStrategy
metadata:
  annotations:
    sluice.dev/author: '{"user":"admin","time":"2027-01-01T06:41:20Z"}'
  creationTimestamp: "2027-01-01T06:41:20Z"
  generation: 1
  name: git
  resourceVersion: "5128"
  uid: f6f5af06-fe79-494f-9a70-6dc1c01b3ab0
spec:
  classEdits: Refuse
  clusterSelector:
    matchLabels:
      fleet: git
  clusterTimeout: 6h
  enforcement: Enforce
  historyLimit: 20
  stages:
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
  versionSource: Git
status:
  clusters: 2
  conditions:
  - lastTransitionTime: "2027-01-01T06:41:20Z"
    message: Governing 2 clusters
    observedGeneration: 1
    reason: Governing
    status: "True"
    type: Ready
  observedGeneration: 1
  proofs:
  - change: v1.34.6
    gatesHash: none
    members: UhWdQg==
    runRef:
      name: git-v1-34-6
      uid: 4c1cb193-657c-4a40-a55f-302ab7e93798
    selectorHash: 775714a3f5
    stageName: dev
    time: "2027-01-01T06:41:36Z"
  - change: v1.34.6
    gatesHash: none
    members: Akv0mA==
    runRef:
      name: git-v1-34-6
      uid: 4c1cb193-657c-4a40-a55f-302ab7e93798
    selectorHash: 775714a3f5
    stageName: prod
    time: "2027-01-01T06:41:48Z"
  - change: class aks-v2@2187060f32
    gatesHash: none
    members: UhWdQg==
    runRef:
      name: git-class-aks-v2
      uid: af2ee485-34f9-4f24-b8b9-42a15bb45dc1
    selectorHash: 775714a3f5
    stageName: dev
    time: "2027-01-01T06:41:59Z"
  - change: class aks-v2@2187060f32
    gatesHash: none
    members: Akv0mA==
    runRef:
      name: git-class-aks-v2
      uid: af2ee485-34f9-4f24-b8b9-42a15bb45dc1
    selectorHash: 775714a3f5
    stageName: prod
    time: "2027-01-01T06:42:06Z"
  stages:
  - clusters: 1
    name: dev
    provenVersion: v1.34.6
    selectorHash: 775714a3f5
  - clusters: 1
    name: prod
    provenVersion: v1.34.6
    selectorHash: 775714a3f5
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  annotations:
    sluice.dev/author: '{"user":"admin","time":"2027-01-01T06:41:22Z"}'
    topology.internal.cluster.x-k8s.io/upgrade-step: ""
  creationTimestamp: "2027-01-01T06:40:08Z"
  finalizers:
  - cluster.cluster.x-k8s.io
  generation: 5
  labels:
    cluster.x-k8s.io/cluster-name: git-prod
    fleet: git
    sluice.dev/group: prod
    topology.cluster.x-k8s.io/owned: ""
  name: git-prod
  namespace: git
  uid: e9183eb8-71fd-4f9a-b766-b38b2f50a6b6
spec:
  controlPlaneEndpoint:
    host: git-prod.hcp.git.aks.invalid
    port: 443
  controlPlaneRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: AzureASOManagedControlPlane
    name: git-prod-l2m5t
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: AzureASOManagedCluster
    name: git-prod-rz59j
  topology:
    classRef:
      name: aks-v2
    controlPlane:
      metadata:
        annotations:
          sluice.dev/class-step: git-prod-aks-v2-33d0fd
    variables:
    - name: location
      value: git
    - name: vmSize
      value: Standard_D2s_v5
    - name: maxSurge
      value: 10%
    - name: nodeOSChannel
      value: NodeImage
    - name: owner
      value: shop
    version: v1.34.6
    workers:
      machinePools:
      - class: system
        name: system
        replicas: 1
      - class: user
        name: user
        replicas: 1
