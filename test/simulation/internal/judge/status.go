package judge

import (
	"maps"
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

func judgeExplained(what string, cause api.Cause) *Breach {
	if cause.Reason == "" || cause.Message == "" {
		return breach(Explained, "every status says why", "%s does not", what)
	}
	return nil
}

func (j *Judge) judgeRunStatus(r *run, old *api.UpdateRunStatus) *Breach {
	status := &r.object.Status
	switch {
	case j.Ordinary && status.Phase == api.RunHalted:
		return breach(Progress, "an ordinary week halts no run", "%s has halted: %s", r.name(), status.Cause().Message)
	case status.Phase == api.RunCompleted && old.Phase != api.RunCompleted && status.CompletionTime != nil:
		if flaw := j.judgeCompletion(r); flaw != nil {
			return flaw
		}
	}
	return judgeExplained("run "+r.name(), status.Cause())
}

// judgeCompletion compares what a run says as it completes with its clusters.
func (j *Judge) judgeCompletion(r *run) *Breach {
	if r.class() != "" {
		return j.judgeClassCompletion(r)
	}
	status := &r.object.Status
	level := Level{Image: r.image}
	if !r.isImage() {
		level = Level{Version: VersionOf(status.Waves[len(status.Waves)-1])}
	}
	for _, stage := range status.Stages {
		where := place{strategy: r.strategy(), stage: stage.Name}
		members, failed := 0, 0
		for _, c := range j.allClusters() {
			if j.recently(c.in(where)) && j.recently(c.failure.standing) {
				failed++
			}
			if !j.noticed(c.in(where).since()) {
				continue
			}
			members++
			if status.Cause().Reason == api.ReasonCompleted && j.owes(r, c, level) && !c.now().has.covers(level) && j.noticed(c.lowered) {
				return breach(Truth, "a run completes without exceptions only if every cluster has the change", "%s has, and %s lacks %s", r.name(), c.name, level)
			}
		}
		if counted := stage.Done + stage.Excused + stage.Failed + stage.Updating + stage.Waiting; int(stage.Failed) > failed || int(counted) < members {
			return breach(Explained, "a completed run counts its clusters as they are", "%s has %+v in %s, where %d of %d have failed", r.name(), stage.Counts, stage.Name, failed, members)
		}
	}
	return nil
}

// owes reports whether a run has to bring a member to a level.
func (j *Judge) owes(r *run, c *cluster, level Level) bool {
	switch {
	case r.isPatch():
		return c.now().has.Version.Minor() == level.Version.Minor() && j.noticed(c.now().from)
	case r.isForBumps() && c.isClassless() && c.committed != 0 && c.committed < level.Version:
		return false // its control plane had the version before, and a revert has taken back the request for its pools
	case r.isForBumps():
		return c.desired() == level.Version && j.noticed(c.bump.since)
	}
	return true
}

// Tick judges what must not last. The world calls it about once a minute.
func (j *Judge) Tick() {
	for _, name := range slices.Sorted(maps.Keys(j.permits)) {
		p := j.permits[name]
		if !p.open.on() {
			continue
		}
		c, to := j.cluster(p.object.Spec.ClusterName), VersionOf(p.object.Spec.Upgrade.KubernetesVersion)
		if !p.restored.IsZero() && j.noticed(p.restored) && c.asked < to {
			j.Report(breach(Progress, "a restored permit whose step has not begun holds no slot", "%s is %q", name, p.object.Status.Phase))
		}
		// CAPI starts no pool of a paused Cluster, so the pause is the cause once Azure has nothing to do.
		reason := p.object.Cause().Reason
		blamesAzure := reason == api.ReasonUpgradingPools || reason == api.ReasonUpgradingControlPlane
		seenPausedAndIdle := j.noticed(latest(c.is[paused].since(), c.is[Idle].since()))
		if blamesAzure && to > 0 && seenPausedAndIdle && c.now().has.Version < to {
			j.Report(breach(Explained, "a step that a pause holds says so", "%s says %s", name, reason))
		}
	}
}

// AtRest judges a world in which nothing has happened for a while.
func (j *Judge) AtRest() {
	for _, c := range j.allClusters() {
		j.Report(j.judgeMember(c))
		j.Report(j.judgeMemberClass(c))
	}
	for _, r := range j.runs {
		j.Report(j.judgeProofsKept(r))
	}
}

func (j *Judge) judgeMember(c *cluster) *Breach {
	member, now := j.members[c.name], c.now()
	switch {
	case member == nil && now.strategy == "":
		return nil
	case now.strategy == "":
		return breach(HandsOff, "a cluster that no strategy selects has no UpdateMember", "%s has one", c.name)
	case member == nil:
		return breach(Explained, "every selected cluster has an UpdateMember", "%s has none", c.name)
	}
	status := &member.Status
	rightPlace := slices.Equal(status.Strategies, []string{now.strategy}) && status.StageName == now.stage && status.GroupName == now.group
	rightVersions := VersionOf(status.Versions.Current) == now.has.Version && max(VersionOf(status.Versions.Desired), now.has.Version) == c.desired()
	atWork := status.State == api.MemberUpdating || len(status.Runs) > 0
	showsOldFailure := status.State == api.MemberFailed && !c.failure.standing.on()
	switch {
	case !rightPlace || !rightVersions || atWork || showsOldFailure:
		return breach(Explained, "an UpdateMember says where its cluster stands", "%s is in %s at %s, and its member says %+v", c.name, now.place, now.has, *status)
	case c.committed != 0 && c.frozen() && !c.is[paused].on():
		return breach(Progress, "a cluster that waits for Git's version stays operable", "%s has %s in its topology", c.name, c.object.Spec.Topology.Version)
	case c.committed != 0 && c.committed < c.asked && VersionOf(status.Versions.Requested) != c.committed:
		return breach(Explained, "a request below the cluster is reported", "Git has %s for %s, and its member says %+v", c.committed, c.name, *status)
	case c.held():
		return judgeExplained("the member of the held cluster "+c.name, status.Cause.Cause())
	}
	return nil
}

// judgeProofsKept asks for the proofs of a completed run in its strategy's status, unless a person may have voided them.
func (j *Judge) judgeProofsKept(r *run) *Breach {
	status, s := &r.object.Status, j.strategies[r.strategy()]
	hasProven := r.exists() && r.completed.on() && r.target() != 0 && status.CompletionTime != nil
	if !hasProven || !j.noticedBy(j.lastChange).Before(r.completed.since()) {
		return nil
	}
	for _, stage := range status.Stages {
		justProven := stage.Phase == api.StageCompleted && stage.CompletionTime != nil && stage.CompletionTime.After(j.lastChange.Add(rounding))
		kept := slices.ContainsFunc(s.object.Status.Stages, func(proof api.StageProof) bool {
			return proof.Name == stage.Name && VersionOf(proof.ProvenVersion) >= VersionOf(status.CurrentWave)
		})
		if justProven && !kept {
			return breach(Progress, "a proof outlives a crash", "%s has %s proving %s, and the strategy does not", r.name(), stage.Name, status.CurrentWave)
		}
	}
	return nil
}
