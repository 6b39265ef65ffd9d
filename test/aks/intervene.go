package aks

import (
	"net/http"
	"slices"
	"time"
)

// This file has the ways to stop an upgrade, to take it back and to force it.

const (
	// rollbackAPIVersion is the first that lets a pool go back.
	rollbackAPIVersion = "2026-04-01"
	rollbackWithin     = 7 * 24 * time.Hour
)

// usedVersion is what a pool ran before its latest upgrade.
type usedVersion struct {
	version  version
	image    string
	replaced time.Time
}

// abort cancels the operation on a pool or, with "", on the cluster. It undoes nothing.
func (s *Simulator) abort(r *request, pool string, state *string) reply {
	c := r.cluster
	event, running := Event{Cluster: c.name, Pool: pool, Operation: Abort, Manual: r.manual()}, c.running[pool]
	if running == nil {
		return s.refuse(event, &armError{status: http.StatusConflict, Code: "OperationNotAllowed", Message: "There is no operation to abort."})
	}
	s.record(event, Started, nil)
	*state, running.aborted = stateCanceling, true
	running.cancel()
	accepted := s.newOperation(c, pool, 0)
	accepted.done = true
	return reply{status: http.StatusAccepted, operation: accepted}
}

func (s *Simulator) abortCluster(r *request) reply { return s.abort(r, "", &r.cluster.state) }

func (s *Simulator) abortPool(r *request, p *pool) reply { return s.abort(r, p.name, &p.state) }

// recentlyUsedVersions is a part of the upgrade profile, in the API versions that have it.
func (p *pool) recentlyUsedVersions(r *request) []object {
	if p.previous == nil || r.URL.Query().Get("api-version") < rollbackAPIVersion {
		return nil
	}
	return []object{{"orchestratorVersion": p.previous.version.String(), "nodeImageVersion": p.previous.image, "timestamp": p.previous.replaced}}
}

// asksForRollback reports whether a request names both the version and the image that the pool had before.
func (p *pool) asksForRollback(r *request, change poolChange) bool {
	previous := p.previous
	if previous == nil || r.URL.Query().Get("api-version") < rollbackAPIVersion {
		return false
	}
	return change.settings.text("orchestratorVersion") == previous.version.String() && change.askedImage == previous.image
}

// rollBack goes back by one step, after which there is none left.
func (s *Simulator) rollBack(r *request, p *pool, change poolChange) reply {
	c, to := r.cluster, *p.previous
	event := Event{Cluster: c.name, Pool: p.name, Operation: Rollback, From: p.shown.String(), To: to.version.String(), Manual: r.manual()}
	cause := s.checkIdle(c, p)
	switch isSupported := slices.ContainsFunc(s.region(c.region).catalog.versions(), func(v version) bool { return v.minor == to.version.minor }); {
	case cause != nil:
	case c.channel() != "none":
		cause = badRequest("OperationNotAllowed", "Pool %s cannot be rolled back while the auto-upgrade channel is %s.", p.name, c.channel())
	case time.Since(to.replaced) > rollbackWithin:
		cause = badRequest("OperationNotAllowed", "Pool %s was upgraded more than seven days ago.", p.name)
	case !isSupported:
		cause = versionNotOffered("AgentPoolK8sVersionNotSupported", to.version.String(), c)
	}
	if cause != nil {
		return s.refuse(event, cause)
	}
	change.target, change.image = to.version, to.image
	p.accept(change)
	p.previous = nil
	return s.startRollout(c, p, event, stateUpgrading, http.StatusOK)
}

// forced reports whether the override sets aside removed APIs and disruption budgets now.
func (c clusterChange) forced() bool {
	override := c.settings.child("upgradeSettings").child("overrideSettings")
	until, err := time.Parse(time.RFC3339, override.text("until"))
	return override.flag("forceUpgrade") && err == nil && time.Now().Before(until)
}
