# Makes the Pods of ASO, CAPZ and Sluice trust the simulator, and no real Azure, as a site's own CA would be injected.
# Their Deployments stay as clusterctl made them.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata:
  name: trust-simulator
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  reinvocationPolicy: Never
  matchConstraints:
    namespaceSelector:
      matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: In, values: [capz-system, sluice-system]}
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  mutations:
  - patchType: ApplyConfiguration
    applyConfiguration:
      expression: >-
        Object{
          metadata: Object.metadata{annotations: {'simulator-ca': params.data['azure-ca.crt']}},
          spec: Object.spec{containers: [Object.spec.containers{
            name: 'manager',
            env: [
              Object.spec.containers.env{name: 'SSL_CERT_FILE', value: '/simulator/azure-ca.crt'},
              Object.spec.containers.env{name: 'SSL_CERT_DIR', value: '/simulator'}
            ],
            volumeMounts: [Object.spec.containers.volumeMounts{name: 'simulator-ca', mountPath: '/simulator'}]
          }]}
        }
  - patchType: JSONPatch
    jsonPatch:
      expression: >-
        [JSONPatch{op: 'add', path: '/spec/volumes/-', value: {'name': dyn('simulator-ca'), 'downwardAPI': dyn({'items': [
          {'path': dyn('azure-ca.crt'), 'fieldRef': dyn({'apiVersion': 'v1', 'fieldPath': "metadata.annotations['simulator-ca']"})}
        ]})}}]
  # The simulator's operations take a second, so Sluice looks as often as it does in the sandbox.
  - patchType: JSONPatch
    jsonPatch:
      expression: >-
        request.namespace != 'sluice-system' ? [] : ['--probe-interval=1s', '--catalog-interval=5s', '--azure-qps=50'].map(
          flag, JSONPatch{op: 'add', path: '/spec/containers/0/args/-', value: flag})
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: trust-simulator
spec:
  policyName: trust-simulator
  paramRef: {namespace: kube-system, name: simulator-ca, parameterNotFoundAction: Deny}
