package judge

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// strategy outlives its object, since one that is restored is still the same to people. Its stages and gates never change.
type strategy struct {
	object            *api.UpdateStrategy
	exists, suspended periods
	// frozenSince is when each freeze was added, and reselected when each stage's selector was changed.
	frozenSince map[api.Name]time.Time
	reselected  map[api.Name][]time.Time
	// blocked has the periods in which each version was.
	blocked map[Version]periods
}

func (j *Judge) strategyStored(w Write, old, object *api.UpdateStrategy) {
	if object == nil {
		if !w.byPerson() {
			return // lost with its management cluster, and about to be restored
		}
		j.strategies[old.Name].exists.set(false)
	} else {
		if j.strategies[object.Name] == nil {
			j.strategies[object.Name] = &strategy{object: object, frozenSince: map[api.Name]time.Time{}, reselected: map[api.Name][]time.Time{}, blocked: map[Version]periods{}}
		}
		j.strategies[object.Name].update(object)
	}
	if old == nil || object == nil {
		for _, c := range j.allClusters() {
			j.replace(c, w)
		}
	}
}

func (s *strategy) update(object *api.UpdateStrategy) {
	for i, stage := range object.Spec.Stages {
		if object.Generation > 1 && !equality.Semantic.DeepEqual(stage.ClusterSelector, s.object.Spec.Stages[i].ClusterSelector) {
			s.reselected[stage.Name] = append(s.reselected[stage.Name], time.Now())
		}
	}
	for _, freeze := range object.Spec.Freezes {
		if s.frozenSince[freeze.Name].IsZero() {
			s.frozenSince[freeze.Name] = time.Now()
		}
	}
	for _, block := range slices.Concat(s.object.Spec.BlockedVersions, object.Spec.BlockedVersions) {
		all := s.blocked[VersionOf(block.Version)]
		all.set(slices.ContainsFunc(object.Spec.BlockedVersions, func(kept api.BlockedVersion) bool { return kept.Version == block.Version }))
		s.blocked[VersionOf(block.Version)] = all
	}
	s.object = object
	s.exists.set(true)
	s.suspended.set(object.Spec.Suspend)
}

// index is -1 for no stage.
func (s *strategy) index(stage api.Name) int {
	return slices.IndexFunc(s.object.Spec.Stages, func(other api.Stage) bool { return other.Name == stage })
}

func (s *strategy) stage(name api.Name) *api.Stage { return &s.object.Spec.Stages[s.index(name)] }

// group is zero in a stage that has no groups.
func (s *strategy) group(where place) api.Group {
	for _, group := range s.stage(where.stage).Groups {
		if group.Name == where.group {
			return group
		}
	}
	return api.Group{}
}

func (s *strategy) checksAt(point api.CheckPoint) (names []api.Name) {
	for _, check := range s.object.Spec.Checks {
		if slices.Contains(check.At, point) {
			names = append(names, check.Name)
		}
	}
	return names
}

// closed names the freeze or the windows that keep a stage shut at a time, as far as Sluice knows of them.
// It reads daily windows in UTC that end on the day on which they begin.
func (s *strategy) closed(stage api.Name, now time.Time, known func(time.Time) bool) string {
	for _, freeze := range s.object.Spec.Freezes {
		if known(s.frozenSince[freeze.Name]) && now.After(freeze.StartTime.Time) && now.Before(freeze.EndTime.Time) {
			return "freeze " + string(freeze.Name)
		}
	}
	if stage == "" || len(s.stage(stage).Windows) == 0 {
		return ""
	}
	sinceMidnight := now.Sub(now.Truncate(24 * time.Hour))
	for _, window := range s.stage(stage).Windows {
		clock, _ := time.Parse("15:04", window.Start)
		opens := time.Duration(clock.Hour())*time.Hour + time.Duration(clock.Minute())*time.Minute
		if sinceMidnight >= opens && sinceMidnight <= opens+window.Duration.Or(0) {
			return ""
		}
	}
	return "the windows of stage " + string(stage)
}
