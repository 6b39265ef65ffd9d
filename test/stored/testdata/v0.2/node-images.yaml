apiVersion: sluice.dev/v1alpha1
kind: AutoUpgradeProfile
metadata:
  annotations:
    sluice.dev/profile-record: '{"awaited":{"name":"git-20270101","attempt":"e3ada7c98f/bb4825fe7a"}}'
  creationTimestamp: "2027-01-01T09:35:37Z"
  generation: 1
  name: git
  resourceVersion: "4969"
  uid: f0537a19-0f47-4d6f-ae78-d6c337fd13c4
spec:
  channel: NodeImage
  nodeImageSelection: Consistent
  priority: 0
  strategyName: git
status:
  activeRun: git-20270101
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:37Z"
    message: 'Run "git-20270101" is unfinished, and no other follows until it has
      completed. See: kubectl sluice get git-20270101'
    observedGeneration: 1
    reason: Updating
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:43Z"
    message: 'Run "git-20270101" is unfinished, and no other follows until it has
      completed. See: kubectl sluice get git-20270101'
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Reconciling
  nodeImages:
  - firstSeen: "2027-01-01T09:35:37Z"
    image: AKSUbuntu-2204gen2containerd-202602.06.0
  observedGeneration: 1
  remedies:
  - action: Show
    command: kubectl sluice get git-20270101
  runs:
  - name: git-20270101
    release: e3ada7c98f
    work: bb4825fe7a
---
apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  creationTimestamp: "2027-01-01T09:35:43Z"
  generation: 1
  labels:
    sluice.dev/run: git-20270101
    sluice.dev/strategy: git
  name: git-dev-image-538472
  namespace: git
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: git-dev
    uid: 97e17f08-055b-4f10-9ca2-04ea01f4362c
  resourceVersion: "5019"
  uid: 58536cbb-6e32-4a35-aba4-e415886bccb2
spec:
  attempt: 2
  clusterName: git-dev
  fromVersion: v1.34.6
  resumes: true
  runRef:
    name: git-20270101
    uid: d73c32a5-7615-4eff-b600-02b0b1acb70b
  sequence: 4
  stageName: dev
  startBefore: "2027-01-01T09:40:43Z"
  upgrade:
    nodeImages:
    - AKSUbuntu-2204gen2containerd-202602.06.0
    type: NodeImageOnly
status:
  completionTime: "2027-01-01T09:35:45Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:45Z"
    message: Every pool has its new node image
    observedGeneration: 1
    reason: Succeeded
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:45Z"
    message: Azure confirms every pool, and the nodes are Ready with their new image
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: WorkersUpgraded
  observedGeneration: 1
  phase: Succeeded
  pools:
  - acceptTime: "2027-01-01T09:35:44Z"
    completionTime: "2027-01-01T09:35:45Z"
    from: AKSUbuntu-2204gen2containerd-202602.06.0
    name: user
    operation: eceafdfc-ee98-4fce-a927-56e71b51c088
    requestTime: "2027-01-01T09:35:43Z"
    to: AKSUbuntu-2204gen2containerd-202602.06.0
  startTime: "2027-01-01T09:35:43Z"
---
apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  annotations:
    sluice.dev/failure: '{"reason":"AzureError","code":"UpgradeFailed","message":"Pool
      \"user\" failed in Azure (UpgradeFailed): Draining a node of pool user failed:
      an eviction was answered with Too Many Requests, because PodDisruptionBudget
      shop/cart allows no disruption","time":"2027-01-01T09:35:42Z"}'
  creationTimestamp: "2027-01-01T09:35:37Z"
  generation: 1
  labels:
    sluice.dev/run: git-20270101
    sluice.dev/strategy: git
  name: git-dev-image-a727ad
  namespace: git
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: git-dev
    uid: 97e17f08-055b-4f10-9ca2-04ea01f4362c
  resourceVersion: "4964"
  uid: ab5abd4b-fe52-4ff1-a162-278f1d653ae0
spec:
  attempt: 1
  clusterName: git-dev
  fromVersion: v1.34.6
  runRef:
    name: git-20270101
    uid: d73c32a5-7615-4eff-b600-02b0b1acb70b
  sequence: 3
  stageName: dev
  startBefore: "2027-01-01T09:40:37Z"
  upgrade:
    nodeImages:
    - AKSUbuntu-2204gen2containerd-202602.06.0
    type: NodeImageOnly
status:
  completionTime: "2027-01-01T09:35:42Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:37Z"
    message: 'Pool "user" failed in Azure (UpgradeFailed): Draining a node of pool
      user failed: an eviction was answered with Too Many Requests, because PodDisruptionBudget
      shop/cart allows no disruption. Run "git-20270101" has been retried since'
    observedGeneration: 1
    reason: AzureError
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:42Z"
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
  - acceptTime: "2027-01-01T09:35:39Z"
    completionTime: "2027-01-01T09:35:40Z"
    from: AKSUbuntu-2204gen2containerd-202601.13.0
    name: system
    operation: e31259cf-0c01-4c76-86de-a8f725e27a03
    requestTime: "2027-01-01T09:35:38Z"
    to: AKSUbuntu-2204gen2containerd-202602.06.0
  - acceptTime: "2027-01-01T09:35:41Z"
    from: AKSUbuntu-2204gen2containerd-202601.13.0
    name: user
    operation: b668448c-1203-4a09-90d4-4a69d9373ed4
    requestTime: "2027-01-01T09:35:40Z"
    to: AKSUbuntu-2204gen2containerd-202602.06.0
  startTime: "2027-01-01T09:35:38Z"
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
  resourceVersion: "5027"
  uid: fe78bfd7-8b51-4bfb-8305-a71306102b69
status:
  clusterClass:
    current: aks-v2
  region: git
  runs:
  - name: git-20270101
    state: Done
    uid: d73c32a5-7615-4eff-b600-02b0b1acb70b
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
  resourceVersion: "5028"
  uid: 2c284f76-9da7-4779-b085-8bb5534cf6dd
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
    since: "2027-01-01T09:35:45Z"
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
      since: "2027-01-01T09:35:45Z"
    name: git-20270101
    state: Pending
    uid: d73c32a5-7615-4eff-b600-02b0b1acb70b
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
    sluice.dev/audit: '[{"sequence":1,"time":"2027-01-01T09:35:37Z","user":"system:serviceaccount:sluice-system:sluice-manager","action":"Create"},{"sequence":2,"time":"2027-01-01T09:35:37Z","user":"","action":"Rule","subject":"settings","comment":"{\"versionSource\":\"Git\",\"clusterSelector\":{\"matchLabels\":{\"fleet\":\"git\"}},\"enforcement\":\"Enforce\",\"clusterTimeout\":\"6h\",\"classEdits\":\"Refuse\"}","key":"rule/881fed5485"},{"sequence":3,"time":"2027-01-01T09:35:37Z","user":"","action":"Rule","subject":"gates
      of stage prod","comment":"{\"name\":\"prod\",\"beforeGates\":[{\"name\":\"sign-off\",\"appliesTo\":[\"Minor\",\"Patch\",\"NodeImage\",\"ClusterClass\"],\"approval\":{}}]}","key":"rule/760a9eeb5a"},{"sequence":4,"time":"2027-01-01T09:35:37Z","user":"","action":"Rule","subject":"selectors
      and limits of stage dev","comment":"{\"name\":\"dev\"}","key":"rule/121b72f437"},{"sequence":5,"time":"2027-01-01T09:35:37Z","user":"","action":"Rule","subject":"selectors
      and limits of stage prod","comment":"{\"name\":\"prod\"}","key":"rule/e4af9038af"},{"sequence":6,"time":"2027-01-01T09:35:42Z","user":"admin","action":"Retry","subject":"attempt
      2"}]'
    sluice.dev/notified: '{}'
    sluice.dev/profile-attempt: e3ada7c98f/bb4825fe7a
    sluice.dev/state: Started
  creationTimestamp: "2027-01-01T09:35:37Z"
  generation: 2
  labels:
    sluice.dev/automatic: profile
    sluice.dev/profile: git
    sluice.dev/strategy: git
  name: git-20270101
  resourceVersion: "5023"
  uid: d73c32a5-7615-4eff-b600-02b0b1acb70b
spec:
  attempt: 2
  priority: 0
  strategyName: git
  upgrade:
    nodeImageSelection: Consistent
    type: NodeImageOnly
status:
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:37Z"
    message: 'Gate "sign-off" of stage "prod" needs approval for the new node images.
      To give it: kubectl sluice approve git-20270101 sign-off'
    observedGeneration: 2
    reason: WaitingForApproval
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:43Z"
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
    gates:
    - message: 'Gate "sign-off" of stage "prod" needs approval for the new node images.
        To give it: kubectl sluice approve git-20270101 sign-off'
      name: sign-off
      phase: Waiting
      reason: WaitingForApproval
      startTime: "2027-01-01T09:35:45Z"
    name: prod
    phase: BeforeGates
    selectorHash: 775714a3f5
    startTime: "2027-01-01T09:35:45Z"
    waiting: 1
  startTime: "2027-01-01T09:35:37Z"
