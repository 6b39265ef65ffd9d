apiVersion: sluice.dev/v1alpha1
kind: AutoUpgradeProfile
metadata:
  annotations:
    sluice.dev/profile-record: '{"awaited":{"name":"git-20270101","attempt":"e3ada7c98f/bb4825fe7a"}}'
  creationTimestamp: "2027-01-01T09:35:37Z"
  generation: 1
  name: git
  resourceVersion: "4941"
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
    message: 'Run "git-20270101" is halted, and no other follows until it has completed.
      See: kubectl sluice get git-20270101. To go on: kubectl sluice retry git-20270101'
    observedGeneration: 1
    reason: RunHalted
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:42Z"
    message: 'Run "git-20270101" is halted, and no other follows until it has completed.
      See: kubectl sluice get git-20270101. To go on: kubectl sluice retry git-20270101'
    observedGeneration: 1
    reason: RunHalted
    status: "True"
    type: Stalled
  nodeImages:
  - firstSeen: "2027-01-01T09:35:37Z"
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
    work: bb4825fe7a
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
  resourceVersion: "4938"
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
      shop/cart allows no disruption. Fix it, then: kubectl sluice retry git-20270101'
    observedGeneration: 1
    reason: AzureError
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:42Z"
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
  remedies:
  - action: Retry
    command: kubectl sluice retry git-20270101
  startTime: "2027-01-01T09:35:38Z"
---
apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  creationTimestamp: "2027-01-01T09:35:35Z"
  generation: 1
  labels:
    sluice.dev/run: git-class-aks-v2
    sluice.dev/strategy: git
  name: git-prod-aks-v2-84c302
  namespace: git
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: git-prod
    uid: ea7d6ad1-8579-4999-b826-833dae041274
  resourceVersion: "4811"
  uid: 7a6d631f-727e-42e2-ab30-ded29e7b01dc
spec:
  attempt: 1
  clusterName: git-prod
  fromVersion: v1.34.6
  requestedBy: admin
  runRef:
    name: git-class-aks-v2
    uid: 83eb1678-20ff-49a7-828c-771bc741b4f7
  sequence: 2
  stageName: prod
  startBefore: "2027-01-01T09:40:35Z"
  upgrade:
    clusterClass:
      from: aks
      name: aks-v2
      namespace: git
      revision: 2187060f32
    type: ClusterClass
status:
  completionTime: "2027-01-01T09:35:37Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:37Z"
    message: The cluster has class aks-v2
    observedGeneration: 1
    reason: Succeeded
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:36Z"
    message: CAPI has applied class aks-v2, and CAPZ has handed the result to ASO
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ClassApplied
  - lastTransitionTime: "2027-01-01T09:35:37Z"
    message: ASO has sent every object as the class has it, and Azure has finished
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ClassSent
  - lastTransitionTime: "2027-01-01T09:35:37Z"
    message: Azure confirms the cluster and every pool, and the nodes are Ready
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: WorkersUpgraded
  - lastTransitionTime: "2027-01-01T09:35:37Z"
    message: Azure confirms the control plane, and its checks have passed
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ControlPlaneUpgraded
  observedGeneration: 1
  phase: Succeeded
  startTime: "2027-01-01T09:35:35Z"
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateApproval
metadata:
  creationTimestamp: "2027-01-01T09:35:35Z"
  generateName: git-class-aks-v2-
  generation: 1
  labels:
    sluice.dev/run: git-class-aks-v2
  name: git-class-aks-v2-h5lk9
  resourceVersion: "4711"
  uid: b411a715-32db-4685-8f47-35f2066d48db
spec:
  approver:
    username: admin
  attempt: 1
  decision: Approve
  gateName: sign-off
  runRef:
    name: git-class-aks-v2
    uid: 83eb1678-20ff-49a7-828c-771bc741b4f7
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
  resourceVersion: "4943"
  uid: fe78bfd7-8b51-4bfb-8305-a71306102b69
status:
  cause:
    message: 'Pool "user" failed in Azure (UpgradeFailed): Draining a node of pool
      user failed: an eviction was answered with Too Many Requests, because PodDisruptionBudget
      shop/cart allows no disruption. Fix it, then: kubectl sluice retry git-20270101'
    reason: ClusterFailed
    remedies:
    - action: Retry
      command: kubectl sluice retry git-20270101
    since: "2027-01-01T09:35:42Z"
  clusterClass:
    current: aks-v2
  permitName: git-dev-image-a727ad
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
      since: "2027-01-01T09:35:42Z"
    name: git-20270101
    state: Failed
    uid: d73c32a5-7615-4eff-b600-02b0b1acb70b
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
  resourceVersion: "4944"
  uid: 2c284f76-9da7-4779-b085-8bb5534cf6dd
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
    since: "2027-01-01T09:35:42Z"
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
      since: "2027-01-01T09:35:42Z"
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
      and limits of stage prod","comment":"{\"name\":\"prod\"}","key":"rule/e4af9038af"}]'
    sluice.dev/notified: '{}'
    sluice.dev/profile-attempt: e3ada7c98f/bb4825fe7a
    sluice.dev/state: Halted
  creationTimestamp: "2027-01-01T09:35:37Z"
  generation: 1
  labels:
    sluice.dev/automatic: profile
    sluice.dev/profile: git
    sluice.dev/strategy: git
  name: git-20270101
  resourceVersion: "4942"
  uid: d73c32a5-7615-4eff-b600-02b0b1acb70b
spec:
  attempt: 1
  priority: 0
  strategyName: git
  upgrade:
    nodeImageSelection: Consistent
    type: NodeImageOnly
status:
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:37Z"
    message: 'git/git-dev: Pool "user" failed in Azure (UpgradeFailed): Draining a
      node of pool user failed: an eviction was answered with Too Many Requests, because
      PodDisruptionBudget shop/cart allows no disruption. Fix it, then: kubectl sluice
      retry git-20270101'
    observedGeneration: 1
    reason: ClusterFailed
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:42Z"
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
    time: "2027-01-01T09:35:42Z"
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
    startTime: "2027-01-01T09:35:37Z"
  - clusters: 1
    name: prod
    phase: Pending
    selectorHash: 775714a3f5
    waiting: 1
  startTime: "2027-01-01T09:35:37Z"
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateRun
metadata:
  annotations:
    sluice.dev/audit: '[{"sequence":1,"time":"2027-01-01T09:35:29Z","user":"system:serviceaccount:sluice-system:sluice-manager","action":"Create"},{"sequence":2,"time":"2027-01-01T09:35:29Z","user":"","action":"Rule","subject":"settings","comment":"{\"versionSource\":\"Git\",\"clusterSelector\":{\"matchLabels\":{\"fleet\":\"git\"}},\"enforcement\":\"Enforce\",\"clusterTimeout\":\"6h\",\"classEdits\":\"Refuse\"}","key":"rule/881fed5485"},{"sequence":3,"time":"2027-01-01T09:35:29Z","user":"","action":"Rule","subject":"gates
      of stage prod","comment":"{\"name\":\"prod\",\"beforeGates\":[{\"name\":\"sign-off\",\"appliesTo\":[\"Minor\",\"Patch\",\"NodeImage\",\"ClusterClass\"],\"approval\":{}}]}","key":"rule/760a9eeb5a"},{"sequence":4,"time":"2027-01-01T09:35:29Z","user":"","action":"Rule","subject":"selectors
      and limits of stage dev","comment":"{\"name\":\"dev\"}","key":"rule/121b72f437"},{"sequence":5,"time":"2027-01-01T09:35:29Z","user":"","action":"Rule","subject":"selectors
      and limits of stage prod","comment":"{\"name\":\"prod\"}","key":"rule/e4af9038af"},{"sequence":6,"time":"2027-01-01T09:35:35Z","user":"admin","action":"Approve","subject":"gate
      sign-off","key":"decision/b411a715-32db-4685-8f47-35f2066d48db"}]'
    sluice.dev/notified: '{}'
    sluice.dev/state: Completed
  creationTimestamp: "2027-01-01T09:35:29Z"
  generation: 1
  labels:
    sluice.dev/automatic: bump
    sluice.dev/strategy: git
  name: git-class-aks-v2
  resourceVersion: "4822"
  uid: 83eb1678-20ff-49a7-828c-771bc741b4f7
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
  completionTime: "2027-01-01T09:35:37Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:37Z"
    message: The rollout of class aks-v2 is complete
    observedGeneration: 1
    reason: Completed
    status: "True"
    type: Ready
  history:
  - event: Started
    message: 'Run "git-class-aks-v2" has started: class aks-v2 across 2 clusters'
    sequence: 1
    time: "2027-01-01T09:35:32Z"
  - event: StageCompleted
    message: Stage "dev" has proven class aks-v2
    sequence: 2
    stageName: dev
    time: "2027-01-01T09:35:34Z"
  - event: ApprovalNeeded
    message: 'Gate "sign-off" of stage "prod" needs approval for class aks-v2. To
      give it: kubectl sluice approve git-class-aks-v2 sign-off'
    sequence: 3
    stageName: prod
    time: "2027-01-01T09:35:34Z"
  - event: GateOpened
    message: Gate "sign-off" was approved by admin
    sequence: 4
    stageName: prod
    time: "2027-01-01T09:35:35Z"
  - event: StageCompleted
    message: Stage "prod" has proven class aks-v2
    sequence: 5
    stageName: prod
    time: "2027-01-01T09:35:37Z"
  - event: Completed
    message: The rollout of class aks-v2 is complete
    sequence: 6
    time: "2027-01-01T09:35:37Z"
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
    completionTime: "2027-01-01T09:35:34Z"
    done: 1
    members: Zcf2lw==
    name: dev
    phase: Completed
    selectorHash: 775714a3f5
    startTime: "2027-01-01T09:35:32Z"
  - clusters: 1
    completionTime: "2027-01-01T09:35:37Z"
    done: 1
    gates:
    - message: Gate "sign-off" was approved by admin
      name: sign-off
      openTime: "2027-01-01T09:35:35Z"
      phase: Open
      startTime: "2027-01-01T09:35:34Z"
    members: sOc/wA==
    name: prod
    phase: Completed
    selectorHash: 775714a3f5
    startTime: "2027-01-01T09:35:34Z"
  startTime: "2027-01-01T09:35:32Z"
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateStrategy
metadata:
  annotations:
    sluice.dev/author: '{"user":"admin","time":"2027-01-01T09:35:12Z"}'
  creationTimestamp: "2027-01-01T09:35:12Z"
  generation: 1
  name: git
  resourceVersion: "4816"
  uid: 8990db97-a21d-41ae-b1de-ce1c4d1b503a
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
  - lastTransitionTime: "2027-01-01T09:35:12Z"
    message: Governing 2 clusters
    observedGeneration: 1
    reason: Governing
    status: "True"
    type: Ready
  observedGeneration: 1
  proofs:
  - change: v1.34.6
    gatesHash: none
    members: Zcf2lw==
    runRef:
      name: git-v1-34-6
      uid: 9efc8c6c-a818-4e26-ad24-13d66036d5f9
    selectorHash: 775714a3f5
    stageName: dev
    time: "2027-01-01T09:35:21Z"
  - change: v1.34.6
    gatesHash: none
    members: sOc/wA==
    runRef:
      name: git-v1-34-6
      uid: 9efc8c6c-a818-4e26-ad24-13d66036d5f9
    selectorHash: 775714a3f5
    stageName: prod
    time: "2027-01-01T09:35:28Z"
  - change: class aks-v2@2187060f32
    gatesHash: none
    members: Zcf2lw==
    runRef:
      name: git-class-aks-v2
      uid: 83eb1678-20ff-49a7-828c-771bc741b4f7
    selectorHash: 775714a3f5
    stageName: dev
    time: "2027-01-01T09:35:34Z"
  - change: class aks-v2@2187060f32
    gatesHash: none
    members: sOc/wA==
    runRef:
      name: git-class-aks-v2
      uid: 83eb1678-20ff-49a7-828c-771bc741b4f7
    selectorHash: 775714a3f5
    stageName: prod
    time: "2027-01-01T09:35:37Z"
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
    sluice.dev/author: '{"user":"admin","time":"2027-01-01T09:35:13Z"}'
    topology.internal.cluster.x-k8s.io/upgrade-step: ""
  creationTimestamp: "2027-01-01T09:34:20Z"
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
  uid: ea7d6ad1-8579-4999-b826-833dae041274
spec:
  controlPlaneEndpoint:
    host: git-prod.hcp.git.aks.invalid
    port: 443
  controlPlaneRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: AzureASOManagedControlPlane
    name: git-prod-5pwmg
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: AzureASOManagedCluster
    name: git-prod-q62ch
  topology:
    classRef:
      name: aks-v2
    controlPlane:
      metadata:
        annotations:
          sluice.dev/class-step: git-prod-aks-v2-84c302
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
