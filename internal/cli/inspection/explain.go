package inspection

import (
	"context"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/cli/fleetstate"
	"github.com/capz-sluice/sluice/internal/cli/view"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// explainTimeout keeps a cluster that this machine cannot reach from holding up the answer.
const explainTimeout = 15 * time.Second

// Explain checks one cluster now, for the step that it waits for or else for its next minor, and returns the result as a link of why.
// It reads as much of the fleet as the person may, since other clusters' steps count against the same quota.
func (f *Flags) Explain(ctx context.Context, env *command.Env, cluster *fleet.Cluster, why *view.Why) (view.Link, error) {
	live, err := env.Client()
	if err != nil {
		return view.Link{}, err
	}
	state, err := fleetstate.Load(ctx, live)
	if err != nil {
		return view.Link{}, err
	}
	state = state.With(cluster)
	ctx, cancel := context.WithTimeout(ctx, explainTimeout)
	defer cancel()
	observed, err := f.Observe(ctx, env, state.Member(cluster.Key))
	if err != nil {
		return view.Link{}, err
	}
	member, strategy := observed[0], state.Placer.Governor(observed[0].Placement)
	if why.NextVersion == "" && why.NextClass != "" {
		return linkOf(state.ClassFindings(member, strategy)), nil
	}
	return linkOf(state.Findings(member, strategy, version.Of(why.NextVersion))), nil
}

// linkOf keeps what could not be checked apart from what blocks. The manager may well reach what this machine cannot.
func linkOf(findings []fleet.Finding) view.Link {
	link := view.Link{Subject: "seen from here", Progress: view.Done, Cause: api.Cause{Message: "The cluster is healthy, and no preflight finding blocks it"}}
	for _, finding := range fleetstate.FoldUnchecked(findings) {
		if finding.Ignored && finding.Verdict == fleet.Refused {
			link.Message = api.Messagef("%s. Accepted: %s", link.Message, finding.Message)
		}
		if !finding.Blocks() {
			continue
		}
		cause := view.Link{Subject: string(finding.Name), Progress: view.Waiting, Cause: finding.Cause()}
		cause.Message = api.Messagef("%s", fleetstate.Advice(finding))
		if finding.Verdict == fleet.CouldNotCheck {
			cause = view.Link{Subject: "not checked", Progress: view.Pending, Cause: api.Causef(api.ReasonCouldNotCheck, "%s. %s", finding.Name, finding.Message)}
		}
		link.Causes = append(link.Causes, cause)
	}
	if len(link.Causes) > 0 {
		link.Progress, link.Message = link.Causes[0].Progress, ""
	}
	return link
}
