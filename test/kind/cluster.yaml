apiVersion: kind.x-k8s.io/v1alpha4
kind: Cluster
# For trust.yaml.
featureGates:
  MutatingAdmissionPolicy: true
runtimeConfig:
  admissionregistration.k8s.io/v1beta1: "true"
