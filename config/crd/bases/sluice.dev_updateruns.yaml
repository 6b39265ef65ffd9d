---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  labels:
    clusterctl.cluster.x-k8s.io/move: ""
  name: updateruns.sluice.dev
spec:
  group: sluice.dev
  names:
    categories:
    - sluice
    - cluster-api
    kind: UpdateRun
    listKind: UpdateRunList
    plural: updateruns
    singular: updaterun
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.strategyName
      name: Strategy
      type: string
    - jsonPath: .spec.upgrade.type
      name: Type
      type: string
    - jsonPath: .spec.upgrade.kubernetesVersion
      name: Target
      type: string
    - jsonPath: .spec.upgrade.clusterClass.name
      name: Class
      priority: 1
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.currentWave
      name: Wave
      type: string
    - jsonPath: .status.currentStage
      name: Stage
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: UpdateRun is one rollout of a strategy's clusters to one target.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: UpdateRunSpec is one rollout to one target. Only params,
              suspend, attempt, skip and cancel can change.
            properties:
              attempt:
                default: 1
                description: Attempt, when raised, retries failures, re-pins withdrawn
                  patches and lifts a halt.
                format: int32
                minimum: 1
                type: integer
                x-kubernetes-validations:
                - message: attempt can only be raised
                  rule: self >= oldSelf
              cancel:
                description: Cancel ends the run for good, and keeps its record. A
                  step that has begun finishes.
                properties:
                  reason:
                    description: Reason goes into the run's report.
                    maxLength: 1024
                    minLength: 1
                    type: string
                required:
                - reason
                type: object
              params:
                description: Params are values for the strategy's checks, such as
                  the number of a change ticket.
                items:
                  description: Param is a value that a run hands to its strategy's
                    checks.
                  properties:
                    name:
                      description: Name begins with a letter, and has letters, digits,
                        hyphens and underscores.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[A-Za-z][-A-Za-z0-9_]*$
                      type: string
                    value:
                      description: Value reaches a check as text.
                      maxLength: 1024
                      minLength: 1
                      type: string
                  required:
                  - name
                  - value
                  type: object
                maxItems: 20
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              priority:
                default: 0
                description: 'Priority orders the runs of one strategy: the highest
                  gets free slots first.'
                format: int32
                type: integer
              skip:
                description: Skip excuses clusters, groups, stages and gates other
                  than approvals.
                items:
                  description: Skip excuses one cluster, group, stage or gate.
                  properties:
                    clusterRef:
                      description: ClusterReference names a Cluster.
                      properties:
                        name:
                          description: Name is the Cluster's.
                          maxLength: 253
                          minLength: 1
                          type: string
                        namespace:
                          description: Namespace is the Cluster's.
                          maxLength: 63
                          minLength: 1
                          type: string
                      required:
                      - name
                      - namespace
                      type: object
                    gateName:
                      description: GateName names a gate to skip.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    groupName:
                      description: GroupName names a group to skip.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    reason:
                      description: Reason goes into the run's report.
                      maxLength: 256
                      minLength: 1
                      type: string
                    stageName:
                      description: StageName names a stage to skip.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                  required:
                  - reason
                  type: object
                  x-kubernetes-validations:
                  - message: a skip names exactly one of clusterRef, groupName, stageName
                      and gateName
                    rule: (has(self.clusterRef)?1:0) + (has(self.groupName)?1:0) +
                      (has(self.stageName)?1:0) + (has(self.gateName)?1:0) == 1
                maxItems: 1000
                type: array
                x-kubernetes-list-type: atomic
              strategyName:
                description: StrategyName names the UpdateStrategy.
                maxLength: 63
                minLength: 1
                type: string
              suspend:
                description: Suspend starts nothing new.
                type: boolean
              upgrade:
                description: Upgrade is what a run changes.
                properties:
                  clusterClass:
                    description: ClusterClass is the class that the members move to.
                    properties:
                      from:
                        description: From limits the run to the members that have
                          this class. Left out, it moves every member.
                        maxLength: 253
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                      name:
                        description: Name is the class to move to. Each cluster finds
                          it in the namespace of the class that it has now.
                        maxLength: 253
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                    required:
                    - name
                    type: object
                    x-kubernetes-validations:
                    - message: from and name are the same class. To roll out an edit,
                        make it in a copy of the class that has another name
                      rule: '!has(self.from) || self.from != self.name'
                  kubernetesVersion:
                    description: KubernetesVersion is the target. A minor resolves
                      to its newest patch.
                    maxLength: 16
                    pattern: ^v?1\.(0|[1-9][0-9]{0,2})(\.(0|[1-9][0-9]{0,3}))?$
                    type: string
                  nodeImageSelection:
                    default: Latest
                    description: NodeImageSelection set to Consistent gives every
                      cluster the same image of each family.
                    enum:
                    - Latest
                    - Consistent
                    type: string
                  type:
                    default: Full
                    description: UpgradeType says what a run or a permit changes.
                    enum:
                    - Full
                    - Patch
                    - NodeImageOnly
                    - ClusterClass
                    type: string
                type: object
                x-kubernetes-validations:
                - message: kubernetesVersion is required for Full and Patch, and not
                    allowed for NodeImageOnly and ClusterClass
                  rule: has(self.kubernetesVersion) == (self.type in ['Full', 'Patch'])
                - message: clusterClass is required for the type ClusterClass, and
                    not allowed for any other
                  rule: has(self.clusterClass) == (self.type == 'ClusterClass')
            required:
            - strategyName
            - upgrade
            type: object
            x-kubernetes-validations:
            - message: a cancellation cannot be taken back; create another run instead
              rule: '!has(oldSelf.cancel) || has(self.cancel) && self.cancel == oldSelf.cancel'
            - message: only suspend, attempt, skip and cancel can change, besides
                params; create another run instead
              rule: self.strategyName == oldSelf.strategyName && self.upgrade == oldSelf.upgrade
                && self.priority == oldSelf.priority
          status:
            default:
              observedGeneration: -1
            description: UpdateRunStatus has the pinned plan and a summary of the
              current wave.
            properties:
              blockedBy:
                description: BlockedBy is a halted run that keeps this one from starting
                  steps. If that run is deleted, this one halts.
                properties:
                  name:
                    description: Name is the run's.
                    maxLength: 63
                    minLength: 1
                    type: string
                  uid:
                    description: UID is the run's metadata.uid.
                    maxLength: 36
                    minLength: 1
                    type: string
                required:
                - name
                - uid
                type: object
              changeTypes:
                description: ChangeTypes are the kinds of step that the current wave
                  has had to take. They decide which gates apply.
                items:
                  description: ChangeType is the kind of change that a wave makes.
                  enum:
                  - Minor
                  - Patch
                  - NodeImage
                  - ClusterClass
                  type: string
                maxItems: 8
                type: array
                x-kubernetes-list-type: set
              clusterClass:
                description: PinnedClass is what a run knows of its target class.
                properties:
                  editTime:
                    description: EditTime is when the run last found that the class
                      had been edited.
                    format: date-time
                    type: string
                  revisions:
                    description: |-
                      Revisions are those that the run's proofs are about: one, unless the class's copies in several namespaces differ.
                      There are none until the rebase of every member has passed a dry run.
                    items:
                      description: Revision is a hash that changes when something
                        is edited.
                      maxLength: 16
                      type: string
                    maxItems: 1000
                    type: array
                    x-kubernetes-list-type: set
                type: object
              completionTime:
                description: CompletionTime is when it ended.
                format: date-time
                type: string
              conditions:
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              currentStage:
                description: CurrentStage is the stage that this wave has reached.
                maxLength: 63
                minLength: 1
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
              currentWave:
                description: CurrentWave is the version that the stages are taking
                  now.
                maxLength: 16
                pattern: ^v?1\.(0|[1-9][0-9]{0,2})\.(0|[1-9][0-9]{0,3})$
                type: string
              exceptions:
                description: Exceptions are the clusters that the run excused, missed
                  or lost to a failure.
                items:
                  description: ClusterSummary counts the clusters that share a reason,
                    and names the first few.
                  properties:
                    clusters:
                      items:
                        description: ClusterNote says something about one cluster.
                        properties:
                          message:
                            description: Message says what is happening, why, and
                              what a person can do about it.
                            maxLength: 2048
                            type: string
                          name:
                            description: Name is the Cluster's.
                            maxLength: 253
                            minLength: 1
                            type: string
                          namespace:
                            description: Namespace is the Cluster's.
                            maxLength: 63
                            minLength: 1
                            type: string
                        required:
                        - message
                        - name
                        - namespace
                        type: object
                      maxItems: 10
                      type: array
                      x-kubernetes-list-type: atomic
                    count:
                      format: int32
                      type: integer
                    reason:
                      description: Reason is the stable, machine-readable cause of
                        a wait, a failure or a result.
                      maxLength: 128
                      type: string
                  required:
                  - clusters
                  - count
                  - reason
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              facts:
                description: Facts and Remedies are those of the Ready condition's
                  cause.
                properties:
                  clusterRef:
                    description: ClusterRef is set where the cause lies with another
                      cluster than the one that waits.
                    properties:
                      name:
                        description: Name is the Cluster's.
                        maxLength: 253
                        minLength: 1
                        type: string
                      namespace:
                        description: Namespace is the Cluster's.
                        maxLength: 63
                        minLength: 1
                        type: string
                    required:
                    - name
                    - namespace
                    type: object
                  gateName:
                    description: Name is the name of a stage, group, gate, check,
                      freeze or notification.
                    maxLength: 63
                    minLength: 1
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                  runName:
                    maxLength: 63
                    type: string
                  stageName:
                    description: Name is the name of a stage, group, gate, check,
                      freeze or notification.
                    maxLength: 63
                    minLength: 1
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                type: object
              failedSteps:
                description: FailedSteps counts the run's failed permits, over all
                  attempts.
                format: int32
                type: integer
              halt:
                description: Halt is why the run stopped. Raising spec.attempt lifts
                  it.
                properties:
                  message:
                    description: Message says what is happening, why, and what a person
                      can do about it.
                    maxLength: 2048
                    type: string
                  reason:
                    description: Reason is the stable, machine-readable cause of a
                      wait, a failure or a result.
                    maxLength: 128
                    type: string
                  time:
                    format: date-time
                    type: string
                required:
                - message
                - reason
                - time
                type: object
              history:
                description: History has the run's latest events, oldest first.
                items:
                  description: HistoryEntry is one event of a run.
                  properties:
                    event:
                      description: RunEvent is something that happened in a run.
                      enum:
                      - Started
                      - Halted
                      - Completed
                      - ApprovalNeeded
                      - ClusterFailed
                      - Retried
                      - WaveStarted
                      - GateOpened
                      - StageCompleted
                      - ProofLost
                      - Cancelled
                      - Action
                      - Rule
                      - StepEnded
                      type: string
                    message:
                      description: Message says what is happening, why, and what a
                        person can do about it.
                      maxLength: 2048
                      type: string
                    sequence:
                      description: Sequence rises by one with each entry.
                      format: int32
                      type: integer
                    stageName:
                      description: Name is the name of a stage, group, gate, check,
                        freeze or notification.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    time:
                      format: date-time
                      type: string
                    wave:
                      description: Version is an exact Kubernetes version such as
                        v1.35.2. The v is optional.
                      maxLength: 16
                      pattern: ^v?1\.(0|[1-9][0-9]{0,2})\.(0|[1-9][0-9]{0,3})$
                      type: string
                  required:
                  - event
                  - message
                  - sequence
                  - time
                  type: object
                maxItems: 200
                type: array
                x-kubernetes-list-type: atomic
              nodeImages:
                description: NodeImages are the images that a Consistent run pinned,
                  one for each family.
                items:
                  description: NodeImage is an AKS node image version such as AKSUbuntu-2204gen2containerd-202410.27.0.
                  maxLength: 128
                  type: string
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              observedAttempt:
                description: ObservedAttempt is the attempt that the rest of the status
                  is about.
                format: int32
                type: integer
              observedGeneration:
                format: int64
                type: integer
              outline:
                description: Outline is set in a run over more than 200 clusters.
                properties:
                  groups:
                    description: Groups are those of the stages that have begun, and
                      are unfinished or have a failure.
                    items:
                      description: GroupOutline is one group in the current wave.
                      properties:
                        completionTime:
                          format: date-time
                          type: string
                        name:
                          description: Name is empty for the one group of a stage
                            that has none.
                          maxLength: 63
                          minLength: 1
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        stageName:
                          description: Name is the name of a stage, group, gate, check,
                            freeze or notification.
                          maxLength: 63
                          minLength: 1
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        startTime:
                          format: date-time
                          type: string
                        tallies:
                          items:
                            description: Tally counts the clusters of a group that
                              are in one state and, if they wait, wait for one reason.
                            properties:
                              clusters:
                                description: Clusters are the first few, in the groups
                                  that most need attention.
                                items:
                                  description: ClusterReference names a Cluster.
                                  properties:
                                    name:
                                      description: Name is the Cluster's.
                                      maxLength: 253
                                      minLength: 1
                                      type: string
                                    namespace:
                                      description: Namespace is the Cluster's.
                                      maxLength: 63
                                      minLength: 1
                                      type: string
                                  required:
                                  - name
                                  - namespace
                                  type: object
                                maxItems: 13
                                type: array
                                x-kubernetes-list-type: atomic
                              count:
                                format: int32
                                type: integer
                              reason:
                                description: Reason is the stable, machine-readable
                                  cause of a wait, a failure or a result.
                                maxLength: 128
                                type: string
                              sameMessage:
                                description: SameMessage is true if the causes of
                                  all have one message. It is never set for steps,
                                  whose progress is in their permits.
                                type: boolean
                              state:
                                description: MemberState is where a cluster stands.
                                enum:
                                - Idle
                                - Pending
                                - Waiting
                                - Updating
                                - Done
                                - Failed
                                - Excused
                                type: string
                            required:
                            - count
                            - state
                            type: object
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - stageName
                      - tallies
                      type: object
                    maxItems: 1000
                    type: array
                    x-kubernetes-list-type: atomic
                  pastWaves:
                    items:
                      description: WaveOutline counts the clusters that took a step
                        in a wave that the run has left behind.
                      properties:
                        clusters:
                          format: int32
                          type: integer
                        completionTime:
                          format: date-time
                          type: string
                        done:
                          format: int32
                          type: integer
                        excused:
                          description: Excused also counts the clusters that are not
                            this run's work.
                          format: int32
                          type: integer
                        failed:
                          format: int32
                          type: integer
                        startTime:
                          format: date-time
                          type: string
                        updating:
                          format: int32
                          type: integer
                        version:
                          description: Version is an exact Kubernetes version such
                            as v1.35.2. The v is optional.
                          maxLength: 16
                          pattern: ^v?1\.(0|[1-9][0-9]{0,2})\.(0|[1-9][0-9]{0,3})$
                          type: string
                        waiting:
                          format: int32
                          type: integer
                      required:
                      - clusters
                      - version
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  wave:
                    description: Wave is the one that Groups are about.
                    maxLength: 16
                    pattern: ^v?1\.(0|[1-9][0-9]{0,2})\.(0|[1-9][0-9]{0,3})$
                    type: string
                type: object
              phase:
                description: RunPhase is where a run stands.
                enum:
                - Pending
                - Running
                - Suspended
                - Halted
                - Completed
                - Cancelled
                type: string
              plan:
                description: Plan is the stages and gates as they stood when the run
                  was planned.
                items:
                  description: PlannedStage is a stage as a run pinned it. Selectors,
                    limits and windows are read from the strategy.
                  properties:
                    afterGates:
                      description: AfterGates open in order once the clusters are
                        done.
                      items:
                        description: Gate holds a stage or a group until an approval,
                          a soak, a schedule or a check opens it.
                        properties:
                          appliesTo:
                            description: AppliesTo lists the changes that must pass
                              this gate. Left out, all must.
                            items:
                              description: ChangeType is the kind of change that a
                                wave makes.
                              enum:
                              - Minor
                              - Patch
                              - NodeImage
                              - ClusterClass
                              type: string
                            maxItems: 4
                            minItems: 1
                            type: array
                            x-kubernetes-list-type: set
                          approval:
                            description: Approval waits for people. {} is one person
                              whom RBAC allows.
                            properties:
                              expiresAfter:
                                description: ExpiresAfter is how long an approval
                                  can open the gate. Left out, for ever.
                                maxLength: 30
                                minLength: 2
                                pattern: ^([0-9]{1,3}w)?([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,7}s)?$
                                type: string
                              minApprovals:
                                description: MinApprovals is how many different people
                                  must approve. Left out, one.
                                format: int32
                                maximum: 20
                                minimum: 1
                                type: integer
                              userGroups:
                                description: UserGroups limits the deciders to members
                                  of these groups.
                                items:
                                  maxLength: 256
                                  minLength: 1
                                  type: string
                                maxItems: 20
                                type: array
                                x-kubernetes-list-type: set
                            type: object
                          check:
                            description: Check waits for one good result.
                            properties:
                              errorLimit:
                                description: ErrorLimit is how many errors in a row
                                  are tolerated. No data is an error. Left out, 4,
                                  or any number in a soak.
                                format: int32
                                maximum: 10000
                                minimum: 0
                                type: integer
                              failureLimit:
                                description: FailureLimit is how many bad results
                                  are tolerated. Left out, none.
                                format: int32
                                maximum: 10000
                                minimum: 0
                                type: integer
                              http:
                                description: HTTPCheck is a request whose reply must
                                  pass.
                                properties:
                                  body:
                                    description: Body is sent with a POST, and may
                                      have placeholders.
                                    maxLength: 8192
                                    type: string
                                  headers:
                                    description: Headers cannot hold credentials,
                                      which belong in the Secret.
                                    items:
                                      description: HTTPHeader is one header of a check's
                                        request.
                                      properties:
                                        name:
                                          description: Name has letters, digits, hyphens
                                            and underscores.
                                          maxLength: 128
                                          pattern: ^[-_A-Za-z0-9]+$
                                          type: string
                                        value:
                                          description: Value may have placeholders.
                                          maxLength: 1024
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    maxItems: 20
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  method:
                                    description: HTTPMethod is that of a check's request.
                                      Left out, GET.
                                    enum:
                                    - GET
                                    - POST
                                    type: string
                                  pass:
                                    description: Pass is a CEL expression over status,
                                      body, target, cluster and params.
                                    maxLength: 1024
                                    minLength: 1
                                    type: string
                                  pending:
                                    description: Pending is an expression like Pass,
                                      and is asked first. While it holds the check
                                      waits, and counts against no limit.
                                    maxLength: 1024
                                    type: string
                                  secretRef:
                                    description: SecretRef names the Secret with the
                                      credentials and the CA.
                                    properties:
                                      name:
                                        description: Name is the Secret's.
                                        maxLength: 253
                                        minLength: 1
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  url:
                                    description: URL may have placeholders such as
                                      $(version).
                                    maxLength: 2048
                                    pattern: ^https?://
                                    type: string
                                required:
                                - pass
                                - url
                                type: object
                              interval:
                                description: Interval is the least time between two
                                  measurements. Left out, 1m.
                                maxLength: 30
                                minLength: 2
                                pattern: ^([0-9]{1,3}w)?([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,7}s)?$
                                type: string
                              job:
                                description: JobCheck is a Job in the member cluster,
                                  which passes if it completes. A gate cannot have
                                  one.
                                properties:
                                  namespace:
                                    description: Namespace is where the Job runs.
                                      The cluster's owner must have allowed Jobs there.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                  template:
                                    description: Template is a pod template. Its containers'
                                      image, command, args and env may have placeholders.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                required:
                                - namespace
                                - template
                                type: object
                              prometheus:
                                description: PrometheusCheck is an instant query whose
                                  every series must pass.
                                properties:
                                  address:
                                    description: Address is the server's base URL.
                                    maxLength: 2048
                                    pattern: ^https?://
                                    type: string
                                  pass:
                                    description: Pass is a CEL expression over value,
                                      target, cluster and params.
                                    maxLength: 1024
                                    minLength: 1
                                    type: string
                                  query:
                                    description: Query is PromQL, with placeholders
                                      such as $(cluster.name).
                                    maxLength: 4096
                                    minLength: 1
                                    type: string
                                  secretRef:
                                    description: SecretRef names the Secret with the
                                      credentials and the CA.
                                    properties:
                                      name:
                                        description: Name is the Secret's.
                                        maxLength: 253
                                        minLength: 1
                                        type: string
                                    required:
                                    - name
                                    type: object
                                required:
                                - address
                                - pass
                                - query
                                type: object
                              resource:
                                description: ResourceCheck reads objects of the member
                                  cluster, of which each must pass. A gate cannot
                                  have one.
                                properties:
                                  apiVersion:
                                    description: APIVersion is such as v1 or apps/v1.
                                    maxLength: 317
                                    minLength: 1
                                    type: string
                                  kind:
                                    description: Kind is such as Deployment. It cannot
                                      be Secret.
                                    maxLength: 63
                                    minLength: 1
                                    type: string
                                  name:
                                    description: Name names one object.
                                    maxLength: 253
                                    type: string
                                  namespace:
                                    description: Namespace is left out for a kind
                                      that has none, or to select in every namespace.
                                    maxLength: 253
                                    type: string
                                  pass:
                                    description: Pass is a CEL expression over object,
                                      target, cluster and params.
                                    maxLength: 1024
                                    minLength: 1
                                    type: string
                                  selector:
                                    description: Selector chooses objects by their
                                      labels, in place of a name.
                                    properties:
                                      matchExpressions:
                                        description: matchExpressions is a list of
                                          label selector requirements. The requirements
                                          are ANDed.
                                        items:
                                          description: |-
                                            A label selector requirement is a selector that contains values, a key, and an operator that
                                            relates the key and values.
                                          properties:
                                            key:
                                              description: key is the label key that
                                                the selector applies to.
                                              type: string
                                            operator:
                                              description: |-
                                                operator represents a key's relationship to a set of values.
                                                Valid operators are In, NotIn, Exists and DoesNotExist.
                                              type: string
                                            values:
                                              description: |-
                                                values is an array of string values. If the operator is In or NotIn,
                                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                the values array must be empty. This array is replaced during a strategic
                                                merge patch.
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          required:
                                          - key
                                          - operator
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      matchLabels:
                                        additionalProperties:
                                          type: string
                                        description: |-
                                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                                        type: object
                                    type: object
                                    x-kubernetes-map-type: atomic
                                required:
                                - apiVersion
                                - kind
                                - pass
                                type: object
                              timeout:
                                description: Timeout bounds one measurement, and is
                                  at most 1m, or 1h for a Job. Left out, 10s, or 10m
                                  for a Job.
                                maxLength: 30
                                minLength: 2
                                pattern: ^([0-9]{1,3}w)?([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,7}s)?$
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: a check is exactly one of prometheus, http,
                                job and resource
                              rule: (has(self.prometheus)?1:0) + (has(self.http)?1:0)
                                + (has(self.job)?1:0) + (has(self.resource)?1:0) ==
                                1
                          name:
                            description: Name is unique among the strategy's gates.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          schedule:
                            description: Schedule waits for the next start time after
                              the gate is reached.
                            properties:
                              days:
                                description: Days are the days on which it starts.
                                  Left out, every day.
                                items:
                                  description: Weekday is a day of the week.
                                  enum:
                                  - Monday
                                  - Tuesday
                                  - Wednesday
                                  - Thursday
                                  - Friday
                                  - Saturday
                                  - Sunday
                                  type: string
                                maxItems: 7
                                minItems: 1
                                type: array
                                x-kubernetes-list-type: set
                              start:
                                description: Start is the local time, such as "22:00".
                                maxLength: 5
                                pattern: ^([01][0-9]|2[0-3]):[0-5][0-9]$
                                type: string
                              timeZone:
                                description: TimeZone is an IANA name such as Europe/Amsterdam,
                                  or a fixed offset such as "+05:30". Left out, UTC.
                                maxLength: 64
                                type: string
                            required:
                            - start
                            type: object
                          soak:
                            description: Soak waits this long while the clusters stay
                              healthy.
                            maxLength: 30
                            minLength: 2
                            pattern: ^([0-9]{1,3}w)?([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,7}s)?$
                            type: string
                        required:
                        - name
                        type: object
                        x-kubernetes-validations:
                        - message: a gate is exactly one of approval, soak, schedule
                            and check
                          rule: (has(self.approval)?1:0) + (has(self.soak)?1:0) +
                            (has(self.schedule)?1:0) + (has(self.check)?1:0) == 1
                      maxItems: 10
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    beforeGates:
                      description: BeforeGates must open, in order, before any of
                        the clusters starts.
                      items:
                        description: Gate holds a stage or a group until an approval,
                          a soak, a schedule or a check opens it.
                        properties:
                          appliesTo:
                            description: AppliesTo lists the changes that must pass
                              this gate. Left out, all must.
                            items:
                              description: ChangeType is the kind of change that a
                                wave makes.
                              enum:
                              - Minor
                              - Patch
                              - NodeImage
                              - ClusterClass
                              type: string
                            maxItems: 4
                            minItems: 1
                            type: array
                            x-kubernetes-list-type: set
                          approval:
                            description: Approval waits for people. {} is one person
                              whom RBAC allows.
                            properties:
                              expiresAfter:
                                description: ExpiresAfter is how long an approval
                                  can open the gate. Left out, for ever.
                                maxLength: 30
                                minLength: 2
                                pattern: ^([0-9]{1,3}w)?([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,7}s)?$
                                type: string
                              minApprovals:
                                description: MinApprovals is how many different people
                                  must approve. Left out, one.
                                format: int32
                                maximum: 20
                                minimum: 1
                                type: integer
                              userGroups:
                                description: UserGroups limits the deciders to members
                                  of these groups.
                                items:
                                  maxLength: 256
                                  minLength: 1
                                  type: string
                                maxItems: 20
                                type: array
                                x-kubernetes-list-type: set
                            type: object
                          check:
                            description: Check waits for one good result.
                            properties:
                              errorLimit:
                                description: ErrorLimit is how many errors in a row
                                  are tolerated. No data is an error. Left out, 4,
                                  or any number in a soak.
                                format: int32
                                maximum: 10000
                                minimum: 0
                                type: integer
                              failureLimit:
                                description: FailureLimit is how many bad results
                                  are tolerated. Left out, none.
                                format: int32
                                maximum: 10000
                                minimum: 0
                                type: integer
                              http:
                                description: HTTPCheck is a request whose reply must
                                  pass.
                                properties:
                                  body:
                                    description: Body is sent with a POST, and may
                                      have placeholders.
                                    maxLength: 8192
                                    type: string
                                  headers:
                                    description: Headers cannot hold credentials,
                                      which belong in the Secret.
                                    items:
                                      description: HTTPHeader is one header of a check's
                                        request.
                                      properties:
                                        name:
                                          description: Name has letters, digits, hyphens
                                            and underscores.
                                          maxLength: 128
                                          pattern: ^[-_A-Za-z0-9]+$
                                          type: string
                                        value:
                                          description: Value may have placeholders.
                                          maxLength: 1024
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    maxItems: 20
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  method:
                                    description: HTTPMethod is that of a check's request.
                                      Left out, GET.
                                    enum:
                                    - GET
                                    - POST
                                    type: string
                                  pass:
                                    description: Pass is a CEL expression over status,
                                      body, target, cluster and params.
                                    maxLength: 1024
                                    minLength: 1
                                    type: string
                                  pending:
                                    description: Pending is an expression like Pass,
                                      and is asked first. While it holds the check
                                      waits, and counts against no limit.
                                    maxLength: 1024
                                    type: string
                                  secretRef:
                                    description: SecretRef names the Secret with the
                                      credentials and the CA.
                                    properties:
                                      name:
                                        description: Name is the Secret's.
                                        maxLength: 253
                                        minLength: 1
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  url:
                                    description: URL may have placeholders such as
                                      $(version).
                                    maxLength: 2048
                                    pattern: ^https?://
                                    type: string
                                required:
                                - pass
                                - url
                                type: object
                              interval:
                                description: Interval is the least time between two
                                  measurements. Left out, 1m.
                                maxLength: 30
                                minLength: 2
                                pattern: ^([0-9]{1,3}w)?([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,7}s)?$
                                type: string
                              job:
                                description: JobCheck is a Job in the member cluster,
                                  which passes if it completes. A gate cannot have
                                  one.
                                properties:
                                  namespace:
                                    description: Namespace is where the Job runs.
                                      The cluster's owner must have allowed Jobs there.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                  template:
                                    description: Template is a pod template. Its containers'
                                      image, command, args and env may have placeholders.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                required:
                                - namespace
                                - template
                                type: object
                              prometheus:
                                description: PrometheusCheck is an instant query whose
                                  every series must pass.
                                properties:
                                  address:
                                    description: Address is the server's base URL.
                                    maxLength: 2048
                                    pattern: ^https?://
                                    type: string
                                  pass:
                                    description: Pass is a CEL expression over value,
                                      target, cluster and params.
                                    maxLength: 1024
                                    minLength: 1
                                    type: string
                                  query:
                                    description: Query is PromQL, with placeholders
                                      such as $(cluster.name).
                                    maxLength: 4096
                                    minLength: 1
                                    type: string
                                  secretRef:
                                    description: SecretRef names the Secret with the
                                      credentials and the CA.
                                    properties:
                                      name:
                                        description: Name is the Secret's.
                                        maxLength: 253
                                        minLength: 1
                                        type: string
                                    required:
                                    - name
                                    type: object
                                required:
                                - address
                                - pass
                                - query
                                type: object
                              resource:
                                description: ResourceCheck reads objects of the member
                                  cluster, of which each must pass. A gate cannot
                                  have one.
                                properties:
                                  apiVersion:
                                    description: APIVersion is such as v1 or apps/v1.
                                    maxLength: 317
                                    minLength: 1
                                    type: string
                                  kind:
                                    description: Kind is such as Deployment. It cannot
                                      be Secret.
                                    maxLength: 63
                                    minLength: 1
                                    type: string
                                  name:
                                    description: Name names one object.
                                    maxLength: 253
                                    type: string
                                  namespace:
                                    description: Namespace is left out for a kind
                                      that has none, or to select in every namespace.
                                    maxLength: 253
                                    type: string
                                  pass:
                                    description: Pass is a CEL expression over object,
                                      target, cluster and params.
                                    maxLength: 1024
                                    minLength: 1
                                    type: string
                                  selector:
                                    description: Selector chooses objects by their
                                      labels, in place of a name.
                                    properties:
                                      matchExpressions:
                                        description: matchExpressions is a list of
                                          label selector requirements. The requirements
                                          are ANDed.
                                        items:
                                          description: |-
                                            A label selector requirement is a selector that contains values, a key, and an operator that
                                            relates the key and values.
                                          properties:
                                            key:
                                              description: key is the label key that
                                                the selector applies to.
                                              type: string
                                            operator:
                                              description: |-
                                                operator represents a key's relationship to a set of values.
                                                Valid operators are In, NotIn, Exists and DoesNotExist.
                                              type: string
                                            values:
                                              description: |-
                                                values is an array of string values. If the operator is In or NotIn,
                                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                the values array must be empty. This array is replaced during a strategic
                                                merge patch.
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          required:
                                          - key
                                          - operator
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      matchLabels:
                                        additionalProperties:
                                          type: string
                                        description: |-
                                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                                        type: object
                                    type: object
                                    x-kubernetes-map-type: atomic
                                required:
                                - apiVersion
                                - kind
                                - pass
                                type: object
                              timeout:
                                description: Timeout bounds one measurement, and is
                                  at most 1m, or 1h for a Job. Left out, 10s, or 10m
                                  for a Job.
                                maxLength: 30
                                minLength: 2
                                pattern: ^([0-9]{1,3}w)?([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,7}s)?$
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: a check is exactly one of prometheus, http,
                                job and resource
                              rule: (has(self.prometheus)?1:0) + (has(self.http)?1:0)
                                + (has(self.job)?1:0) + (has(self.resource)?1:0) ==
                                1
                          name:
                            description: Name is unique among the strategy's gates.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          schedule:
                            description: Schedule waits for the next start time after
                              the gate is reached.
                            properties:
                              days:
                                description: Days are the days on which it starts.
                                  Left out, every day.
                                items:
                                  description: Weekday is a day of the week.
                                  enum:
                                  - Monday
                                  - Tuesday
                                  - Wednesday
                                  - Thursday
                                  - Friday
                                  - Saturday
                                  - Sunday
                                  type: string
                                maxItems: 7
                                minItems: 1
                                type: array
                                x-kubernetes-list-type: set
                              start:
                                description: Start is the local time, such as "22:00".
                                maxLength: 5
                                pattern: ^([01][0-9]|2[0-3]):[0-5][0-9]$
                                type: string
                              timeZone:
                                description: TimeZone is an IANA name such as Europe/Amsterdam,
                                  or a fixed offset such as "+05:30". Left out, UTC.
                                maxLength: 64
                                type: string
                            required:
                            - start
                            type: object
                          soak:
                            description: Soak waits this long while the clusters stay
                              healthy.
                            maxLength: 30
                            minLength: 2
                            pattern: ^([0-9]{1,3}w)?([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,7}s)?$
                            type: string
                        required:
                        - name
                        type: object
                        x-kubernetes-validations:
                        - message: a gate is exactly one of approval, soak, schedule
                            and check
                          rule: (has(self.approval)?1:0) + (has(self.soak)?1:0) +
                            (has(self.schedule)?1:0) + (has(self.check)?1:0) == 1
                      maxItems: 10
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    groups:
                      items:
                        description: PlannedGroup is a group as a run pinned it.
                        properties:
                          afterGates:
                            description: AfterGates open in order once the clusters
                              are done.
                            items:
                              description: Gate holds a stage or a group until an
                                approval, a soak, a schedule or a check opens it.
                              properties:
                                appliesTo:
                                  description: AppliesTo lists the changes that must
                                    pass this gate. Left out, all must.
                                  items:
                                    description: ChangeType is the kind of change
                                      that a wave makes.
                                    enum:
                                    - Minor
                                    - Patch
                                    - NodeImage
                                    - ClusterClass
                                    type: string
                                  maxItems: 4
                                  minItems: 1
                                  type: array
                                  x-kubernetes-list-type: set
                                approval:
                                  description: Approval waits for people. {} is one
                                    person whom RBAC allows.
                                  properties:
                                    expiresAfter:
                                      description: ExpiresAfter is how long an approval
                                        can open the gate. Left out, for ever.
                                      maxLength: 30
                                      minLength: 2
                                      pattern: ^([0-9]{1,3}w)?([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,7}s)?$
                                      type: string
                                    minApprovals:
                                      description: MinApprovals is how many different
                                        people must approve. Left out, one.
                                      format: int32
                                      maximum: 20
                                      minimum: 1
                                      type: integer
                                    userGroups:
                                      description: UserGroups limits the deciders
                                        to members of these groups.
                                      items:
                                        maxLength: 256
                                        minLength: 1
                                        type: string
                                      maxItems: 20
                                      type: array
                                      x-kubernetes-list-type: set
                                  type: object
                                check:
                                  description: Check waits for one good result.
                                  properties:
                                    errorLimit:
                                      description: ErrorLimit is how many errors in
                                        a row are tolerated. No data is an error.
                                        Left out, 4, or any number in a soak.
                                      format: int32
                                      maximum: 10000
                                      minimum: 0
                                      type: integer
                                    failureLimit:
                                      description: FailureLimit is how many bad results
                                        are tolerated. Left out, none.
                                      format: int32
                                      maximum: 10000
                                      minimum: 0
                                      type: integer
                                    http:
                                      description: HTTPCheck is a request whose reply
                                        must pass.
                                      properties:
                                        body:
                                          description: Body is sent with a POST, and
                                            may have placeholders.
                                          maxLength: 8192
                                          type: string
                                        headers:
                                          description: Headers cannot hold credentials,
                                            which belong in the Secret.
                                          items:
                                            description: HTTPHeader is one header
                                              of a check's request.
                                            properties:
                                              name:
                                                description: Name has letters, digits,
                                                  hyphens and underscores.
                                                maxLength: 128
                                                pattern: ^[-_A-Za-z0-9]+$
                                                type: string
                                              value:
                                                description: Value may have placeholders.
                                                maxLength: 1024
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          maxItems: 20
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        method:
                                          description: HTTPMethod is that of a check's
                                            request. Left out, GET.
                                          enum:
                                          - GET
                                          - POST
                                          type: string
                                        pass:
                                          description: Pass is a CEL expression over
                                            status, body, target, cluster and params.
                                          maxLength: 1024
                                          minLength: 1
                                          type: string
                                        pending:
                                          description: Pending is an expression like
                                            Pass, and is asked first. While it holds
                                            the check waits, and counts against no
                                            limit.
                                          maxLength: 1024
                                          type: string
                                        secretRef:
                                          description: SecretRef names the Secret
                                            with the credentials and the CA.
                                          properties:
                                            name:
                                              description: Name is the Secret's.
                                              maxLength: 253
                                              minLength: 1
                                              type: string
                                          required:
                                          - name
                                          type: object
                                        url:
                                          description: URL may have placeholders such
                                            as $(version).
                                          maxLength: 2048
                                          pattern: ^https?://
                                          type: string
                                      required:
                                      - pass
                                      - url
                                      type: object
                                    interval:
                                      description: Interval is the least time between
                                        two measurements. Left out, 1m.
                                      maxLength: 30
                                      minLength: 2
                                      pattern: ^([0-9]{1,3}w)?([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,7}s)?$
                                      type: string
                                    job:
                                      description: JobCheck is a Job in the member
                                        cluster, which passes if it completes. A gate
                                        cannot have one.
                                      properties:
                                        namespace:
                                          description: Namespace is where the Job
                                            runs. The cluster's owner must have allowed
                                            Jobs there.
                                          maxLength: 63
                                          minLength: 1
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                          type: string
                                        template:
                                          description: Template is a pod template.
                                            Its containers' image, command, args and
                                            env may have placeholders.
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                      required:
                                      - namespace
                                      - template
                                      type: object
                                    prometheus:
                                      description: PrometheusCheck is an instant query
                                        whose every series must pass.
                                      properties:
                                        address:
                                          description: Address is the server's base
                                            URL.
                                          maxLength: 2048
                                          pattern: ^https?://
                                          type: string
                                        pass:
                                          description: Pass is a CEL expression over
                                            value, target, cluster and params.
                                          maxLength: 1024
                                          minLength: 1
                                          type: string
                                        query:
                                          description: Query is PromQL, with placeholders
                                            such as $(cluster.name).
                                          maxLength: 4096
                                          minLength: 1
                                          type: string
                                        secretRef:
                                          description: SecretRef names the Secret
                                            with the credentials and the CA.
                                          properties:
                                            name:
                                              description: Name is the Secret's.
                                              maxLength: 253
                                              minLength: 1
                                              type: string
                                          required:
                                          - name
                                          type: object
                                      required:
                                      - address
                                      - pass
                                      - query
                                      type: object
                                    resource:
                                      description: ResourceCheck reads objects of
                                        the member cluster, of which each must pass.
                                        A gate cannot have one.
                                      properties:
                                        apiVersion:
                                          description: APIVersion is such as v1 or
                                            apps/v1.
                                          maxLength: 317
                                          minLength: 1
                                          type: string
                                        kind:
                                          description: Kind is such as Deployment.
                                            It cannot be Secret.
                                          maxLength: 63
                                          minLength: 1
                                          type: string
                                        name:
                                          description: Name names one object.
                                          maxLength: 253
                                          type: string
                                        namespace:
                                          description: Namespace is left out for a
                                            kind that has none, or to select in every
                                            namespace.
                                          maxLength: 253
                                          type: string
                                        pass:
                                          description: Pass is a CEL expression over
                                            object, target, cluster and params.
                                          maxLength: 1024
                                          minLength: 1
                                          type: string
                                        selector:
                                          description: Selector chooses objects by
                                            their labels, in place of a name.
                                          properties:
                                            matchExpressions:
                                              description: matchExpressions is a list
                                                of label selector requirements. The
                                                requirements are ANDed.
                                              items:
                                                description: |-
                                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                                  relates the key and values.
                                                properties:
                                                  key:
                                                    description: key is the label
                                                      key that the selector applies
                                                      to.
                                                    type: string
                                                  operator:
                                                    description: |-
                                                      operator represents a key's relationship to a set of values.
                                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                                    type: string
                                                  values:
                                                    description: |-
                                                      values is an array of string values. If the operator is In or NotIn,
                                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                      the values array must be empty. This array is replaced during a strategic
                                                      merge patch.
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              description: |-
                                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                      required:
                                      - apiVersion
                                      - kind
                                      - pass
                                      type: object
                                    timeout:
                                      description: Timeout bounds one measurement,
                                        and is at most 1m, or 1h for a Job. Left out,
                                        10s, or 10m for a Job.
                                      maxLength: 30
                                      minLength: 2
                                      pattern: ^([0-9]{1,3}w)?([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,7}s)?$
                                      type: string
                                  type: object
                                  x-kubernetes-validations:
                                  - message: a check is exactly one of prometheus,
                                      http, job and resource
                                    rule: (has(self.prometheus)?1:0) + (has(self.http)?1:0)
                                      + (has(self.job)?1:0) + (has(self.resource)?1:0)
                                      == 1
                                name:
                                  description: Name is unique among the strategy's
                                    gates.
                                  maxLength: 63
                                  minLength: 1
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                  type: string
                                schedule:
                                  description: Schedule waits for the next start time
                                    after the gate is reached.
                                  properties:
                                    days:
                                      description: Days are the days on which it starts.
                                        Left out, every day.
                                      items:
                                        description: Weekday is a day of the week.
                                        enum:
                                        - Monday
                                        - Tuesday
                                        - Wednesday
                                        - Thursday
                                        - Friday
                                        - Saturday
                                        - Sunday
                                        type: string
                                      maxItems: 7
                                      minItems: 1
                                      type: array
                                      x-kubernetes-list-type: set
                                    start:
                                      description: Start is the local time, such as
                                        "22:00".
                                      maxLength: 5
                                      pattern: ^([01][0-9]|2[0-3]):[0-5][0-9]$
                                      type: string
                                    timeZone:
                                      description: TimeZone is an IANA name such as
                                        Europe/Amsterdam, or a fixed offset such as
                                        "+05:30". Left out, UTC.
                                      maxLength: 64
                                      type: string
                                  required:
                                  - start
                                  type: object
                                soak:
                                  description: Soak waits this long while the clusters
                                    stay healthy.
                                  maxLength: 30
                                  minLength: 2
                                  pattern: ^([0-9]{1,3}w)?([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,7}s)?$
                                  type: string
                              required:
                              - name
                              type: object
                              x-kubernetes-validations:
                              - message: a gate is exactly one of approval, soak,
                                  schedule and check
                                rule: (has(self.approval)?1:0) + (has(self.soak)?1:0)
                                  + (has(self.schedule)?1:0) + (has(self.check)?1:0)
                                  == 1
                            maxItems: 10
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          beforeGates:
                            description: BeforeGates must open, in order, before any
                              of the clusters starts.
                            items:
                              description: Gate holds a stage or a group until an
                                approval, a soak, a schedule or a check opens it.
                              properties:
                                appliesTo:
                                  description: AppliesTo lists the changes that must
                                    pass this gate. Left out, all must.
                                  items:
                                    description: ChangeType is the kind of change
                                      that a wave makes.
                                    enum:
                                    - Minor
                                    - Patch
                                    - NodeImage
                                    - ClusterClass
                                    type: string
                                  maxItems: 4
                                  minItems: 1
                                  type: array
                                  x-kubernetes-list-type: set
                                approval:
                                  description: Approval waits for people. {} is one
                                    person whom RBAC allows.
                                  properties:
                                    expiresAfter:
                                      description: ExpiresAfter is how long an approval
                                        can open the gate. Left out, for ever.
                                      maxLength: 30
                                      minLength: 2
                                      pattern: ^([0-9]{1,3}w)?([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,7}s)?$
                                      type: string
                                    minApprovals:
                                      description: MinApprovals is how many different
                                        people must approve. Left out, one.
                                      format: int32
                                      maximum: 20
                                      minimum: 1
                                      type: integer
                                    userGroups:
                                      description: UserGroups limits the deciders
                                        to members of these groups.
                                      items:
                                        maxLength: 256
                                        minLength: 1
                                        type: string
                                      maxItems: 20
                                      type: array
                                      x-kubernetes-list-type: set
                                  type: object
                                check:
                                  description: Check waits for one good result.
                                  properties:
                                    errorLimit:
                                      description: ErrorLimit is how many errors in
                                        a row are tolerated. No data is an error.
                                        Left out, 4, or any number in a soak.
                                      format: int32
                                      maximum: 10000
                                      minimum: 0
                                      type: integer
                                    failureLimit:
                                      description: FailureLimit is how many bad results
                                        are tolerated. Left out, none.
                                      format: int32
                                      maximum: 10000
                                      minimum: 0
                                      type: integer
                                    http:
                                      description: HTTPCheck is a request whose reply
                                        must pass.
                                      properties:
                                        body:
                                          description: Body is sent with a POST, and
                                            may have placeholders.
                                          maxLength: 8192
                                          type: string
                                        headers:
                                          description: Headers cannot hold credentials,
                                            which belong in the Secret.
                                          items:
                                            description: HTTPHeader is one header
                                              of a check's request.
                                            properties:
                                              name:
                                                description: Name has letters, digits,
                                                  hyphens and underscores.
                                                maxLength: 128
                                                pattern: ^[-_A-Za-z0-9]+$
                                                type: string
                                              value:
                                                description: Value may have placeholders.
                                                maxLength: 1024
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          maxItems: 20
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        method:
                                          description: HTTPMethod is that of a check's
                                            request. Left out, GET.
                                          enum:
                                          - GET
                                          - POST
                                          type: string
                                        pass:
                                          description: Pass is a CEL expression over
                                            status, body, target, cluster and params.
                                          maxLength: 1024
                                          minLength: 1
                                          type: string
                                        pending:
                                          description: Pending is an expression like
                                            Pass, and is asked first. While it holds
                                            the check waits, and counts against no
                                            limit.
                                          maxLength: 1024
                                          type: string
                                        secretRef:
                                          description: SecretRef names the Secret
                                            with the credentials and the CA.
                                          properties:
                                            name:
                                              description: Name is the Secret's.
                                              maxLength: 253
                                              minLength: 1
                                              type: string
                                          required:
                                          - name
                                          type: object
                                        url:
                                          description: URL may have placeholders such
                                            as $(version).
                                          maxLength: 2048
                                          pattern: ^https?://
                                          type: string
                                      required:
                                      - pass
                                      - url
                                      type: object
                                    interval:
                                      description: Interval is the least time between
                                        two measurements. Left out, 1m.
                                      maxLength: 30
                                      minLength: 2
                                      pattern: ^([0-9]{1,3}w)?([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,7}s)?$
                                      type: string
                                    job:
                                      description: JobCheck is a Job in the member
                                        cluster, which passes if it completes. A gate
                                        cannot have one.
                                      properties:
                                        namespace:
                                          description: Namespace is where the Job
                                            runs. The cluster's owner must have allowed
                                            Jobs there.
                                          maxLength: 63
                                          minLength: 1
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                          type: string
                                        template:
                                          description: Template is a pod template.
                                            Its containers' image, command, args and
                                            env may have placeholders.
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                      required:
                                      - namespace
                                      - template
                                      type: object
                                    prometheus:
                                      description: PrometheusCheck is an instant query
                                        whose every series must pass.
                                      properties:
                                        address:
                                          description: Address is the server's base
                                            URL.
                                          maxLength: 2048
                                          pattern: ^https?://
                                          type: string
                                        pass:
                                          description: Pass is a CEL expression over
                                            value, target, cluster and params.
                                          maxLength: 1024
                                          minLength: 1
                                          type: string
                                        query:
                                          description: Query is PromQL, with placeholders
                                            such as $(cluster.name).
                                          maxLength: 4096
                                          minLength: 1
                                          type: string
                                        secretRef:
                                          description: SecretRef names the Secret
                                            with the credentials and the CA.
                                          properties:
                                            name:
                                              description: Name is the Secret's.
                                              maxLength: 253
                                              minLength: 1
                                              type: string
                                          required:
                                          - name
                                          type: object
                                      required:
                                      - address
                                      - pass
                                      - query
                                      type: object
                                    resource:
                                      description: ResourceCheck reads objects of
                                        the member cluster, of which each must pass.
                                        A gate cannot have one.
                                      properties:
                                        apiVersion:
                                          description: APIVersion is such as v1 or
                                            apps/v1.
                                          maxLength: 317
                                          minLength: 1
                                          type: string
                                        kind:
                                          description: Kind is such as Deployment.
                                            It cannot be Secret.
                                          maxLength: 63
                                          minLength: 1
                                          type: string
                                        name:
                                          description: Name names one object.
                                          maxLength: 253
                                          type: string
                                        namespace:
                                          description: Namespace is left out for a
                                            kind that has none, or to select in every
                                            namespace.
                                          maxLength: 253
                                          type: string
                                        pass:
                                          description: Pass is a CEL expression over
                                            object, target, cluster and params.
                                          maxLength: 1024
                                          minLength: 1
                                          type: string
                                        selector:
                                          description: Selector chooses objects by
                                            their labels, in place of a name.
                                          properties:
                                            matchExpressions:
                                              description: matchExpressions is a list
                                                of label selector requirements. The
                                                requirements are ANDed.
                                              items:
                                                description: |-
                                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                                  relates the key and values.
                                                properties:
                                                  key:
                                                    description: key is the label
                                                      key that the selector applies
                                                      to.
                                                    type: string
                                                  operator:
                                                    description: |-
                                                      operator represents a key's relationship to a set of values.
                                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                                    type: string
                                                  values:
                                                    description: |-
                                                      values is an array of string values. If the operator is In or NotIn,
                                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                      the values array must be empty. This array is replaced during a strategic
                                                      merge patch.
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              description: |-
                                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                      required:
                                      - apiVersion
                                      - kind
                                      - pass
                                      type: object
                                    timeout:
                                      description: Timeout bounds one measurement,
                                        and is at most 1m, or 1h for a Job. Left out,
                                        10s, or 10m for a Job.
                                      maxLength: 30
                                      minLength: 2
                                      pattern: ^([0-9]{1,3}w)?([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,7}s)?$
                                      type: string
                                  type: object
                                  x-kubernetes-validations:
                                  - message: a check is exactly one of prometheus,
                                      http, job and resource
                                    rule: (has(self.prometheus)?1:0) + (has(self.http)?1:0)
                                      + (has(self.job)?1:0) + (has(self.resource)?1:0)
                                      == 1
                                name:
                                  description: Name is unique among the strategy's
                                    gates.
                                  maxLength: 63
                                  minLength: 1
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                  type: string
                                schedule:
                                  description: Schedule waits for the next start time
                                    after the gate is reached.
                                  properties:
                                    days:
                                      description: Days are the days on which it starts.
                                        Left out, every day.
                                      items:
                                        description: Weekday is a day of the week.
                                        enum:
                                        - Monday
                                        - Tuesday
                                        - Wednesday
                                        - Thursday
                                        - Friday
                                        - Saturday
                                        - Sunday
                                        type: string
                                      maxItems: 7
                                      minItems: 1
                                      type: array
                                      x-kubernetes-list-type: set
                                    start:
                                      description: Start is the local time, such as
                                        "22:00".
                                      maxLength: 5
                                      pattern: ^([01][0-9]|2[0-3]):[0-5][0-9]$
                                      type: string
                                    timeZone:
                                      description: TimeZone is an IANA name such as
                                        Europe/Amsterdam, or a fixed offset such as
                                        "+05:30". Left out, UTC.
                                      maxLength: 64
                                      type: string
                                  required:
                                  - start
                                  type: object
                                soak:
                                  description: Soak waits this long while the clusters
                                    stay healthy.
                                  maxLength: 30
                                  minLength: 2
                                  pattern: ^([0-9]{1,3}w)?([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,7}s)?$
                                  type: string
                              required:
                              - name
                              type: object
                              x-kubernetes-validations:
                              - message: a gate is exactly one of approval, soak,
                                  schedule and check
                                rule: (has(self.approval)?1:0) + (has(self.soak)?1:0)
                                  + (has(self.schedule)?1:0) + (has(self.check)?1:0)
                                  == 1
                            maxItems: 10
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          name:
                            description: Name is the name of a stage, group, gate,
                              check, freeze or notification.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      maxItems: 500
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    name:
                      description: Name is the name of a stage, group, gate, check,
                        freeze or notification.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    optional:
                      type: boolean
                  required:
                  - name
                  type: object
                maxItems: 50
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              rejections:
                description: Rejections has the latest one for each gate and wave.
                  Approvals from before it no longer count.
                items:
                  description: Rejection is a run's own record that somebody rejected
                    a gate. Deleting the UpdateApproval does not take it back.
                  properties:
                    attempt:
                      description: Attempt is that run's attempt at the time.
                      format: int32
                      type: integer
                    gateName:
                      description: Name is the name of a stage, group, gate, check,
                        freeze or notification.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    runRef:
                      description: 'RunRef is the run on which the gate was rejected:
                        this one, or another of its strategy.'
                      properties:
                        name:
                          description: Name is the run's.
                          maxLength: 63
                          minLength: 1
                          type: string
                        uid:
                          description: UID is the run's metadata.uid.
                          maxLength: 36
                          minLength: 1
                          type: string
                      required:
                      - name
                      - uid
                      type: object
                    time:
                      format: date-time
                      type: string
                    wave:
                      description: Wave is empty in a run that changes no version.
                      maxLength: 16
                      pattern: ^v?1\.(0|[1-9][0-9]{0,2})\.(0|[1-9][0-9]{0,3})$
                      type: string
                  required:
                  - gateName
                  - runRef
                  - time
                  type: object
                maxItems: 200
                type: array
                x-kubernetes-list-type: atomic
              remedies:
                description: Remedies are what a person can do about a cause, the
                  most likely first.
                items:
                  description: Remedy is something that a person can do about a cause.
                  properties:
                    action:
                      description: RemedyAction is a kind of thing that a person can
                        do about a cause.
                      maxLength: 32
                      type: string
                    command:
                      description: Command does it. Three dots stand for the person's
                        own words.
                      maxLength: 1024
                      type: string
                  required:
                  - action
                  - command
                  type: object
                maxItems: 4
                type: array
                x-kubernetes-list-type: atomic
              repinnedAttempt:
                description: RepinnedAttempt is the latest attempt in which a wave
                  was replaced by another patch. Earlier approvals count only for
                  the waves that they name.
                format: int32
                type: integer
              retryTime:
                description: RetryTime is when that attempt began, unless it is the
                  first.
                format: date-time
                type: string
              stages:
                description: Stages is the progress of the current wave.
                items:
                  description: StageProgress is one stage in the current wave.
                  properties:
                    clusters:
                      format: int32
                      type: integer
                    completionTime:
                      format: date-time
                      type: string
                    done:
                      format: int32
                      type: integer
                    excused:
                      description: Excused also counts the clusters that are not this
                        run's work.
                      format: int32
                      type: integer
                    failed:
                      format: int32
                      type: integer
                    gates:
                      description: Gates are those of the stage and its groups that
                        the wave has reached.
                      items:
                        description: GateProgress is one gate in the current wave.
                        properties:
                          message:
                            description: Message says what is happening, why, and
                              what a person can do about it.
                            maxLength: 2048
                            type: string
                          name:
                            description: Name is the name of a stage, group, gate,
                              check, freeze or notification.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          openTime:
                            description: OpenTime is when it opened or, for a soak
                              or a schedule that waits, when it is expected to.
                            format: date-time
                            type: string
                          paramHashes:
                            description: ParamHashes identify the values that the
                              gate was measured with. If one changes, the gate begins
                              again.
                            maxLength: 1500
                            type: string
                          phase:
                            description: GatePhase is where a gate that has been reached
                              stands.
                            enum:
                            - Waiting
                            - Open
                            - Skipped
                            - Failed
                            type: string
                          reason:
                            description: Reason is the stable, machine-readable cause
                              of a wait, a failure or a result.
                            maxLength: 128
                            type: string
                          soaked:
                            description: Soaked is the healthy time that every cluster
                              had before SoakingSince.
                            maxLength: 30
                            minLength: 2
                            pattern: ^([0-9]{1,3}w)?([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,7}s)?$
                            type: string
                          soakingSince:
                            description: SoakingSince is set while time counts for
                              any of a soak's clusters.
                            format: date-time
                            type: string
                          startTime:
                            description: StartTime is when the gate was reached.
                            format: date-time
                            type: string
                        required:
                        - name
                        - phase
                        - startTime
                        type: object
                      maxItems: 10020
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    lateMembers:
                      description: LateMembers are the clusters that were deferred
                        when the stage went on to prove the change without them. They
                        catch up beside the later stages.
                      maxLength: 53336
                      type: string
                    memberHash:
                      description: MemberHash is what earlier releases stored in place
                        of Members. It is read once, and then cleared.
                      maxLength: 16
                      type: string
                    members:
                      description: Members are the clusters that the stage's after-gates,
                        and its completion, are about. If another gets the change,
                        those gates are passed again.
                      maxLength: 53336
                      type: string
                    name:
                      description: Name is the name of a stage, group, gate, check,
                        freeze or notification.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    phase:
                      description: StagePhase is where a stage stands in the current
                        wave.
                      enum:
                      - Pending
                      - BeforeGates
                      - Updating
                      - AfterGates
                      - Completed
                      - Skipped
                      type: string
                    selectorHash:
                      description: SelectorHash identifies the selectors that this
                        progress holds for.
                      maxLength: 16
                      type: string
                    skippedMembers:
                      description: SkippedMembers are the clusters that were skipped
                        when the stage completed. Undoing such a skip takes the stage
                        up again.
                      maxLength: 53336
                      type: string
                    startTime:
                      format: date-time
                      type: string
                    updating:
                      format: int32
                      type: integer
                    waiting:
                      format: int32
                      type: integer
                  required:
                  - clusters
                  - name
                  - phase
                  type: object
                maxItems: 50
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              startTime:
                description: StartTime is when the run started.
                format: date-time
                type: string
              unrehearsed:
                description: Unrehearsed are steps that no earlier stage will have
                  taken.
                items:
                  description: UnrehearsedStep is a step that a stage takes although
                    no earlier stage does.
                  properties:
                    from:
                      description: From is the minor that the step leaves.
                      maxLength: 16
                      pattern: ^v?1\.(0|[1-9][0-9]{0,2})(\.(0|[1-9][0-9]{0,3}))?$
                      type: string
                    stageName:
                      description: Name is the name of a stage, group, gate, check,
                        freeze or notification.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    to:
                      description: Version is an exact Kubernetes version such as
                        v1.35.2. The v is optional.
                      maxLength: 16
                      pattern: ^v?1\.(0|[1-9][0-9]{0,2})\.(0|[1-9][0-9]{0,3})$
                      type: string
                  required:
                  - from
                  - stageName
                  - to
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              waiting:
                description: Waiting says why clusters of the current stage have not
                  started.
                items:
                  description: ClusterSummary counts the clusters that share a reason,
                    and names the first few.
                  properties:
                    clusters:
                      items:
                        description: ClusterNote says something about one cluster.
                        properties:
                          message:
                            description: Message says what is happening, why, and
                              what a person can do about it.
                            maxLength: 2048
                            type: string
                          name:
                            description: Name is the Cluster's.
                            maxLength: 253
                            minLength: 1
                            type: string
                          namespace:
                            description: Namespace is the Cluster's.
                            maxLength: 63
                            minLength: 1
                            type: string
                        required:
                        - message
                        - name
                        - namespace
                        type: object
                      maxItems: 10
                      type: array
                      x-kubernetes-list-type: atomic
                    count:
                      format: int32
                      type: integer
                    reason:
                      description: Reason is the stable, machine-readable cause of
                        a wait, a failure or a result.
                      maxLength: 128
                      type: string
                  required:
                  - clusters
                  - count
                  - reason
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              waves:
                description: Waves are the versions that the fleet goes through, one
                  for each minor. A run that changes no version has none.
                items:
                  description: Version is an exact Kubernetes version such as v1.35.2.
                    The v is optional.
                  maxLength: 16
                  pattern: ^v?1\.(0|[1-9][0-9]{0,2})\.(0|[1-9][0-9]{0,3})$
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: the name must be at most 63 characters
          rule: size(self.metadata.name) <= 63
    selectableFields:
    - jsonPath: .spec.strategyName
    served: true
    storage: true
    subresources:
      status: {}
