apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: sluice
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: sluice
      app.kubernetes.io/component: metrics
  endpoints:
  - port: metrics
    scheme: https
    interval: 30s
    authorization:
      credentials: {name: sluice-metrics-scraper, key: token}
    # Each replica signs its own certificate for metrics. The token above is good for nothing but reading /metrics.
    tlsConfig:
      insecureSkipVerify: true
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluice-metrics-scraper
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
metadata:
  name: sluice-metrics-scraper
  annotations:
    kubernetes.io/service-account.name: sluice-metrics-scraper
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluice-metrics-scraper
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sluice-metrics-reader
subjects:
- kind: ServiceAccount
  name: sluice-metrics-scraper
