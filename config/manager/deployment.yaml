apiVersion: apps/v1
kind: Deployment
metadata:
  name: manager
  labels:
    app.kubernetes.io/component: manager
spec:
  # Both replicas answer hooks and admission; only the leader reconciles.
  replicas: 2
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/component: manager
  template:
    metadata:
      labels:
        app.kubernetes.io/component: manager
    spec:
      serviceAccountName: manager
      containers:
      - name: manager
        image: ghcr.io/capz-sluice/sluice:dev
        command: [/manager]
        args:
        - --leader-elect
        - --webhook-cert-dir=/var/run/secrets/sluice/serving-cert
        # Settings for Azure are kept apart from the Deployment, which clusterctl upgrade makes anew.
        envFrom:
        - secretRef: {name: sluice-azure, optional: true}
        env:
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        - name: AZURE_FEDERATED_TOKEN_FILE
          value: /var/run/secrets/azure/tokens/azure-identity-token
        - name: GOMEMLIMIT
          value: 1800MiB
        ports:
        - {name: webhook, containerPort: 9443}
        - {name: metrics, containerPort: 8443}
        - {name: health, containerPort: 9440}
        # Ready means that the TLS server is up, not that the caches are full: filling them can take
        # CAPI's conversion webhook, and CAPI does not start until it has reached this extension.
        readinessProbe:
          httpGet: {path: /readyz, port: health}
          periodSeconds: 5
          timeoutSeconds: 5
        livenessProbe:
          httpGet: {path: /healthz, port: health}
          periodSeconds: 20
          timeoutSeconds: 5
        # Keep answering until the Service has stopped sending calls here: a failed hook makes a Cluster unavailable.
        lifecycle:
          preStop:
            sleep: {seconds: 5}
        resources:
          requests: {cpu: 100m, memory: 256Mi}
          limits: {memory: 2Gi}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - {name: serving-cert, mountPath: /var/run/secrets/sluice/serving-cert, readOnly: true}
        - {name: azure-identity-token, mountPath: /var/run/secrets/azure/tokens, readOnly: true}
      volumes:
      - name: serving-cert
        secret:
          secretName: sluice-webhook-service-cert
      # Workload identity then needs no mutating webhook, as with CAPZ and ASO.
      - name: azure-identity-token
        projected:
          sources:
          - serviceAccountToken:
              audience: api://AzureADTokenExchange
              expirationSeconds: 3600
              path: azure-identity-token
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 40
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
      - {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
      # Unlike anti-affinity, this still lets both replicas run where there is only one node.
      topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: DoNotSchedule
        nodeTaintsPolicy: Honor
        matchLabelKeys: [pod-template-hash]
        labelSelector:
          matchLabels:
            app.kubernetes.io/component: manager
      - topologyKey: topology.kubernetes.io/zone
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        matchLabelKeys: [pod-template-hash]
        labelSelector:
          matchLabels:
            app.kubernetes.io/component: manager
