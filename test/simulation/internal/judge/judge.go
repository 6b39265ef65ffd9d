// Package judge holds a simulated world to Sluice's promises. It goes by what reaches Azure and by what people did,
// and shares no code with Sluice but the API's types. It reads Sluice's status only to become stricter, or to check that status.
//
// Every check is always on. Each asks for something that must be true if the promise was kept, whichever way Sluice keeps it.
// The only allowances are the constants in time.go.
package judge

import (
	"fmt"
	"maps"
	"slices"
	"time"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// Promise is one of those in docs/concepts.md.
type Promise string

// The promises.
const (
	NoSkip     Promise = "no skip"
	Order      Promise = "order"
	Limits     Promise = "limits"
	Truth      Promise = "truth"
	FailClosed Promise = "fail closed"
	Explained  Promise = "explained"
	HandsOff   Promise = "hands off"
	Progress   Promise = "progress"
)

// Breach is a broken promise.
type Breach struct {
	Promise Promise
	// Rule is the same for every breach of one kind, and Detail says what happened this time.
	Rule, Detail string
}

func (b *Breach) Error() string { return fmt.Sprintf("%s: %s: %s", b.Promise, b.Rule, b.Detail) }

func breach(promise Promise, rule, format string, args ...any) *Breach {
	return &Breach{Promise: promise, Rule: rule, Detail: fmt.Sprintf(format, args...)}
}

// Sluice is the user name of the manager.
const Sluice = "sluice"

// Judge is told all that happens in one world, in order. All its Clusters are in one namespace.
type Judge struct {
	// Ordinary is set for a world that has nothing but weather.
	Ordinary bool
	// Breach is the first one, or nil.
	Breach *Breach

	began       time.Time
	versions    []Version
	newestImage Image
	// disturbed are the periods in which Sluice may be out of date, and down those in which it does not run.
	disturbed, down periods

	strategies map[string]*strategy
	clusters   map[string]*cluster
	// runs and decisions include those that have been deleted, oldest first.
	runs       []*run
	decisions  []*decision
	permits    map[string]*permit
	members    map[string]*api.UpdateMember
	gatePasses []gatePass
	// editions are what each class has said, oldest first.
	editions map[string][]edition
	// answered is set while a hook's answer is being judged.
	answered time.Time
	// lastChange is when a person last changed an object that a proof may rest on.
	lastChange time.Time
}

// New returns a judge for a world in which Azure offers the versions.
func New(versions []Version, newestImage Image) *Judge {
	return &Judge{
		began: time.Now(), versions: versions, newestImage: newestImage,
		strategies: map[string]*strategy{}, clusters: map[string]*cluster{}, permits: map[string]*permit{}, members: map[string]*api.UpdateMember{},
		editions: map[string][]edition{},
	}
}

// Report keeps the first breach. It may be nil.
func (j *Judge) Report(b *Breach) {
	if j.Breach == nil {
		j.Breach = b
	}
}

// Write is one change to an API object. Old is nil for a creation, and New for a deletion.
type Write struct {
	// User is empty for what CAPI writes, and for what happens behind the API server's back.
	User     string
	Old, New client.Object
	Warnings []string
}

func (w Write) byPerson() bool { return w.User != "" && w.User != Sluice }

// Stored notes a write.
func (j *Judge) Stored(w Write) {
	object := w.New
	if object == nil {
		object = w.Old
	}
	if _, isMember := object.(*api.UpdateMember); w.byPerson() && !isMember {
		j.lastChange = time.Now()
	}
	switch object.(type) {
	case *clusterv1.Cluster:
		j.clusterStored(typed[*clusterv1.Cluster](w))
	case *api.UpdateStrategy:
		j.strategyStored(typed[*api.UpdateStrategy](w))
	case *api.UpdateRun:
		j.runStored(typed[*api.UpdateRun](w))
	case *api.UpdateApproval:
		j.decisionStored(typed[*api.UpdateApproval](w))
	case *api.ClusterUpdate:
		j.permitStored(typed[*api.ClusterUpdate](w))
	case *api.NodePoolMigration:
		j.migrationStored(typed[*api.NodePoolMigration](w))
	case *api.Intervention:
		j.interventionStored(typed[*api.Intervention](w))
	case *api.ScheduleOverride:
		j.overrideStored(typed[*api.ScheduleOverride](w))
	case *api.UpdateMember:
		_, _, j.members[object.GetName()] = typed[*api.UpdateMember](w)
	}
}

func typed[T client.Object](w Write) (_ Write, old, current T) {
	old, _ = w.Old.(T)
	current, _ = w.New.(T)
	return w, old, current
}

// allClusters includes those that have been deleted, and is sorted so that a seed always names the same breach.
func (j *Judge) allClusters() []*cluster {
	var all []*cluster
	for _, name := range slices.Sorted(maps.Keys(j.clusters)) {
		all = append(all, j.clusters[name])
	}
	return all
}
