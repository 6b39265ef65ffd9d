package proof

import (
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/gate"
	"github.com/capz-sluice/sluice/internal/decide/membership"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// migrate makes a Proof of each provenVersion that an earlier release stored without one.
//
// Such a record does not say whether it was made by a minor or by a patch. So it gets the gates that both must pass,
// and any other that a run's status still shows open for that version.
func migrate(strategy *api.UpdateStrategy, members *membership.Membership, runs []*api.UpdateRun) (proofs []api.Proof) {
	for _, stored := range strategy.Status.Stages {
		stage := members.Stage(stored.Name)
		hasProof := slices.ContainsFunc(strategy.Status.Proofs, func(proof api.Proof) bool { return proof.StageName == stored.Name })
		if stored.ProvenVersion == "" || hasProof || stage == nil {
			continue
		}
		gates := slices.Clone(stage.Spec.AfterGates)
		var proven []*fleet.Member
		for _, group := range stage.Groups {
			gates = append(gates, group.Spec.AfterGates...)
			for _, member := range group.Members {
				if member.Version().AtLeast(version.Of(stored.ProvenVersion)) {
					proven = append(proven, member)
				}
			}
		}
		proof := api.Proof{
			StageName: stored.Name, Change: string(stored.ProvenVersion),
			Members: membership.SetOf(proven).Encode(), GatesHash: HashGates(gates), SelectorHash: stored.SelectorHash,
		}
		for i := range gates {
			if appliesToEveryVersion(&gates[i]) || wasOpened(runs, stored, gates[i].Name) {
				proof.Gates = append(proof.Gates, gates[i].Name)
			}
		}
		proofs = append(proofs, proof)
	}
	return proofs
}

func appliesToEveryVersion(g *api.Gate) bool {
	listsBoth := slices.Contains(g.AppliesTo, api.ChangeMinor) && slices.Contains(g.AppliesTo, api.ChangePatch)
	return listsBoth || len(g.AppliesTo) == 0
}

func wasOpened(runs []*api.UpdateRun, stored api.StageProof, name api.Name) bool {
	return slices.ContainsFunc(runs, func(run *api.UpdateRun) bool {
		return run.Status.CurrentWave == stored.ProvenVersion && slices.ContainsFunc(run.Status.Stages, func(stage api.StageProgress) bool {
			progress := gate.ProgressOf(&stage, name)
			return stage.Name == stored.Name && progress != nil && progress.Phase == api.GateOpen
		})
	})
}
