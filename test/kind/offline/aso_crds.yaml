# What ASO's release adds to its generated CRDs. ASO puts in its own namespace as it installs them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
- crds.yaml

labels:
- pairs:
    app.kubernetes.io/name: azure-service-operator
    app.kubernetes.io/version: ${VERSION}

commonAnnotations:
  cert-manager.io/inject-ca-from: azureserviceoperator-system/azureserviceoperator-serving-cert

patches:
- target: {kind: CustomResourceDefinition}
  patch: |
    - op: add
      path: /spec/conversion
      value:
        strategy: Webhook
        webhook:
          conversionReviewVersions: [v1]
          clientConfig:
            service: {namespace: azureserviceoperator-system, name: azureserviceoperator-webhook-service, path: /convert, port: 443}
