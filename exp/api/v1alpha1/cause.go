package v1alpha1

import (
	"slices"
)

// Cause says why something waits or has failed. The message is for people. Programs read the reason, the facts and the remedies.
// +kubebuilder:object:generate=false
type Cause struct {
	Reason  Reason  `json:"reason,omitempty"`
	Message Message `json:"message,omitempty"`
	// details is a pointer because most causes have none, and a plan holds a cause for every cluster. It is never changed in place.
	details *causeDetails
}

// +kubebuilder:object:generate=false
type causeDetails struct {
	facts    Facts
	remedies []Remedy
}

// Facts name what a cause is about.
type Facts struct {
	// +kubebuilder:validation:MaxLength=63
	// +optional
	RunName string `json:"runName,omitempty"`
	// +optional
	StageName Name `json:"stageName,omitempty"`
	// +optional
	GateName Name `json:"gateName,omitempty"`
	// ClusterRef is set where the cause lies with another cluster than the one that waits.
	// +optional
	ClusterRef ClusterReference `json:"clusterRef,omitzero"`
}

// RemedyAction is a kind of thing that a person can do about a cause.
// +kubebuilder:validation:MaxLength=32
type RemedyAction string

// The remedy actions. Each but the last three is the plugin's command of that name.
const (
	RemedyAbort       RemedyAction = "Abort"
	RemedyBlock       RemedyAction = "Block"
	RemedyCancel      RemedyAction = "Cancel"
	RemedyDefer       RemedyAction = "Defer"
	RemedyForce       RemedyAction = "Force"
	RemedyRollback    RemedyAction = "Rollback"
	RemedyApprove     RemedyAction = "Approve"
	RemedyBreakGlass  RemedyAction = "BreakGlass"
	RemedyMigratePool RemedyAction = "MigratePool"
	RemedyParam       RemedyAction = "Param"
	RemedyPlan        RemedyAction = "Plan"
	RemedyResume      RemedyAction = "Resume"
	RemedyRetry       RemedyAction = "Retry"
	RemedyRun         RemedyAction = "Run"
	RemedySkip        RemedyAction = "Skip"
	RemedyUnbump      RemedyAction = "Unbump"
	// RemedyDeleteMachines is a command of the Azure CLI.
	RemedyDeleteMachines RemedyAction = "DeleteMachines"
	// RemedyDelete deletes an object with kubectl.
	RemedyDelete RemedyAction = "Delete"
	// RemedyShow changes nothing, and tells more.
	RemedyShow RemedyAction = "Show"
)

// Remedy is something that a person can do about a cause.
type Remedy struct {
	Action RemedyAction `json:"action"`
	// Command does it. Three dots stand for the person's own words.
	// +kubebuilder:validation:MaxLength=1024
	Command string `json:"command"`
}

// Remedies are what a person can do about a cause, the most likely first.
// +listType=atomic
// +kubebuilder:validation:MaxItems=4
type Remedies []Remedy

const maxRemedies = 4

// Causef formats a Cause.
func Causef(reason Reason, format string, args ...any) Cause {
	return Cause{Reason: reason, Message: Messagef(format, args...)}
}

// IsZero reports whether there is no cause.
func (c Cause) IsZero() bool { return c.Reason == "" }

// Equal reports whether two causes say the same. Two that were built separately may be Equal and not ==.
func (c Cause) Equal(other Cause) bool {
	return c.Reason == other.Reason && c.Message == other.Message && c.Facts() == other.Facts() && slices.Equal(c.Remedies(), other.Remedies())
}

// Facts returns what the cause is about.
func (c Cause) Facts() Facts {
	if c.details == nil {
		return Facts{}
	}
	return c.details.facts
}

// Remedies returns what a person can do about the cause.
func (c Cause) Remedies() Remedies {
	if c.details == nil {
		return nil
	}
	return slices.Clip(c.details.remedies)
}

// About returns the cause with these facts.
func (c Cause) About(facts Facts) Cause {
	c.details = &causeDetails{facts: facts, remedies: c.Remedies()}
	return c
}

// Advise adds a remedy, and ends the message with it. The lead is such as "To go on".
func (c Cause) Advise(lead string, remedy Remedy) Cause {
	c.Message = Messagef("%s. %s: %s", c.Message, lead, remedy.Command)
	return c.WithRemedies(remedy)
}

// WithRemedies adds remedies that the message already has, or need not have.
func (c Cause) WithRemedies(remedies ...Remedy) Cause {
	if len(remedies) > 0 {
		all := slices.Concat(c.Remedies(), remedies)
		c.details = &causeDetails{facts: c.Facts(), remedies: all[:min(len(all), maxRemedies)]}
	}
	return c
}

// Wrapf returns a cause that quotes this one after a prefix, and keeps its facts and remedies.
func (c Cause) Wrapf(reason Reason, prefix string, args ...any) Cause {
	c.Reason, c.Message = reason, Messagef(prefix+"%s", append(slices.Clip(args), c.Message)...)
	return c
}
