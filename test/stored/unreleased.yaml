apiVersion: sluice.dev/v1alpha1
kind: UpdateMember
metadata:
  creationTimestamp: "2026-12-30T04:46:14Z"
  generation: 1
  labels:
    sluice.dev/strategy: shop
  name: prod
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: prod
    uid: 3f4313df-2773-4dd3-9579-e43dff29e0d9
  resourceVersion: "977"
  uid: ea733dea-d095-49e6-8748-242669a3fed9
status:
  cause:
    facts:
      gateName: board
      runName: shop-1-35
      stageName: prod
    message: 'Gate "board" of stage "prod" needs approval for v1.35.2. To give it:
      kubectl sluice approve shop-1-35 board'
    reason: WaitingForApproval
    remedies:
    - action: Approve
      command: kubectl sluice approve shop-1-35 board
    since: "2026-12-30T04:46:31Z"
  region: westeurope
  runs:
  - cause:
      facts:
        gateName: board
        runName: shop-1-35
        stageName: prod
      message: 'Gate "board" of stage "prod" needs approval for v1.35.2. To give it:
        kubectl sluice approve shop-1-35 board'
      reason: WaitingForApproval
      remedies:
      - action: Approve
        command: kubectl sluice approve shop-1-35 board
      since: "2026-12-30T04:46:31Z"
    name: shop-1-35
    nextVersion: v1.35.2
    state: Pending
    uid: 4ba74845-98f8-489d-85d7-67fb5a7d8399
    wave: v1.35.2
  stageName: prod
  state: Pending
  strategies:
  - shop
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
kind: Intervention
metadata:
  creationTimestamp: "2026-12-31T17:39:46Z"
  generateName: dev1-abort-
  generation: 1
  name: dev1-abort-qz8vv
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: dev1
    uid: 57e0353d-e403-4377-b50d-d328d6063c3d
  resourceVersion: "1973"
  uid: d398a11f-bdcb-46b9-8f61-eb4378ba7cac
spec:
  abort: {}
  clusterName: dev1
  reason: drain hangs
  requestedBy: carl
  sequence: 3
status:
  conditions:
  - lastTransitionTime: "2026-12-31T17:39:50Z"
    message: ClusterUpdate "dev1-break-glass-v97n9" has taken the step up again
    observedGeneration: 1
    reason: Released
    status: "True"
    type: Ready
  controlPlane: v1.34.6
  nodes:
  - count: 1
    image: AKSUbuntu-2204gen2containerd-202601.13.0
    names:
    - aks-system-19937908-vmss000000
    poolName: system
    version: v1.34.6
  - count: 2
    names:
    - aks-user-19937908-vmss000001
    - aks-user-19937908-vmss000002
    poolName: user
    version: v1.33.8
  - count: 1
    names:
    - aks-user-19937908-vmss000000
    poolName: user
    version: v1.34.6
  observedGeneration: 1
  phase: Ended
  startTime: "2026-12-31T17:39:47Z"
---
apiVersion: sluice.dev/v1alpha1
kind: Intervention
metadata:
  creationTimestamp: "2026-12-31T17:40:03Z"
  generateName: dev1-rollback-
  generation: 1
  name: dev1-rollback-jmslr
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: dev1
    uid: 57e0353d-e403-4377-b50d-d328d6063c3d
  resourceVersion: "1977"
  uid: 945fb964-5ade-4f64-aadd-36ae0aa00a64
spec:
  clusterName: dev1
  reason: bad dns
  requestedBy: carl
  rollback:
    poolName: user
  sequence: 5
status:
  conditions:
  - lastTransitionTime: "2026-12-31T17:40:12Z"
    message: ClusterUpdate "dev1-break-glass-v97n9" has taken the step up again
    observedGeneration: 1
    reason: Released
    status: "True"
    type: Ready
  controlPlane: v1.34.6
  nodes:
  - count: 1
    image: AKSUbuntu-2204gen2containerd-202601.13.0
    names:
    - aks-system-19937908-vmss000000
    poolName: system
    version: v1.34.6
  - count: 1
    image: AKSUbuntu-2204gen2containerd-202601.13.0
    names:
    - aks-user-19937908-vmss000000
    poolName: user
    version: v1.33.8
  observedGeneration: 1
  phase: Ended
  requestTime: "2026-12-31T17:40:07Z"
  startTime: "2026-12-31T17:40:04Z"
---
apiVersion: sluice.dev/v1alpha1
kind: Intervention
metadata:
  creationTimestamp: "2026-12-31T17:44:23Z"
  generateName: prod1-force-
  generation: 1
  name: prod1-force-v8qgz
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: prod1
    uid: 6c518a8a-c95f-41d7-9917-dada03f853f7
  resourceVersion: "2644"
  uid: 19dde1da-0b2b-4eaa-85b2-1f9be12ae760
spec:
  clusterName: prod1
  force:
    until: "2026-12-31T17:45:23Z"
  reason: the budget allows no eviction
  requestedBy: carl
  sequence: 5
status:
  conditions:
  - lastTransitionTime: "2026-12-31T17:45:26Z"
    message: The override has ended
    observedGeneration: 1
    reason: Released
    status: "True"
    type: Ready
  observedGeneration: 1
  phase: Ended
---
apiVersion: sluice.dev/v1alpha1
kind: ScheduleOverride
metadata:
  annotations:
    sluice.dev/author: '{"user":"tina","time":"2026-12-31T17:45:57Z"}'
  creationTimestamp: "2026-12-31T17:45:56Z"
  generateName: prod1-
  generation: 2
  name: prod1-6dwth
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: prod1
    uid: 6c518a8a-c95f-41d7-9917-dada03f853f7
  resourceVersion: "2961"
  uid: a2079ea3-f074-46d8-aee2-6eb6451286f8
spec:
  clusterName: prod1
  expedite: true
  reason: flip
  requestedBy: tina
  sequence: 5
  since: "2026-12-31T17:45:57Z"
status:
  conditions:
  - lastTransitionTime: "2026-12-31T17:45:56Z"
    message: The cluster has had its expedited step, or the time for it is over. The
      override can be deleted
    observedGeneration: 2
    reason: OverrideEnded
    status: "True"
    type: Ready
  observedGeneration: 2
