package gitops

import (
	"context"
	"slices"

	"github.com/fluxcd/pkg/ssa"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/test/manifest"
)

// Flux applies manifests with Flux's own library, set up as kustomize-controller sets it up.
type Flux struct {
	Client client.Client
	// Force is a Kustomization's spec.force: an object that cannot be changed is deleted and made anew.
	Force bool
}

// Apply reports whether it found drift, and so wrote anything.
func (f Flux) Apply(ctx context.Context, objects manifest.Objects) (drifted bool, _ error) {
	options := ssa.DefaultApplyOptions()
	options.Force = f.Force
	options.Cleanup = ssa.ApplyCleanupOptions{
		Annotations: []string{corev1.LastAppliedConfigAnnotation},
		FieldManagers: []ssa.FieldManager{
			{Name: "kubectl", OperationType: metav1.ManagedFieldsOperationApply},
			{Name: "kubectl", OperationType: metav1.ManagedFieldsOperationUpdate},
			{Name: "before-first-apply", OperationType: metav1.ManagedFieldsOperationUpdate},
		},
	}
	manager := ssa.NewResourceManager(f.Client, nil, ssa.Owner{Field: "kustomize-controller", Group: "kustomize.toolkit.fluxcd.io"})
	changes, err := manager.ApplyAll(ctx, objects, options)
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(changes.Entries, func(entry ssa.ChangeSetEntry) bool { return entry.Action != ssa.UnchangedAction }), nil
}
