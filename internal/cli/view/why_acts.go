package view

import (
	"cmp"
	"fmt"
	"strings"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/text"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// actLinks are the interventions and the schedule overrides that have an effect on the member now.
func (s *State) actLinks() (links []Link) {
	for i := range s.interventions.Items {
		if intervention := &s.interventions.Items[i]; !intervention.Status.Phase.Finished() {
			links = append(links, interventionLink(intervention))
		}
	}
	for i := range s.overrides.Items {
		override := &s.overrides.Items[i]
		if cause := api.Summary(override.Status.Conditions); cause.Reason != api.ReasonOverrideEnded {
			cause.Message = api.Messagef("%s. Asked for by %s: %q", cmp.Or(cause.Message, "Sluice has not read it yet"), override.Spec.RequestedBy, override.Spec.Reason)
			links = append(links, Link{Subject: "override " + override.Name, Progress: Done, Cause: cause})
		}
	}
	return links
}

func interventionLink(intervention *api.Intervention) Link {
	link := Link{Subject: "intervention " + intervention.Name, Progress: Updating, Cause: intervention.Cause()}
	switch intervention.Status.Phase {
	case api.InterventionInEffect:
		link.Progress = Done
	case api.InterventionFailed:
		link.Progress = Failed
	case "":
		link.Message = "Sluice has not taken it up yet"
	}
	link.Causes = append(link.Causes, Link{
		Subject: strings.ToLower(string(intervention.Action())), Progress: Done, Cause: api.Causef("", "By %s: %q", intervention.Spec.RequestedBy, intervention.Spec.Reason),
	})
	for _, nodes := range intervention.Status.Nodes {
		link.Causes = append(link.Causes, Link{Subject: "nodes", Progress: Done, Cause: api.Causef("", "%s", DescribeNodes(nodes))})
	}
	return link
}

// DescribeNodes says which nodes of a pool have one version.
func DescribeNodes(nodes api.NodeVersions) string {
	at := string(nodes.Version)
	if nodes.Image != "" {
		at += " and " + string(nodes.Image)
	}
	return fmt.Sprintf("Pool %q has %s at %s: %s", nodes.PoolName, text.Count(int(nodes.Count), "node"), at, fleet.NodeNames{Count: int(nodes.Count), First: nodes.Names})
}
