// Package kubernetes is the change of a cluster's Kubernetes version. It is pure.
package kubernetes

// Kind is the change that Full and Patch runs deliver.
type Kind struct{}
