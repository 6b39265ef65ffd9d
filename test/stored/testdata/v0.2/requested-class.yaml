apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  creationTimestamp: "2027-01-01T09:35:32Z"
  generation: 1
  labels:
    sluice.dev/run: git-class-aks-v2
    sluice.dev/strategy: git
  name: git-dev-aks-v2-7eb17f
  namespace: git
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: git-dev
    uid: 97e17f08-055b-4f10-9ca2-04ea01f4362c
  resourceVersion: "4684"
  uid: d0a385db-f06f-4ac3-8991-4ae34fc5a4fa
spec:
  attempt: 1
  clusterName: git-dev
  fromVersion: v1.34.6
  requestedBy: admin
  runRef:
    name: git-class-aks-v2
    uid: 83eb1678-20ff-49a7-828c-771bc741b4f7
  sequence: 2
  stageName: dev
  startBefore: "2027-01-01T09:40:32Z"
  upgrade:
    clusterClass:
      from: aks
      name: aks-v2
      namespace: git
      revision: 2187060f32
    type: ClusterClass
status:
  completionTime: "2027-01-01T09:35:34Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:34Z"
    message: The cluster has class aks-v2
    observedGeneration: 1
    reason: Succeeded
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:32Z"
    message: CAPI has applied class aks-v2, and CAPZ has handed the result to ASO
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ClassApplied
  - lastTransitionTime: "2027-01-01T09:35:34Z"
    message: ASO has sent every object as the class has it, and Azure has finished
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ClassSent
  - lastTransitionTime: "2027-01-01T09:35:34Z"
    message: Azure confirms the cluster and every pool, and the nodes are Ready
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: WorkersUpgraded
  - lastTransitionTime: "2027-01-01T09:35:34Z"
    message: Azure confirms the control plane, and its checks have passed
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ControlPlaneUpgraded
  observedGeneration: 1
  phase: Succeeded
  startTime: "2027-01-01T09:35:32Z"
---
apiVersion: sluice.dev/v1alpha1
kind: ClusterUpdate
metadata:
  creationTimestamp: "2027-01-01T09:35:22Z"
  generation: 1
  labels:
    sluice.dev/run: git-v1-34-6
    sluice.dev/strategy: git
  name: git-prod-v1-34-6-290403
  namespace: git
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: git-prod
    uid: ea7d6ad1-8579-4999-b826-833dae041274
  resourceVersion: "4459"
  uid: 3c2a8ab2-e0cd-4793-9619-e31e301ce597
spec:
  attempt: 1
  clusterName: git-prod
  fromVersion: v1.34.5
  requestedBy: admin
  runRef:
    name: git-v1-34-6
    uid: 9efc8c6c-a818-4e26-ad24-13d66036d5f9
  sequence: 1
  stageName: prod
  startBefore: "2027-01-01T09:40:22Z"
  upgrade:
    kubernetesVersion: v1.34.6
    type: Full
status:
  completionTime: "2027-01-01T09:35:28Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:28Z"
    message: The cluster is at v1.34.6
    observedGeneration: 1
    reason: Succeeded
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:24Z"
    message: Azure confirms the control plane at v1.34.6
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: ControlPlaneUpgraded
  - lastTransitionTime: "2027-01-01T09:35:28Z"
    message: Azure confirms every pool at v1.34.6, and the nodes are Ready
    observedGeneration: 1
    reason: Confirmed
    status: "True"
    type: WorkersUpgraded
  observedGeneration: 1
  phase: Succeeded
  startTime: "2027-01-01T09:35:23Z"
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateApproval
metadata:
  creationTimestamp: "2027-01-01T09:35:22Z"
  generateName: git-v1-34-6-
  generation: 1
  labels:
    sluice.dev/run: git-v1-34-6
  name: git-v1-34-6-7kxq8
  resourceVersion: "4237"
  uid: d78ebc3b-164f-4830-8649-64cfdd4f04d1
spec:
  approver:
    username: admin
  attempt: 1
  decision: Approve
  gateName: sign-off
  runRef:
    name: git-v1-34-6
    uid: 9efc8c6c-a818-4e26-ad24-13d66036d5f9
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
  resourceVersion: "4693"
  uid: fe78bfd7-8b51-4bfb-8305-a71306102b69
status:
  clusterClass:
    current: aks-v2
  region: git
  runs:
  - name: git-class-aks-v2
    state: Done
    uid: 83eb1678-20ff-49a7-828c-771bc741b4f7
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
  resourceVersion: "4694"
  uid: 2c284f76-9da7-4779-b085-8bb5534cf6dd
status:
  cause:
    facts:
      gateName: sign-off
      runName: git-class-aks-v2
      stageName: prod
    message: 'Gate "sign-off" of stage "prod" needs approval for class aks-v2. To
      give it: kubectl sluice approve git-class-aks-v2 sign-off'
    reason: WaitingForApproval
    remedies:
    - action: Approve
      command: kubectl sluice approve git-class-aks-v2 sign-off
    since: "2027-01-01T09:35:34Z"
  clusterClass:
    current: aks
    requested: aks-v2
  region: git
  runs:
  - cause:
      facts:
        gateName: sign-off
        runName: git-class-aks-v2
        stageName: prod
      message: 'Gate "sign-off" of stage "prod" needs approval for class aks-v2. To
        give it: kubectl sluice approve git-class-aks-v2 sign-off'
      reason: WaitingForApproval
      remedies:
      - action: Approve
        command: kubectl sluice approve git-class-aks-v2 sign-off
      since: "2027-01-01T09:35:34Z"
    name: git-class-aks-v2
    state: Pending
    uid: 83eb1678-20ff-49a7-828c-771bc741b4f7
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
  traitsHash: c7556582d6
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
    sluice.dev/audit: '[{"sequence":1,"time":"2027-01-01T09:35:29Z","user":"system:serviceaccount:sluice-system:sluice-manager","action":"Create"},{"sequence":2,"time":"2027-01-01T09:35:29Z","user":"","action":"Rule","subject":"settings","comment":"{\"versionSource\":\"Git\",\"clusterSelector\":{\"matchLabels\":{\"fleet\":\"git\"}},\"enforcement\":\"Enforce\",\"clusterTimeout\":\"6h\",\"classEdits\":\"Refuse\"}","key":"rule/881fed5485"},{"sequence":3,"time":"2027-01-01T09:35:29Z","user":"","action":"Rule","subject":"gates
      of stage prod","comment":"{\"name\":\"prod\",\"beforeGates\":[{\"name\":\"sign-off\",\"appliesTo\":[\"Minor\",\"Patch\",\"NodeImage\",\"ClusterClass\"],\"approval\":{}}]}","key":"rule/760a9eeb5a"},{"sequence":4,"time":"2027-01-01T09:35:29Z","user":"","action":"Rule","subject":"selectors
      and limits of stage dev","comment":"{\"name\":\"dev\"}","key":"rule/121b72f437"},{"sequence":5,"time":"2027-01-01T09:35:29Z","user":"","action":"Rule","subject":"selectors
      and limits of stage prod","comment":"{\"name\":\"prod\"}","key":"rule/e4af9038af"}]'
    sluice.dev/notified: '{}'
    sluice.dev/state: Started
  creationTimestamp: "2027-01-01T09:35:29Z"
  generation: 1
  labels:
    sluice.dev/automatic: bump
    sluice.dev/strategy: git
  name: git-class-aks-v2
  resourceVersion: "4691"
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
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:29Z"
    message: 'Gate "sign-off" of stage "prod" needs approval for class aks-v2. To
      give it: kubectl sluice approve git-class-aks-v2 sign-off'
    observedGeneration: 1
    reason: WaitingForApproval
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-01T09:35:29Z"
    message: 'Gate "sign-off" of stage "prod" needs approval for class aks-v2. To
      give it: kubectl sluice approve git-class-aks-v2 sign-off'
    observedGeneration: 1
    reason: WaitingForApproval
    status: "True"
    type: Reconciling
  currentStage: prod
  facts:
    gateName: sign-off
    runName: git-class-aks-v2
    stageName: prod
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
    command: kubectl sluice approve git-class-aks-v2 sign-off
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
    gates:
    - message: 'Gate "sign-off" of stage "prod" needs approval for class aks-v2. To
        give it: kubectl sluice approve git-class-aks-v2 sign-off'
      name: sign-off
      phase: Waiting
      reason: WaitingForApproval
      startTime: "2027-01-01T09:35:34Z"
    name: prod
    phase: BeforeGates
    selectorHash: 775714a3f5
    startTime: "2027-01-01T09:35:34Z"
    waiting: 1
  startTime: "2027-01-01T09:35:32Z"
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateRun
metadata:
  annotations:
    sluice.dev/audit: '[{"sequence":1,"time":"2027-01-01T09:35:13Z","user":"system:serviceaccount:sluice-system:sluice-manager","action":"Create"},{"sequence":2,"time":"2027-01-01T09:35:13Z","user":"","action":"Rule","subject":"settings","comment":"{\"versionSource\":\"Git\",\"clusterSelector\":{\"matchLabels\":{\"fleet\":\"git\"}},\"enforcement\":\"Enforce\",\"clusterTimeout\":\"6h\",\"classEdits\":\"Refuse\"}","key":"rule/881fed5485"},{"sequence":3,"time":"2027-01-01T09:35:13Z","user":"","action":"Rule","subject":"gates
      of stage prod","comment":"{\"name\":\"prod\",\"beforeGates\":[{\"name\":\"sign-off\",\"appliesTo\":[\"Minor\",\"Patch\",\"NodeImage\",\"ClusterClass\"],\"approval\":{}}]}","key":"rule/760a9eeb5a"},{"sequence":4,"time":"2027-01-01T09:35:13Z","user":"","action":"Rule","subject":"selectors
      and limits of stage dev","comment":"{\"name\":\"dev\"}","key":"rule/121b72f437"},{"sequence":5,"time":"2027-01-01T09:35:13Z","user":"","action":"Rule","subject":"selectors
      and limits of stage prod","comment":"{\"name\":\"prod\"}","key":"rule/e4af9038af"},{"sequence":6,"time":"2027-01-01T09:35:13Z","user":"admin","action":"Bump","subject":"git/git-dev,
      git/git-prod to v1.34.6"},{"sequence":7,"time":"2027-01-01T09:35:22Z","user":"admin","action":"Approve","subject":"gate
      sign-off","key":"decision/d78ebc3b-164f-4830-8649-64cfdd4f04d1"}]'
    sluice.dev/notified: '{}'
    sluice.dev/state: Completed
  creationTimestamp: "2027-01-01T09:35:13Z"
  generation: 1
  labels:
    sluice.dev/automatic: bump
    sluice.dev/strategy: git
  name: git-v1-34-6
  resourceVersion: "4465"
  uid: 9efc8c6c-a818-4e26-ad24-13d66036d5f9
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
  completionTime: "2027-01-01T09:35:28Z"
  conditions:
  - lastTransitionTime: "2027-01-01T09:35:28Z"
    message: The rollout of v1.34.6 is complete
    observedGeneration: 1
    reason: Completed
    status: "True"
    type: Ready
  currentWave: v1.34.6
  history:
  - event: Started
    message: 'Run "git-v1-34-6" has started: v1.34.6 across 2 clusters'
    sequence: 1
    time: "2027-01-01T09:35:16Z"
    wave: v1.34.6
  - event: StageCompleted
    message: Stage "dev" has proven v1.34.6
    sequence: 2
    stageName: dev
    time: "2027-01-01T09:35:21Z"
    wave: v1.34.6
  - event: ApprovalNeeded
    message: 'Gate "sign-off" of stage "prod" needs approval for v1.34.6. To give
      it: kubectl sluice approve git-v1-34-6 sign-off'
    sequence: 3
    stageName: prod
    time: "2027-01-01T09:35:21Z"
    wave: v1.34.6
  - event: GateOpened
    message: Gate "sign-off" was approved by admin
    sequence: 4
    stageName: prod
    time: "2027-01-01T09:35:22Z"
    wave: v1.34.6
  - event: StageCompleted
    message: Stage "prod" has proven v1.34.6
    sequence: 5
    stageName: prod
    time: "2027-01-01T09:35:28Z"
    wave: v1.34.6
  - event: Completed
    message: The rollout of v1.34.6 is complete
    sequence: 6
    time: "2027-01-01T09:35:28Z"
    wave: v1.34.6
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
    completionTime: "2027-01-01T09:35:21Z"
    done: 1
    members: Zcf2lw==
    name: dev
    phase: Completed
    selectorHash: 775714a3f5
    startTime: "2027-01-01T09:35:16Z"
  - clusters: 1
    completionTime: "2027-01-01T09:35:28Z"
    done: 1
    gates:
    - message: Gate "sign-off" was approved by admin
      name: sign-off
      openTime: "2027-01-01T09:35:22Z"
      phase: Open
      startTime: "2027-01-01T09:35:21Z"
    members: sOc/wA==
    name: prod
    phase: Completed
    selectorHash: 775714a3f5
    startTime: "2027-01-01T09:35:21Z"
  startTime: "2027-01-01T09:35:16Z"
  waves:
  - v1.34.6
---
apiVersion: sluice.dev/v1alpha1
kind: UpdateStrategy
metadata:
  annotations:
    sluice.dev/author: '{"user":"admin","time":"2027-01-01T09:35:12Z"}'
    sluice.dev/bump-runs: '{"class aks-v2":{"run":"git-class-aks-v2","strategyUID":"8990db97-a21d-41ae-b1de-ce1c4d1b503a"}}'
  creationTimestamp: "2027-01-01T09:35:12Z"
  generation: 1
  name: git
  resourceVersion: "4688"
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
    sluice.dev/author: '{"user":"admin","time":"2027-01-01T09:35:12Z"}'
    topology.internal.cluster.x-k8s.io/upgrade-step: ""
  creationTimestamp: "2027-01-01T09:34:20Z"
  finalizers:
  - cluster.cluster.x-k8s.io
  generation: 5
  labels:
    cluster.x-k8s.io/cluster-name: git-dev
    fleet: git
    sluice.dev/group: dev
    topology.cluster.x-k8s.io/owned: ""
  name: git-dev
  namespace: git
  uid: 97e17f08-055b-4f10-9ca2-04ea01f4362c
spec:
  controlPlaneEndpoint:
    host: git-dev.hcp.git.aks.invalid
    port: 443
  controlPlaneRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: AzureASOManagedControlPlane
    name: git-dev-6g7wl
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: AzureASOManagedCluster
    name: git-dev-hktks
  topology:
    classRef:
      name: aks-v2
    controlPlane:
      metadata:
        annotations:
          sluice.dev/class-step: git-dev-aks-v2-7eb17f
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
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  annotations:
    sluice.dev/author: '{"user":"admin","time":"2027-01-01T09:35:13Z"}'
    sluice.dev/class-request: '{"author":{"user":"admin","time":"2027-01-01T09:35:29Z"},"edits":{"variables":{"set":[{"at":4,"entry":{"name":"owner","value":"shop"}}]}}}'
    sluice.dev/requested-class: aks-v2
    topology.internal.cluster.x-k8s.io/upgrade-step: ""
  creationTimestamp: "2027-01-01T09:34:20Z"
  finalizers:
  - cluster.cluster.x-k8s.io
  generation: 4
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
