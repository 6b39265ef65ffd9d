package nodeimage

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// answerPatience is how long a request that got no answer may take to show in Azure. Only an observation after that can justify another request.
const answerPatience = 20 * time.Second

// poolStep is one pool's part in a NodeImageOnly step.
// The request is recorded before it is made, and one whose fate is unknown is looked for in Azure, so a restart neither repeats nor loses it.
type poolStep struct {
	imageStep
	update *api.PoolImageUpdate
}

// follow reports whether the pool is done. If not, it has said what the step waits for, or ended it.
func (s poolStep) follow() bool {
	var done bool
	var waiting api.Cause
	switch {
	case s.update.AcceptTime != nil:
		done, waiting = s.awaitNodes()
	case s.update.RequestTime != nil:
		done, waiting = s.awaitAnswer()
	default:
		done, waiting = s.request()
	}
	switch {
	case done:
		s.update.CompletionTime = s.Timestamp()
	case s.Status.Phase == api.PermitUpdating:
		s.WaitFor(waiting)
	}
	return done
}

func (s poolStep) upgrading() api.Cause {
	return api.Causef(api.ReasonUpgradingPools, "Azure is upgrading pool %q to %s", s.update.Name, s.update.To)
}

// observe returns the pool as an observation since the given time shows it. It is nil, with no cause, if the pool has been deleted.
func (s poolStep) observe(since time.Time) (*fleet.AzurePool, api.Cause) {
	if !s.ObserveHealth(since) {
		return nil, s.upgrading()
	}
	health := s.Member.Health
	if health.Azure == nil {
		return nil, s.unobserved()
	}
	return health.Azure.Pool(s.update.Name), api.Cause{}
}

func (s poolStep) request() (done bool, waiting api.Cause) {
	pool, cause := s.observe(s.Permit.CreationTimestamp.Time)
	if pool == nil {
		return cause.IsZero(), cause
	}
	if s.hasImage(pool) {
		return true, api.Cause{} // AKS's own channel, or a person, came first
	}
	if s.isRecovered() {
		s.expireRecovered()
		return false, api.Cause{}
	}
	return false, s.ask()
}

func (s poolStep) hasImage(pool *fleet.AzurePool) bool {
	return pool.State == fleet.Succeeded && s.Member.Health.HasImage(pool.Name, version.Image(s.update.To))
}

// ask requests the pool's upgrade, unless something stands in the way. It returns what the step then waits for.
func (s poolStep) ask() api.Cause {
	if cause := cmp.Or(s.Pause, s.unobserved(), s.Member.Health.Busy()); !cause.IsZero() {
		return cause
	}
	// The lock may have run out while Sluice was down.
	if s.Is(api.RebootsHeldCondition) {
		if cause := s.HoldReboots(s.upgrading()); !cause.IsZero() {
			return cause
		}
	}
	if !s.Now.Before(s.Deadline()) {
		return api.Causef(api.ReasonUpgradingPools, "Pool %q has not been started", s.update.Name)
	}
	to := version.Image(s.update.To)
	if blocked := s.Member.BlockedImage(to); !blocked.IsZero() {
		s.End(api.PermitExpired, blocked)
		return api.Cause{}
	}
	pin := s.pin(to)
	if s.Member.Placement.Blocks.AnyImage() {
		pin = to // a newer one may be blocked
	}
	s.update.RequestTime = s.Timestamp()
	s.Writes = append(s.Writes, step.Write{Task: step.UpgradeImage, Pool: s.update.Name, Pin: pin})
	return s.upgrading()
}

func (s poolStep) awaitAnswer() (done bool, waiting api.Cause) {
	answer := s.Outcomes[step.OutcomeKey{Task: step.UpgradeImage, Pool: s.update.Name}]
	switch {
	case answer.Running:
		return false, s.upgrading()
	case answer.Time.Before(s.update.RequestTime.Time):
		return s.search(s.update.RequestTime.Time, s.upgrading())
	case answer.Offered != "":
		s.End(api.PermitExpired, s.offPin(answer.Offered, version.Image(s.update.To)))
	case answer.Error == nil:
		s.update.Operation = answer.Operation
		return s.accept(answer.Time)
	case answer.Error.Lasting:
		s.Fail(*step.AzureFailure(fleet.PoolName(s.update.Name), answer.Error))
	default:
		return s.search(answer.Time, api.Causef(api.ReasonUpgradingPools, "Azure has not taken the request for pool %q, and Sluice will ask again: %s", s.update.Name, answer.Error.Message))
	}
	return false, api.Cause{}
}

// search looks in Azure for a request whose fate is unknown, and asks again if it is not there.
func (s poolStep) search(since time.Time, meanwhile api.Cause) (done bool, waiting api.Cause) {
	if !s.ObserveHealth(nextSecond(since)) {
		return false, meanwhile
	}
	pool, cause := s.observe(nextSecond(since))
	switch {
	case pool == nil:
		return cause.IsZero(), cause
	case s.showsRequest(pool):
		return s.accept(s.Member.Health.Time)
	case !s.ObserveHealth(since.Add(answerPatience)):
		return false, meanwhile
	}
	return false, s.ask()
}

// showsRequest reports whether Azure has acted on the pool since the step was planned. A retry finds its pool broken already.
func (s poolStep) showsRequest(pool *fleet.AzurePool) bool {
	hasBrokenSince := pool.State.Broken() && !s.Permit.Spec.Resumes
	return pool.State == fleet.UpgradingImage || s.hasImage(pool) || pool.Image != version.Image(s.update.From) || hasBrokenSince
}

func (s poolStep) accept(at time.Time) (done bool, waiting api.Cause) {
	// Rounded up, so that no observation from before the request passes for one after it.
	s.update.AcceptTime = &metav1.Time{Time: nextSecond(at)}
	return s.awaitNodes()
}

func nextSecond(t time.Time) time.Time { return t.Truncate(time.Second).Add(time.Second) }

func (s poolStep) awaitNodes() (done bool, waiting api.Cause) {
	pool, cause := s.observe(s.update.AcceptTime.Time)
	switch {
	case pool == nil:
		return cause.IsZero(), cause
	case pool.State.Broken():
		s.failWith(pool.State)
		return false, s.upgrading()
	case pool.State.Running():
		return false, s.upgrading()
	case s.isRecovered() && !pool.Image.AtLeast(version.Image(s.update.To)):
		s.expireRecovered() // the operation was for an older image
		return false, api.Cause{}
	case !s.unobserved().IsZero():
		return false, s.unobserved()
	}
	health := s.Member.Health
	if !health.HasImage(pool.Name, version.Image(s.update.To)) {
		return false, api.Causef(api.ReasonWaitingForNodes, "Azure has finished with pool %q, but not all of its nodes carry %s. Replace those that do not: %s",
			pool.Name, s.update.To, health.Nodes.Pools[pool.Name].WithoutImage(version.Image(s.update.To)))
	}
	if trouble := health.PoolTrouble(pool.Name, &pool.Machines, s.Strategy, pool.Version); !trouble.IsZero() {
		return false, step.WaitingForNodes(trouble)
	}
	// The image may have broken them, so the next pool does not get it yet.
	if faulty := health.Nodes.Pools[pool.Name].Faulty(); len(faulty) > 0 {
		return false, api.Causef(api.ReasonWaitingForNodes, "%s has nodes that are not Ready, and the step waits for AKS to repair them: %s", fleet.PoolName(pool.Name), fleet.Names(faulty))
	}
	return true, api.Cause{}
}

// failWith fails the step, once Azure has been asked for the operation's error.
func (s poolStep) failWith(state fleet.ProvisioningState) {
	name := fleet.PoolName(s.update.Name)
	if s.update.Operation != "" {
		outcome := s.Perform(step.Write{Task: step.ExplainFailure, Pool: s.update.Name, Operation: s.update.Operation}, func(step.Outcome) bool { return true })
		if !outcome.Ended() {
			return
		}
		if outcome.Error != nil {
			s.Fail(*step.AzureFailure(name, outcome.Error))
			return
		}
	}
	s.Fail(*step.UnexplainedFailure(name, state))
}
