package autorun

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/types"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// record names the run of each goal that clusters are bumped to. It is an annotation of the strategy, so that a move or a restore keeps it.
type record map[goal]recordedRun

type recordedRun struct {
	Name string `json:"run"`
	// StrategyUID tells a restored strategy, whose clusters and runs may not all be back yet.
	StrategyUID types.UID `json:"strategyUID"`
}

// readRecord takes an annotation that cannot be read for an empty one. The next plan writes it anew from the runs that there are.
func readRecord(strategy *api.UpdateStrategy) record {
	var read record
	if json.Unmarshal([]byte(strategy.Annotations[api.BumpRunsAnnotation]), &read) != nil || read == nil {
		return record{}
	}
	return read
}

// String returns the annotation, which is empty while nothing is bumped.
func (r record) String() string {
	if len(r) == 0 {
		return ""
	}
	text, _ := json.Marshal(r) // strings always encode
	return string(text)
}

// update brings the record up to date, and returns the names of the recorded runs that are gone.
func (r record) update(in *Input, latest map[goal]*Run) (deleted map[goal]string) {
	if len(r) == 0 && len(latest) == 0 {
		return nil
	}
	pending, deleted := in.pendingGoals(), map[goal]string{}
	for target, run := range r {
		isRestored := run.StrategyUID != in.Strategy.UID
		if stillMatters := pending.Has(target) || isRestored; stillMatters && !in.hasRun(run.Name) {
			deleted[target] = run.Name
		} else {
			delete(r, target)
		}
	}
	for target, run := range latest {
		standsForBumps := pending.Has(target) && deleted[target] == ""
		if standsForBumps || !run.Completed {
			r[target] = recordedRun{Name: run.Name, StrategyUID: in.Strategy.UID}
		}
	}
	return deleted
}
