apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  creationTimestamp: "2027-01-01T06:41:25Z"
  generation: 1
  labels:
    sluice.dev/run: git-v1-34-6
    sluice.dev/strategy: git
  name: git-dev-v1-34-6-326b5d
  namespace: git
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: git-dev
    uid: ec6a3436-6e6b-4aaa-bf27-fd61edfcd214
  resourceVersion: "4500"
  uid: 35848660-19d2-4704-bd3a-24e3065fc62c
spec:
  attempt: 1
  clusterName: git-dev
  fromVersion: v1.34.5
  requestedBy: admin
  runRef:
    name: git-v1-34-6
    uid: 4c1cb193-657c-4a40-a55f-302ab7e93798
  sequence: 1
  stageName: dev
  startBefore: "2027-01-01T06:46:25Z"
  upgrade:
    kubernetesVersion: v1.34.6
    type: Full
status:
  completionTime: "2027-01-01T06:41:36Z"
  conditions:
  - lastTransitionTime: "2027-01-01T06:41:36Z"
    message: The cluster is at v1.34.6
    observedGeneration: 1
    reason: Succeeded
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-01T06:41:28Z"
    message: Azure confirms the control plane at v1.34.6
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ControlPlaneUpgraded
  - lastTransitionTime: "2027-01-01T06:41:36Z"
    message: Azure confirms every pool at v1.34.6, and the nodes are Ready
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: WorkersUpgraded
  observedGeneration: 1
  phase: Succeeded
  startTime: "2027-01-01T06:41:26Z"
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
  resourceVersion: "4505"
  uid: bcd63cfe-86aa-4e46-be4a-8fb42a26000e
status:
  clusterClass:
    current: aks
  region: git
  runs:
  - name: git-v1-34-6
    state: Done
    uid: 4c1cb193-657c-4a40-a55f-302ab7e93798
    wave: v1.34.6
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
  resourceVersion: "4504"
  uid: edb70fc1-9fe5-44f0-9032-e27c6adff754
status:
  cause:
    facts:
      gateName: sign-off
      runName: git-v1-34-6
      stageName: prod
    message: 'Gate "sign-off" of stage "prod" needs approval for v1.34.6. To give
      it: kubectl sluice approve git-v1-34-6 sign-off'
    reason: WaitingForApproval
    remedies:
    - action: Approve
      command: kubectl sluice approve git-v1-34-6 sign-off
    since: "2027-01-01T06:41:36Z"
  clusterClass:
    current: aks
  region: git
  runs:
  - cause:
      facts:
        gateName: sign-off
        runName: git-v1-34-6
        stageName: prod
      message: 'Gate "sign-off" of stage "prod" needs approval for v1.34.6. To give
        it: kubectl sluice approve git-v1-34-6 sign-off'
      reason: WaitingForApproval
      remedies:
      - action: Approve
        command: kubectl sluice approve git-v1-34-6 sign-off
      since: "2027-01-01T06:41:36Z"
    name: git-v1-34-6
    nextVersion: v1.34.6
    state: Pending
    uid: 4c1cb193-657c-4a40-a55f-302ab7e93798
    wave: v1.34.6
  stageName: prod
  state: Pending
  strategies:
  - git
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
    desired: v1.34.6
    pools:
    - image: AKSUbuntu-2204gen2containerd-202601.13.0
      name: system
      version: v1.34.5
    - image: AKSUbuntu-2204gen2containerd-202601.13.0
      name: user
      version: v1.34.5
    requested: v1.34.6
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateRun
metadata:
  annotations:
    sluice.dev/audit: '[{"sequence":1,"time":"2027-01-01T06:41:22Z","user":"system:serviceaccount:sluice-system:sluice-manager","action":"Create"},{"sequence":2,"time":"2027-01-01T06:41:22Z","user":"","action":"Rule","subject":"settings","comment":"{\"versionSource\":\"Git\",\"clusterSelector\":{\"matchLabels\":{\"fleet\":\"git\"}},\"enforcement\":\"Enforce\",\"clusterTimeout\":\"6h\",\"classEdits\":\"Refuse\"}","key":"rule/881fed5485"},{"sequence":3,"time":"2027-01-01T06:41:22Z","user":"","action":"Rule","subject":"gates
      of stage prod","comment":"{\"name\":\"prod\",\"beforeGates\":[{\"name\":\"sign-off\",\"appliesTo\":[\"Minor\",\"Patch\",\"NodeImage\",\"ClusterClass\"],\"approval\":{}}]}","key":"rule/760a9eeb5a"},{"sequence":4,"time":"2027-01-01T06:41:22Z","user":"","action":"Rule","subject":"selectors
      and limits of stage dev","comment":"{\"name\":\"dev\"}","key":"rule/121b72f437"},{"sequence":5,"time":"2027-01-01T06:41:22Z","user":"","action":"Rule","subject":"selectors
      and limits of stage prod","comment":"{\"name\":\"prod\"}","key":"rule/e4af9038af"},{"sequence":6,"time":"2027-01-01T06:41:22Z","user":"admin","action":"Bump","subject":"git/git-dev,
      git/git-prod to v1.34.6"}]'
    sluice.dev/notified: '{}'
    sluice.dev/state: Started
  creationTimestamp: "2027-01-01T06:41:22Z"
  generation: 1
  labels:
    sluice.dev/automatic: bump
    sluice.dev/strategy: git
  name: git-v1-34-6
  resourceVersion: "4503"
  uid: 4c1cb193-657c-4a40-a55f-302ab7e93798
spec:
  attempt: 1
  priority: 0
  strategyName: git
  upgrade:
    kubernetesVersion: v1.34.6
    nodeImageSelection: Latest
    type: Full
status:
  changeTypes:
  - Patch
  conditions:
  - lastTransitionTime: "2027-01-01T06:41:22Z"
    message: 'Gate "sign-off" of stage "prod" needs approval for v1.34.6. To give
      it: kubectl sluice approve git-v1-34-6 sign-off'
    observedGeneration: 1
    reason: WaitingForApproval
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T06:41:22Z"
    message: 'Gate "sign-off" of stage "prod" needs approval for v1.34.6. To give
      it: kubectl sluice approve git-v1-34-6 sign-off'
    observedGeneration: 1
    reason: WaitingForApproval
    status: "True"
    type: Reconciling
  currentStage: prod
  currentWave: v1.34.6
  facts:
    gateName: sign-off
    runName: git-v1-34-6
    stageName: prod
  history:
  - event: Started
    message: 'Run "git-v1-34-6" has started: v1.34.6 across 2 clusters'
    sequence: 1
    time: "2027-01-01T06:41:25Z"
    wave: v1.34.6
  - event: StageCompleted
    message: Stage "dev" has proven v1.34.6
    sequence: 2
    stageName: dev
    time: "2027-01-01T06:41:36Z"
    wave: v1.34.6
  - event: ApprovalNeeded
    message: 'Gate "sign-off" of stage "prod" needs approval for v1.34.6. To give
      it: kubectl sluice approve git-v1-34-6 sign-off'
    sequence: 3
    stageName: prod
    time: "2027-01-01T06:41:36Z"
    wave: v1.34.6
  observedAttempt: 1
  observedGeneration: 1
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
    command: kubectl sluice approve git-v1-34-6 sign-off
  stages:
  - clusters: 1
    completionTime: "2027-01-01T06:41:36Z"
    done: 1
    members: UhWdQg==
    name: dev
    phase: Completed
    selectorHash: 775714a3f5
    startTime: "2027-01-01T06:41:25Z"
  - clusters: 1
    gates:
    - message: 'Gate "sign-off" of stage "prod" needs approval for v1.34.6. To give
        it: kubectl sluice approve git-v1-34-6 sign-off'
      name: sign-off
      phase: Waiting
      reason: WaitingForApproval
      startTime: "2027-01-01T06:41:36Z"
    name: prod
    phase: BeforeGates
    selectorHash: 775714a3f5
    startTime: "2027-01-01T06:41:36Z"
    waiting: 1
  startTime: "2027-01-01T06:41:25Z"
  waves:
  - v1.34.6
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateStrategy
metadata:
  annotations:
    sluice.dev/author: '{"user":"admin","time":"2027-01-01T06:41:20Z"}'
    sluice.dev/bump-runs: '{"v1.34.6":{"run":"git-v1-34-6","strategyUID":"f6f5af06-fe79-494f-9a70-6dc1c01b3ab0"}}'
  creationTimestamp: "2027-01-01T06:41:20Z"
  generation: 1
  name: git
  resourceVersion: "4502"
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
  stages:
  - clusters: 1
    name: dev
    provenVersion: v1.34.6
    selectorHash: 775714a3f5
  - clusters: 1
    name: prod
    selectorHash: 775714a3f5
---
apiVersion: sluice.dev/v1alpha1
kind: VersionCatalog
metadata:
  creationTimestamp: "2027-01-01T06:40:25Z"
  generation: 1
  name: git
  resourceVersion: "2504"
  uid: 3022fb52-1e93-4796-9385-5d158b0ea8d4
status:
  conditions:
  - lastTransitionTime: "2027-01-01T06:40:26Z"
    message: The versions are those that Azure offers in git
    observedGeneration: 1
    reason: ReadFromAzure
    status: "True"
    type: Ready
  newest: v1.35.2
  observedGeneration: 1
  versions:
  - firstSeen: "2027-01-01T06:40:26Z"
    longTermSupport: true
    longTermSupportOnly: true
    upgrades:
    - v1.31.13
    - v1.32.9
    - v1.32.11
    version: v1.31.11
  - firstSeen: "2027-01-01T06:40:26Z"
    longTermSupport: true
    longTermSupportOnly: true
    upgrades:
    - v1.32.9
    - v1.32.11
    version: v1.31.13
  - firstSeen: "2027-01-01T06:40:26Z"
    longTermSupport: true
    upgrades:
    - v1.32.11
    - v1.33.6
    - v1.33.7
    - v1.33.8
    version: v1.32.9
  - firstSeen: "2027-01-01T06:40:26Z"
    longTermSupport: true
    upgrades:
    - v1.33.6
    - v1.33.7
    - v1.33.8
    version: v1.32.11
  - firstSeen: "2027-01-01T06:40:26Z"
    longTermSupport: true
    upgrades:
    - v1.33.7
    - v1.33.8
    - v1.34.4
    - v1.34.5
    - v1.34.6
    version: v1.33.6
  - firstSeen: "2027-01-01T06:40:26Z"
    longTermSupport: true
    upgrades:
    - v1.33.8
    - v1.34.4
    - v1.34.5
    - v1.34.6
    version: v1.33.7
  - firstSeen: "2027-01-01T06:40:26Z"
    longTermSupport: true
    upgrades:
    - v1.34.4
    - v1.34.5
    - v1.34.6
    version: v1.33.8
  - firstSeen: "2027-01-01T06:40:26Z"
    longTermSupport: true
    upgrades:
    - v1.34.5
    - v1.34.6
    - v1.35.1
    - v1.35.2
    version: v1.34.4
  - firstSeen: "2027-01-01T06:40:26Z"
    longTermSupport: true
    upgrades:
    - v1.34.6
    - v1.35.1
    - v1.35.2
    version: v1.34.5
  - firstSeen: "2027-01-01T06:40:26Z"
    longTermSupport: true
    upgrades:
    - v1.35.1
    - v1.35.2
    version: v1.34.6
  - firstSeen: "2027-01-01T06:40:26Z"
    longTermSupport: true
    upgrades:
    - v1.35.2
    version: v1.35.1
  - firstSeen: "2027-01-01T06:40:26Z"
    longTermSupport: true
    upgrades: []
    version: v1.35.2
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  annotations:
    sluice.dev/author: '{"user":"admin","time":"2027-01-01T06:41:21Z"}'
    topology.internal.cluster.x-k8s.io/upgrade-step: ""
  creationTimestamp: "2027-01-01T06:40:08Z"
  finalizers:
  - cluster.cluster.x-k8s.io
  generation: 4
  labels:
    cluster.x-k8s.io/cluster-name: git-dev
    fleet: git
    sluice.dev/group: dev
    topology.cluster.x-k8s.io/owned: ""
  name: git-dev
  namespace: git
  uid: ec6a3436-6e6b-4aaa-bf27-fd61edfcd214
spec:
  controlPlaneEndpoint:
    host: git-dev.hcp.git.aks.invalid
    port: 443
  controlPlaneRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: AzureASOManagedControlPlane
    name: git-dev-kwxjw
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: AzureASOManagedCluster
    name: git-dev-mgfpx
  topology:
    classRef:
      name: aks
    variables:
    - name: location
      value: git
    - name: vmSize
      value: Standard_D2s_v5
    - name: maxSurge
      value: 10%
    - name: nodeOSChannel
      value: NodeImage
    version: v1.34.6
    workers:
      machinePools:
      - class: system
        name: system
        replicas: 1
      - class: user
        name: user
        replicas: 1
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  annotations:
    sluice.dev/author: '{"user":"admin","time":"2027-01-01T06:41:22Z"}'
    sluice.dev/requested-version: v1.34.6
    topology.internal.cluster.x-k8s.io/upgrade-step: ""
  creationTimestamp: "2027-01-01T06:40:08Z"
  finalizers:
  - cluster.cluster.x-k8s.io
  generation: 3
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
      name: aks
    variables:
    - name: location
      value: git
    - name: vmSize
      value: Standard_D2s_v5
    - name: maxSurge
      value: 10%
    - name: nodeOSChannel
      value: NodeImage
    version: v1.34.5
    workers:
      machinePools:
      - class: system
        name: system
        replicas: 1
      - class: user
        name: user
        replicas: 1
