// Package nodeimage is the change of a cluster's node images. It is pure.
package nodeimage

// Kind is the change that NodeImageOnly runs deliver.
type Kind struct{}
