package sandbox

import "context"

// DropShimOwners has nothing to do.
//
// Deprecated: kube-controller-manager removes the owners that are gone.
func (*Sandbox) DropShimOwners(context.Context, string) error { return nil }
