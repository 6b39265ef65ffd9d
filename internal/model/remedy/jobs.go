package remedy

import (
	"fmt"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// These commands are for a member cluster, so they are only ever text in a message.

// SetPodSecurity keeps a namespace's pods away from its nodes.
func SetPodSecurity(namespace string) string {
	return fmt.Sprintf("kubectl label namespace %s pod-security.kubernetes.io/enforce=baseline", namespace)
}

// BindJobUser lets checks create Jobs in a namespace.
func BindJobUser(namespace string) string {
	return fmt.Sprintf("kubectl -n %[1]s create role sluice-checks --verb create --resource jobs && "+
		"kubectl -n %[1]s create rolebinding sluice-checks --role sluice-checks --user %s", namespace, api.JobUser)
}
