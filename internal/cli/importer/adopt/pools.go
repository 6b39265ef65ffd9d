package adopt

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capz-sluice/sluice/internal/model/version"
)

var poolName = regexp.MustCompile(`^[a-z][a-z0-9]{0,11}$`)

func (a *adoption) topologyPools(running version.Version) ([]clusterv1.MachinePoolTopology, error) {
	var pools []clusterv1.MachinePoolTopology
	for _, o := range a.allPools() {
		if slices.ContainsFunc(pools, func(other clusterv1.MachinePoolTopology) bool { return other.Name == o.azureName() }) {
			return nil, fmt.Errorf("the input has the pool %s twice", o.azureName())
		}
		pool, err := a.topologyPool(o, running)
		if err != nil {
			return nil, fmt.Errorf("pool %s: %w", o.azureName(), err)
		}
		pools = append(pools, pool)
	}
	if !slices.ContainsFunc(pools, func(pool clusterv1.MachinePoolTopology) bool { return pool.Class == "system" }) {
		return nil, errors.New("the input has no System pool for it, so it is not whole. Import the cluster again")
	}
	return pools, nil
}

// allPools adds the pools that only the cluster's agentPoolProfiles list. Left out, they would never be upgraded.
func (a *adoption) allPools() []object {
	pools := slices.Clone(a.pools)
	profiles, _ := a.cluster.field("spec", "agentPoolProfiles").([]any)
	for _, profile := range profiles {
		o := object{&unstructured.Unstructured{Object: map[string]any{"apiVersion": a.cluster.GetAPIVersion(), "spec": profile}}}
		o.SetName(o.text("spec", "name"))
		if !slices.ContainsFunc(a.pools, func(own object) bool { return own.azureName() == o.GetName() }) {
			pools = append(pools, o)
		}
	}
	return pools
}

func (a *adoption) topologyPool(o object, running version.Version) (clusterv1.MachinePoolTopology, error) {
	pool := clusterv1.MachinePoolTopology{Name: o.azureName(), Class: strings.ToLower(cmp.Or(o.text("spec", "mode"), "User"))}
	count, hasCount := countOf(o)
	autoscaled := o.field("spec", "enableAutoScaling") == true
	target, err := versionOf(o, "orchestratorVersion", "currentOrchestratorVersion")
	switch {
	case !poolName.MatchString(pool.Name):
		return pool, errors.New("that is not the name of an AKS pool: up to 12 lower-case letters and digits")
	case err != nil:
		return pool, err
	case !allows(target, running):
		return pool, fmt.Errorf("it is at %s and its control plane at %s. A Cluster has one version, so adopting it would upgrade the pool. "+
			"First run az aks nodepool upgrade --kubernetes-version %s, and import again", target, running, strings.TrimPrefix(running.String(), "v"))
	case pool.Class != "system" && pool.Class != "user":
		return pool, fmt.Errorf("its mode is %s, and the class %s has System and User pools only", o.text("spec", "mode"), className)
	case strings.EqualFold(o.text("spec", "powerState", "code"), "Stopped"):
		return pool, errors.New("it is stopped. Start it, and import again")
	case !hasCount:
		return pool, errors.New("its manifest has no spec.count that is a whole number without quotes, so adopting it would resize it")
	case !target.Exact:
		a.notes.Addf("Pool %s of %s does not give its patch. If az aks nodepool list shows it at another currentOrchestratorVersion than %s, adopting it upgrades it.", pool.Name, a.cluster.azureName(), running)
	}

	spec := embed(o, "name", "azureName", "owner", "mode", "vmSize", "count", "orchestratorVersion", "powerState")
	if size := o.text("spec", "vmSize"); size != "" {
		pool.Variables.Overrides = append(pool.Variables.Overrides, variable("vmSize", size))
	}
	pool.Variables.Overrides = append(pool.Variables.Overrides, variable("agentPool", spec))
	if !autoscaled {
		pool.Replicas = &count
		return pool, nil
	}
	// Replicas in the topology would fight the autoscaler. With none, CAPI starts a pool at 1 and CAPZ sends that
	// to Azure once, unless these annotations give another start.
	size := strconv.Itoa(int(count))
	pool.Metadata.Annotations = map[string]string{clusterv1.AutoscalerMinSizeAnnotation: size, clusterv1.AutoscalerMaxSizeAnnotation: size}
	return pool, nil
}

func countOf(pool object) (int32, bool) {
	count, ok := pool.field("status", "count").(int64)
	if !ok {
		count, ok = pool.field("spec", "count").(int64)
	}
	return int32(count), ok && count >= 0 && count <= math.MaxInt32
}
