// Package v1alpha1 holds the kinds of the sluice.dev API group.
// +kubebuilder:object:generate=true
// +groupName=sluice.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the group and version of these kinds.
var GroupVersion = schema.GroupVersion{Group: "sluice.dev", Version: "v1alpha1"}

// AddToScheme registers these kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&UpdateStrategy{}, &UpdateStrategyList{},
		&UpdateRun{}, &UpdateRunList{},
		&ClusterUpdate{}, &ClusterUpdateList{},
		&UpdateMember{}, &UpdateMemberList{},
		&UpdateApproval{}, &UpdateApprovalList{},
		&VersionCatalog{}, &VersionCatalogList{},
		&AutoUpgradeProfile{}, &AutoUpgradeProfileList{},
		&NodePoolMigration{}, &NodePoolMigrationList{},
		&Intervention{}, &InterventionList{},
		&ScheduleOverride{}, &ScheduleOverrideList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
