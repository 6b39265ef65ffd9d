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
