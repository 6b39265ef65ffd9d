package dashboard

import (
	"cmp"
	"maps"
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/view"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

const (
	completedRuns = 3
	// mostNamed is the largest cell whose clusters are named, and mostDrawn the most that one cell draws.
	mostNamed = 12
	mostDrawn = 240
)

// page is one strategy, laid out for the template.
type page struct {
	Strategies []view.Strategy
	// Strategy is nil if there is none.
	Strategy *view.Strategy
	Totals   totals
	Columns  []api.StageProof
	Rows     []*row
	Classes  []view.ClassUse
	Runs     []*runCard
	Why      *view.Why
	Unread   []string
	// Without these rights, the page must not say that there is no strategy, proof or run.
	SeesStrategies, SeesRuns bool
}

type totals struct {
	Clusters, Updating, Waiting, Failed, Unsupported int
}

// row has the clusters at one version, in one cell for each column.
type row struct {
	Version api.Version
	// Support is the worst among its clusters.
	Support support
	Cells   []cell
}

type support struct {
	Label, Tone string
	rank        int
}

type cell struct {
	Clusters []view.Cluster
	Hidden   int
}

// Named reports whether the cell has room for names.
func (c cell) Named() bool { return len(c.Clusters) <= mostNamed }

func newPage(state *view.State, strategyName string, now time.Time) *page {
	overview := state.Overview()
	p := &page{Strategies: overview.Strategies, Unread: overview.Unread, SeesStrategies: state.SeesStrategies(), SeesRuns: state.SeesRuns()}
	if !p.SeesStrategies {
		for _, name := range state.StrategyNames() {
			p.Strategies = append(p.Strategies, view.Strategy{Name: name})
		}
	}
	if len(p.Strategies) == 0 {
		return p
	}
	p.Strategy = &p.Strategies[max(slices.IndexFunc(p.Strategies, func(s view.Strategy) bool { return s.Name == strategyName }), 0)]
	if p.SeesRuns {
		p.addRuns(state, overview.Runs, now)
	} else {
		p.addPartsOfRuns(state, now)
	}
	p.layOutFleet(state)
	return p
}

func (p *page) addRuns(state *view.State, runs []view.Summary, now time.Time) {
	completed := 0
	for _, summary := range runs {
		if summary.Strategy != p.Strategy.Name {
			continue
		}
		if summary.Phase.Ended() {
			if completed++; completed > completedRuns {
				break
			}
		}
		p.Runs = append(p.Runs, newRunCard(state.Run(state.FindRun(summary.Name)), now))
	}
}

// addPartsOfRuns shows the unfinished runs to a person who may read only their own clusters.
func (p *page) addPartsOfRuns(state *view.State, now time.Time) {
	for _, name := range state.RunNames() {
		if run, unfinished := state.PartOfRun(name); unfinished && run.Strategy == p.Strategy.Name {
			p.Runs = append(p.Runs, newRunCard(run, now))
		}
	}
}

func (p *page) layOutFleet(state *view.State) {
	p.Columns = slices.Clone(p.Strategy.Stages)
	rows := map[version.Version]*row{}
	var all []view.ClusterVersion
	for _, member := range state.MembersOf(p.Strategy.Name) {
		v, cluster := view.VersionOf(member), state.Describe(member)
		at := version.Of(v.Version)
		if rows[at] == nil {
			rows[at] = &row{Version: v.Version}
		}
		rows[at].add(p.column(v.Stage), cluster, supportOf(&v))
		p.Totals.add(cluster.Progress, v.Support)
		all = append(all, v)
	}
	p.Classes = view.ClassesInUse(all)
	for _, at := range slices.Backward(slices.SortedFunc(maps.Keys(rows), version.Compare)) {
		rows[at].finish(len(p.Columns))
		p.Rows = append(p.Rows, rows[at])
	}
}

func (p *page) column(stage api.Name) int {
	name := cmp.Or(stage, view.NoStage)
	i := slices.IndexFunc(p.Columns, func(column api.StageProof) bool { return column.Name == name })
	if i < 0 {
		i, p.Columns = len(p.Columns), append(p.Columns, api.StageProof{Name: name})
	}
	return i
}

func (r *row) add(column int, cluster view.Cluster, s support) {
	for len(r.Cells) <= column {
		r.Cells = append(r.Cells, cell{})
	}
	r.Cells[column].Clusters = append(r.Cells[column].Clusters, cluster)
	if s.rank >= r.Support.rank {
		r.Support = s
	}
}

// finish puts first what needs attention, so that it is never among what a full cell leaves out.
func (r *row) finish(columns int) {
	r.Cells = append(r.Cells, make([]cell, columns-len(r.Cells))...)
	for i := range r.Cells {
		c := &r.Cells[i]
		slices.SortStableFunc(c.Clusters, func(a, b view.Cluster) int { return cmp.Compare(a.Progress.Urgency(), b.Progress.Urgency()) })
		c.Hidden = max(len(c.Clusters)-mostDrawn, 0)
		c.Clusters = c.Clusters[:len(c.Clusters)-c.Hidden]
	}
}

func supportOf(v *view.ClusterVersion) support {
	switch {
	case v.Support == fleet.OutOfSupport:
		return support{"out of support", "bad", 5}
	case v.Support == fleet.PlatformSupportOnly:
		return support{"platform support only", "bad", 4}
	case v.Support == fleet.SupportEnding:
		return support{"support ending", "warning", 3}
	case v.Support == fleet.SupportUnknown:
		return support{"support unknown", "", 0}
	case v.Support == fleet.InPreview:
		return support{"preview", "", 1}
	case !v.PatchSupported:
		return support{"old patch", "warning", 2}
	case v.Support == fleet.LongTermSupport:
		return support{"long-term support", "", 1}
	default:
		return support{"supported", "", 1}
	}
}

func (t *totals) add(progress view.Progress, status fleet.SupportStatus) {
	t.Clusters++
	switch progress {
	case view.Updating:
		t.Updating++
	case view.Waiting, view.Pending:
		t.Waiting++
	case view.Failed:
		t.Failed++
	}
	if status == fleet.OutOfSupport || status == fleet.PlatformSupportOnly {
		t.Unsupported++
	}
}
