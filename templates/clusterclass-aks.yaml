# An AKS cluster on CAPZ's ASO API, with any number of system and user pools. See docs/templates.md.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: aks
spec:
  upgrade:
    external:
      # Sluice plans a bump over several minors, for the control plane and the pools alike.
      generateUpgradePlanExtension: generate-upgrade-plan.sluice
  infrastructure:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureASOManagedClusterTemplate
      name: aks
  controlPlane:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureASOManagedControlPlaneTemplate
      name: aks
  workers:
    machinePools:
    - class: system
      bootstrap: &bootstrap
        templateRef:
          apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
          kind: KubeadmConfigTemplate
          name: aks
      infrastructure: &pool
        templateRef:
          apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
          kind: AzureASOManagedMachinePoolTemplate
          name: aks
    - class: user
      bootstrap: *bootstrap
      infrastructure: *pool
  # A new variable gets no default, and sends nothing while it is unset: applying this file must change no cluster that exists.
  variables:
  - name: location
    required: true
    schema:
      openAPIV3Schema:
        type: string
        description: The Azure region, such as westeurope.
        pattern: '^[a-z0-9]+$'
        maxLength: 64
        x-kubernetes-validations:
        - rule: self == oldSelf
          message: a cluster cannot move to another region
  - name: credentialSecretName
    required: false
    schema:
      openAPIV3Schema:
        type: string
        description: The Secret with ASO's credential. By default ASO uses aso-credential, and then its own settings.
        minLength: 1
        maxLength: 253
  # One variable, because a rule sees only one.
  - name: pricing
    required: false
    schema:
      openAPIV3Schema:
        type: object
        description: The pricing tier and the support plan. Without it, AKS makes a Free cluster.
        required: [tier]
        properties:
          tier: {type: string, enum: [Free, Standard, Premium]}
          supportPlan: {type: string, enum: [KubernetesOfficial, AKSLongTermSupport]}
        x-kubernetes-validations:
        - rule: "!has(self.supportPlan) || self.supportPlan != 'AKSLongTermSupport' || self.tier == 'Premium'"
          message: the support plan AKSLongTermSupport needs the tier Premium
  - name: nodeResourceGroup
    required: false
    schema:
      openAPIV3Schema:
        type: string
        description: The name of the resource group that AKS makes for the nodes. It cannot change.
        pattern: '^[-\w.()]*[-\w()]$'
        maxLength: 80
        x-kubernetes-validations:
        - rule: self == oldSelf
          message: the node resource group cannot be renamed
  - name: identityID
    required: false
    schema:
      openAPIV3Schema:
        type: string
        description: The Azure ID of a user-assigned identity for the control plane. By default AKS makes an identity.
        maxLength: 512
        x-kubernetes-validations:
        - rule: self.matches('(?i)^/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft[.]ManagedIdentity/userAssignedIdentities/[^/]+$')
          message: must be the Azure ID of a user-assigned identity, as az identity show prints it
  - name: networkMode
    required: false
    schema:
      openAPIV3Schema:
        type: string
        description: With Flat, pods get addresses in the virtual network. The default is Overlay. It cannot change.
        enum: [Overlay, Flat]
        x-kubernetes-validations:
        - rule: self == oldSelf
          message: the network mode cannot change
  - name: dnsServiceIP
    required: false
    schema:
      openAPIV3Schema:
        type: string
        description: The address of the cluster's DNS Service, within spec.clusterNetwork.services. It cannot change.
        format: ipv4
        maxLength: 15
        x-kubernetes-validations:
        - rule: self == oldSelf
          message: the address of the DNS Service cannot change
  - name: privateCluster
    required: false
    schema:
      openAPIV3Schema:
        type: object
        description: Gives the API server a private address only. Set it when the cluster is created.
        required: [dnsZone]
        properties:
          dnsZone:
            type: string
            description: With system, AKS makes a private DNS zone. Otherwise none, or the Azure ID of a zone.
            maxLength: 512
            x-kubernetes-validations:
            - rule: self in ['system', 'none'] || self.matches('(?i)^/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft[.]Network/privateDnsZones/[^/]+$')
              message: must be system, none, or the Azure ID of a private DNS zone
            - rule: self == oldSelf || self == 'none'
              message: the DNS zone can change only to none
          publicFQDN:
            type: boolean
            description: Whether public DNS also has a name for the private address.
        x-kubernetes-validations:
        - rule: self.dnsZone != 'none' || !has(self.publicFQDN) || self.publicFQDN
          message: with dnsZone none and publicFQDN false, the API server would have no name
  - name: windowsAdmin
    required: false
    schema:
      openAPIV3Schema:
        type: object
        description: The administrator of Windows nodes. A cluster can have Windows pools only if it was created with one.
        required: [username, passwordSecretName]
        properties:
          username:
            type: string
            minLength: 1
            maxLength: 20
            x-kubernetes-validations:
            - rule: self == oldSelf
              message: the Windows administrator cannot be renamed
          passwordSecretName:
            type: string
            description: A Secret in the Cluster's namespace, with the key password.
            minLength: 1
            maxLength: 253
  - name: nodeOSChannel
    required: true
    schema:
      openAPIV3Schema:
        type: string
        description: How AKS itself updates the nodes' operating system. Choose None if Sluice rolls out node images.
        enum: [None, Unmanaged, SecurityPatch, NodeImage]
        default: NodeImage
  - name: entraOnly
    required: false
    schema:
      openAPIV3Schema:
        type: object
        description: Turns local accounts off, so that everyone signs in with Entra ID.
        required: [adminGroupIDs]
        properties:
          adminGroupIDs:
            type: array
            description: The object IDs of the administrators' groups. CAPZ's own identity must be in one.
            minItems: 1
            maxItems: 20
            items: {type: string, format: uuid}
  - name: disableRunCommand
    required: false
    schema:
      openAPIV3Schema:
        type: boolean
        description: Turns off az aks command invoke.
  - name: workloadIdentity
    required: false
    schema:
      openAPIV3Schema:
        type: boolean
        description: Turns on the OIDC issuer and workload identity.
  - name: upgradeWindow
    required: false
    schema:
      openAPIV3Schema:
        description: When Kubernetes upgrades may start (aksManagedAutoUpgradeSchedule).
        <<: &window
          type: object
          required: [schedule, startTime, durationHours]
          properties:
            schedule:
              type: object
              minProperties: 1
              maxProperties: 1
              properties:
                daily:
                  type: object
                  required: [intervalDays]
                  properties:
                    intervalDays: {type: integer, minimum: 1, maximum: 7}
                weekly:
                  type: object
                  required: [intervalWeeks, dayOfWeek]
                  properties:
                    intervalWeeks: {type: integer, minimum: 1, maximum: 4}
                    dayOfWeek: &day {type: string, enum: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]}
                absoluteMonthly:
                  type: object
                  required: [intervalMonths, dayOfMonth]
                  properties:
                    intervalMonths: &months {type: integer, minimum: 1, maximum: 6}
                    dayOfMonth: {type: integer, minimum: 1, maximum: 31}
                relativeMonthly:
                  type: object
                  required: [intervalMonths, weekIndex, dayOfWeek]
                  properties:
                    intervalMonths: *months
                    weekIndex: {type: string, enum: [First, Second, Third, Fourth, Last]}
                    dayOfWeek: *day
            startTime: {type: string, pattern: '^([01][0-9]|2[0-3]):[0-5][0-9]$'}
            durationHours: {type: integer, minimum: 4, maximum: 24}
            utcOffset: {type: string, pattern: '^[-+][0-9]{2}:[0-9]{2}$'}
            startDate: &date {type: string, format: date}
            notAllowedDates:
              type: array
              maxItems: 100
              items:
                type: object
                required: [start, end]
                properties:
                  start: *date
                  end: *date
  - name: nodeOSWindow
    required: false
    schema:
      openAPIV3Schema:
        description: When node images and OS patches may start (aksManagedNodeOSUpgradeSchedule).
        <<: *window
  # The rest are for pools. Set one on the Cluster for all its pools, or override it on a pool.
  - name: vmSize
    required: true
    schema:
      openAPIV3Schema:
        type: string
        description: The size of the nodes. It cannot change in place.
        pattern: '^[A-Za-z0-9_-]+$'
        default: Standard_D2s_v5
  - name: maxSurge
    required: true
    schema:
      openAPIV3Schema:
        type: string
        description: The extra nodes that an upgrade adds, as a count or a percentage. "0" needs maxUnavailable. A Spot pool has none.
        pattern: &countOrPercentage '^(0|[1-9][0-9]{0,2}|([1-9][0-9]?|100)%)$'
        default: 10%
  - name: maxUnavailable
    required: false
    schema:
      openAPIV3Schema:
        type: string
        description: The nodes that an upgrade takes out of service without a replacement, as a count or a percentage. Not for a system pool.
        pattern: *countOrPercentage
  - name: undrainableNodeBehavior
    required: false
    schema:
      openAPIV3Schema:
        type: string
        description: With Cordon, an upgrade leaves a node that it cannot drain at the old version, and goes on.
        enum: [Schedule, Cordon]
  - name: scaleDownMode
    required: false
    schema:
      openAPIV3Schema:
        type: string
        description: With Deallocate, scaling down stops nodes and keeps their disks.
        enum: [Delete, Deallocate]
  - name: priority
    required: false
    schema:
      openAPIV3Schema:
        type: string
        description: Spot nodes cost less, and Azure may evict them. Not for a system pool. It cannot change in place.
        enum: [Regular, Spot]
  - name: spotMaxPrice
    required: false
    schema:
      openAPIV3Schema:
        type: number
        description: The most that a Spot node may cost, in US dollars an hour, or -1 for the regular price. It cannot change in place.
        x-kubernetes-validations:
        - rule: self == -1.0 || self > 0.0
          message: must be above 0, or -1 to pay up to the regular price
  - name: spotEvictionPolicy
    required: false
    schema:
      openAPIV3Schema:
        type: string
        description: What Azure does with a Spot node that it evicts. It cannot change in place.
        enum: [Delete, Deallocate]
  - name: subnetID
    required: false
    schema:
      openAPIV3Schema:
        description: The Azure ID of the nodes' subnet. By default AKS makes a network. It cannot change in place.
        <<: &subnet
          type: string
          maxLength: 512
          x-kubernetes-validations:
          - rule: self.matches('(?i)^/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft[.]Network/virtualNetworks/[^/]+/subnets/[^/]+$')
            message: must be the Azure ID of a subnet, as az network vnet subnet show prints it
  - name: podSubnetID
    required: false
    schema:
      openAPIV3Schema:
        description: The Azure ID of the pods' subnet. It needs subnetID and the networkMode Flat, and cannot change in place.
        <<: *subnet
  - name: autoscaling
    required: false
    schema:
      openAPIV3Schema:
        type: object
        description: Turns AKS's cluster autoscaler on. Leave the pool's replicas unset.
        required: [minCount, maxCount]
        properties:
          minCount: {type: integer, minimum: 0, maximum: 1000}
          maxCount: {type: integer, minimum: 1, maximum: 1000}
        x-kubernetes-validations:
        - rule: self.minCount <= self.maxCount
          message: minCount must not be above maxCount
  - name: zones
    required: false
    schema:
      openAPIV3Schema:
        type: array
        description: The availability zones, such as ["1", "2", "3"]. They cannot change in place.
        maxItems: 10
        items: {type: string, pattern: '^[0-9]$'}
  - name: maxPods
    required: false
    schema:
      openAPIV3Schema:
        type: integer
        description: The most pods on one node. It cannot change in place.
        minimum: 10
        maximum: 250
  - name: osDiskSizeGB
    required: false
    schema:
      openAPIV3Schema:
        type: integer
        description: The size of the OS disk. It cannot change in place.
        minimum: 30
        maximum: 2048
  - name: osDiskType
    required: false
    schema:
      openAPIV3Schema:
        type: string
        description: The kind of OS disk. By default AKS takes Ephemeral where the size has room for it. It cannot change in place.
        enum: [Managed, Ephemeral]
  - name: osSKU
    required: false
    schema:
      openAPIV3Schema:
        type: string
        description: The operating system. One with a version in its name keeps that version through Kubernetes upgrades.
        # ASO's v1api20250801 refuses Ubuntu2404 and Windows2025.
        enum: [Ubuntu, Ubuntu2204, AzureLinux, AzureLinux3, Windows2022]
  - name: nodeLabels
    required: false
    schema:
      openAPIV3Schema:
        type: object
        description: Labels for the nodes.
        additionalProperties: {type: string}
  - name: nodeTaints
    required: false
    schema:
      openAPIV3Schema:
        type: array
        description: Taints for the nodes, as key=value:Effect.
        maxItems: 50
        items: {type: string, pattern: '^[^:]+:(NoSchedule|PreferNoSchedule|NoExecute)$'}
  patches:
  # A schema sees one variable, and neither a pool's name nor its class. These rules see more, and stop the topology before anything
  # reaches Azure. Each has a template of its own, since CAPI quotes the whole template in its message. Later patches replace the [].
  # NodePoolMigration checks the rules for pools before it adds one: keep internal/decide/migrate/class.go in step.
  - name: rules
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: AzureASOManagedControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - <<: &rule {op: add, path: /spec/template/spec/resources}
        valueFrom:
          template: |
            {{- if and .privateCluster (hasPrefix "/" .privateCluster.dnsZone) (not .identityID) }}
            {{- fail "a private DNS zone of your own needs identityID, an identity that may write to it" }}
            {{- end }}[]
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: AzureASOManagedMachinePoolTemplate
        matchResources:
          machinePoolClass:
            names: [system]
      jsonPatches:
      - <<: *rule
        valueFrom:
          template: |
            {{- if eq .priority "Spot" }}
            {{- fail (cat "system pool" .builtin.machinePool.topologyName "cannot be Spot: override priority on a user pool") }}
            {{- end }}[]
      - <<: *rule
        valueFrom:
          template: |
            {{- if hasPrefix "Windows" (default "" .osSKU) }}
            {{- fail (cat "system pool" .builtin.machinePool.topologyName "cannot run Windows: override osSKU on a user pool") }}
            {{- end }}[]
      - <<: *rule
        valueFrom:
          template: |
            {{- if or (eq .maxSurge "0") (ne (default "0" .maxUnavailable) "0") }}
            {{- fail (cat "system pool" .builtin.machinePool.topologyName "must surge: override maxSurge 0 and maxUnavailable on user pools only") }}
            {{- end }}[]
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: AzureASOManagedMachinePoolTemplate
        matchResources:
          machinePoolClass:
            names: [system, user]
      jsonPatches:
      - <<: *rule
        valueFrom:
          template: |
            {{- if and (eq .maxSurge "0") (eq (default "0" .maxUnavailable) "0") (ne .priority "Spot") }}
            {{- fail (cat "pool" .builtin.machinePool.topologyName "could never upgrade: maxSurge 0 needs a maxUnavailable above 0") }}
            {{- end }}[]
      - <<: *rule
        valueFrom:
          template: |
            {{- if and (hasPrefix "Windows" (default "" .osSKU)) (gt (len .builtin.machinePool.topologyName) 6) }}
            {{- fail (cat "Windows pool" .builtin.machinePool.topologyName "needs a name of at most 6 characters") }}
            {{- end }}[]
      - <<: *rule
        valueFrom:
          template: |
            {{- if and (hasPrefix "Windows" (default "" .osSKU)) (not .windowsAdmin) }}
            {{- fail (cat "Windows pool" .builtin.machinePool.topologyName "needs a cluster that was created with windowsAdmin") }}
            {{- end }}[]
      - <<: *rule
        valueFrom:
          template: |
            {{- if and .podSubnetID (not (and .subnetID (eq .networkMode "Flat"))) }}
            {{- fail (cat "pool" .builtin.machinePool.topologyName "has a podSubnetID, which needs subnetID and the networkMode Flat") }}
            {{- end }}[]
      - <<: *rule
        valueFrom:
          template: |
            {{- if and (eq .scaleDownMode "Deallocate") (eq .osDiskType "Ephemeral") }}
            {{- fail (cat "pool" .builtin.machinePool.topologyName "cannot keep an Ephemeral disk: scaleDownMode Deallocate needs osDiskType Managed") }}
            {{- end }}[]
  - name: resourceGroup
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: AzureASOManagedClusterTemplate
        matchResources:
          infrastructureCluster: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/resources
        valueFrom:
          template: |
            - apiVersion: resources.azure.com/v1api20200601
              kind: ResourceGroup
              metadata:
                name: {{ quote .builtin.cluster.name }}
                {{- with .credentialSecretName }}
                annotations:
                  serviceoperator.azure.com/credential-from: {{ quote . }}
                {{- end }}
              spec:
                location: {{ quote .location }}
  - name: controlPlane
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: AzureASOManagedControlPlaneTemplate
        matchResources:
          controlPlane: true
      jsonPatches:
      - op: add
        path: /spec/template/spec/resources
        valueFrom:
          # CAPZ fills in the version and the first pools.
          template: |
            {{- $cluster := .builtin.cluster.name }}
            {{- $credential := .credentialSecretName }}
            - apiVersion: containerservice.azure.com/v1api20250801
              kind: ManagedCluster
              metadata:
                name: {{ quote $cluster }}
                {{- with $credential }}
                annotations:
                  serviceoperator.azure.com/credential-from: {{ quote . }}
                {{- end }}
              spec:
                owner:
                  name: {{ quote $cluster }}
                location: {{ quote .location }}
                # AKS takes 54 characters, and makes the host name unique itself.
                dnsPrefix: {{ trunc 54 $cluster | trimAll "-" | quote }}
                {{- if .nodeResourceGroup }}
                nodeResourceGroup: {{ quote .nodeResourceGroup }}
                {{- else if gt (len (printf "MC_%s_%s_%s" $cluster $cluster .location)) 80 }}
                # Azure refuses its own default at this length, so no cluster that exists is renamed.
                # These 63 characters also fit the label by which CAPZ finds nodes.
                nodeResourceGroup: "MC_{{ trunc 43 $cluster }}_{{ printf "%s/%s" $cluster .location | sha256sum | trunc 16 }}"
                {{- end }}
                {{- with .pricing }}
                sku:
                  name: Base
                  tier: {{ .tier }}
                {{- with .supportPlan }}
                supportPlan: {{ . }}
                {{- end }}
                {{- end }}
                identity:
                  {{- with .identityID }}
                  type: UserAssigned
                  userAssignedIdentities:
                  - reference:
                      armId: {{ quote . }}
                  {{- else }}
                  type: SystemAssigned
                  {{- end }}
                servicePrincipalProfile:
                  clientId: msi
                networkProfile:
                  networkPlugin: azure
                  {{- if ne .networkMode "Flat" }}
                  networkPluginMode: overlay
                  {{- end }}
                  {{- with .dnsServiceIP }}
                  dnsServiceIP: {{ quote . }}
                  {{- end }}
                {{- with .windowsAdmin }}
                windowsProfile:
                  adminUsername: {{ quote .username }}
                  adminPassword:
                    name: {{ quote .passwordSecretName }}
                    key: password
                {{- end }}
                autoUpgradeProfile:
                  # Any other channel would move the cluster out of order.
                  upgradeChannel: none
                  nodeOSUpgradeChannel: {{ quote .nodeOSChannel }}
                {{- with .entraOnly }}
                disableLocalAccounts: true
                aadProfile:
                  managed: true
                  adminGroupObjectIDs: {{ toJson .adminGroupIDs }}
                # There is no admin credential: CAPZ adds a token of its own to this one.
                operatorSpec:
                  secrets:
                    userCredentials:
                      name: "{{ $cluster }}-entra-kubeconfig"
                      key: value
                {{- end }}
                {{- if or .disableRunCommand .privateCluster }}
                apiServerAccessProfile:
                  {{- if .disableRunCommand }}
                  disableRunCommand: true
                  {{- end }}
                  {{- with .privateCluster }}
                  enablePrivateCluster: true
                  privateDNSZone: {{ quote .dnsZone }}
                  # On unless it is turned off, as with az aks create.
                  enablePrivateClusterPublicFQDN: {{ ne .publicFQDN false }}
                  {{- end }}
                {{- end }}
                {{- if .workloadIdentity }}
                oidcIssuerProfile:
                  enabled: true
                securityProfile:
                  workloadIdentity:
                    enabled: true
                {{- end }}
            {{- range $name, $window := dict "aksManagedAutoUpgradeSchedule" .upgradeWindow "aksManagedNodeOSUpgradeSchedule" .nodeOSWindow }}
            {{- if $window }}
            - apiVersion: containerservice.azure.com/v1api20250801
              kind: MaintenanceConfiguration
              metadata:
                name: "{{ $cluster }}-{{ lower $name }}"
                {{- with $credential }}
                annotations:
                  serviceoperator.azure.com/credential-from: {{ quote . }}
                {{- end }}
              spec:
                azureName: {{ $name }}
                owner:
                  name: {{ quote $cluster }}
                maintenanceWindow: {{ toJson $window }}
            {{- end }}
            {{- end }}
  - name: pools
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: AzureASOManagedMachinePoolTemplate
        matchResources:
          machinePoolClass:
            names: [system, user]
      jsonPatches:
      - op: add
        path: /spec/template/spec/resources
        valueFrom:
          # CAPZ fills in the version and the count.
          template: |
            - apiVersion: containerservice.azure.com/v1api20250801
              kind: ManagedClustersAgentPool
              metadata:
                name: "{{ .builtin.cluster.name }}-{{ .builtin.machinePool.topologyName }}"
                {{- with .credentialSecretName }}
                annotations:
                  serviceoperator.azure.com/credential-from: {{ quote . }}
                {{- end }}
              spec:
                azureName: {{ quote .builtin.machinePool.topologyName }}
                owner:
                  name: {{ quote .builtin.cluster.name }}
                mode: {{ title .builtin.machinePool.class }}
                type: VirtualMachineScaleSets
                vmSize: {{ quote .vmSize }}
                {{- if eq .priority "Spot" }}
                # No upgradeSettings: AKS neither surges nor drains a Spot pool, and every pool inherits a maxSurge.
                scaleSetPriority: Spot
                spotMaxPrice: {{ default -1 .spotMaxPrice | toJson }}
                scaleSetEvictionPolicy: {{ default "Delete" .spotEvictionPolicy }}
                {{- else }}
                upgradeSettings:
                  maxSurge: {{ quote .maxSurge }}
                  {{- with .maxUnavailable }}
                  maxUnavailable: {{ quote . }}
                  {{- end }}
                  {{- with .undrainableNodeBehavior }}
                  undrainableNodeBehavior: {{ . }}
                  {{- end }}
                {{- end }}
                {{- with .scaleDownMode }}
                scaleDownMode: {{ . }}
                {{- end }}
                {{- with .subnetID }}
                vnetSubnetReference:
                  armId: {{ quote . }}
                {{- end }}
                {{- with .podSubnetID }}
                podSubnetReference:
                  armId: {{ quote . }}
                {{- end }}
                enableAutoScaling: {{ not (empty .autoscaling) }}
                {{- with .autoscaling }}
                minCount: {{ .minCount }}
                maxCount: {{ .maxCount }}
                {{- end }}
                {{- with .zones }}
                availabilityZones: {{ toJson . }}
                {{- end }}
                {{- with .maxPods }}
                maxPods: {{ . }}
                {{- end }}
                {{- with .osDiskSizeGB }}
                osDiskSizeGB: {{ . }}
                {{- end }}
                {{- with .osDiskType }}
                osDiskType: {{ . }}
                {{- end }}
                {{- with .osSKU }}
                osSKU: {{ quote . }}
                {{- if hasPrefix "Windows" . }}
                osType: Windows
                {{- end }}
                {{- end }}
                {{- with .nodeLabels }}
                nodeLabels: {{ toJson . }}
                {{- end }}
                {{- with .nodeTaints }}
                nodeTaints: {{ toJson . }}
                {{- end }}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureASOManagedClusterTemplate
metadata:
  name: aks
spec:
  template:
    spec: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureASOManagedControlPlaneTemplate
metadata:
  name: aks
spec:
  template:
    spec: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureASOManagedMachinePoolTemplate
metadata:
  name: aks
spec:
  template:
    spec: {}
---
# CAPI wants a bootstrap template for each pool class. AKS does not use it.
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: aks
spec:
  template:
    spec:
      format: cloud-config
