package simulation

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/test/memapi"
	"github.com/capz-sluice/sluice/test/simulation/internal/judge"
)

// This file has the way of a class's settings through CAPZ and ASO to Azure.

// partSettings are a part's settings in CAPZ's object, in ASO's, and in Azure.
type partSettings struct{ embedded, handed, inAzure settings }

func madeWith(s settings) partSettings { return partSettings{s, s, s} }

func (s partSettings) isUnsent() bool { return s.handed != s.inAzure }

var immutableRefused = capz.Condition{
	Condition: metav1.Condition{Status: metav1.ConditionFalse, Reason: "PropertyChangeNotAllowed", Message: "Changing property 'properties.osDiskType' is not allowed"}, Severity: "Warning",
}

// classInAzure is the class that CAPI has applied, once every part has its settings.
func (c *cluster) classInAzure() judge.Class {
	if !c.followsClass() || slices.ContainsFunc(c.parts(), func(p *part) bool { return p.settings.inAzure != c.class.applied.of(p) }) {
		return judge.Class{}
	}
	return c.class.applied.judged()
}

func (c *cluster) asoKeyOf(p *part) client.ObjectKey {
	return named(c.keyOf(p).Name + p.settings.handed.Suffix)
}

// embeddedResource is an ASO object as CAPZ's has it.
type embeddedResource struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Spec            settings          `json:"spec"`
}

// publishSettings writes CAPZ's object and ASO's. Neither status changes: CAPZ's has no generation, and ASO's is about the one before.
func (c *cluster) publishSettings(p *part) {
	if !c.followsClass() {
		return
	}
	resource := embeddedResource{
		TypeMeta: metav1.TypeMeta{APIVersion: "containerservice.azure.com/v1api20250801", Kind: kindOf(c.asoObject(p))},
		Metadata: metav1.ObjectMeta{Name: c.keyOf(p).Name + p.settings.embedded.Suffix}, Spec: p.settings.embedded,
	}
	var owner client.Object = memapi.Find[*capz.AzureASOManagedMachinePool](c.w.api, c.keyOf(p))
	if p == c.controlPlane {
		owner = memapi.Find[*capz.AzureASOManagedControlPlane](c.w.api, c.keyOf(p))
	}
	owner, made := owner.DeepCopyObject().(client.Object), c.asoObject(p).DeepCopyObject().(client.Object)
	memapi.SetRest(owner, map[string][]embeddedResource{"resources": {resource}})
	memapi.SetRest(made, p.settings.handed)
	made.SetManagedFields(appliedByCAPZ(p.settings.handed))
	c.w.api.Put(owner)
	c.w.api.Put(made)
}

func appliedByCAPZ(s settings) []metav1.ManagedFieldsEntry {
	owned := map[string]struct{}{"f:tag": {}}
	for name, isSet := range map[string]bool{"f:monitored": s.Monitored, "f:osDiskType": s.Disk != ""} {
		if isSet {
			owned[name] = struct{}{}
		}
	}
	raw, err := json.Marshal(map[string]map[string]struct{}{"f:spec": owned})
	utilruntime.Must(err)
	return []metav1.ManagedFieldsEntry{{Manager: "capz-manager", Operation: metav1.ManagedFieldsOperationApply, FieldsV1: &metav1.FieldsV1{Raw: raw}}}
}

// embed is CAPI's write of CAPZ's object. CAPZ's queue is sometimes long.
func (c *cluster) embed(p *part, s settings) {
	if p.settings.embedded == s {
		return
	}
	p.settings.embedded = s
	c.publishSettings(p)
	longest := time.Second
	if c.w.dice("capz", c.name, p.name).OneIn(3) {
		longest = 40 * time.Second
	}
	c.later(p, 50*time.Millisecond, longest, func() { c.handOver(p) })
}

// handOver is CAPZ's reconcile.
func (c *cluster) handOver(p *part) {
	s := &p.settings
	isRenamed := s.embedded.Suffix != s.handed.Suffix
	// A hold is no obstacle, since Sluice lifts it from an object that is being deleted.
	cannotBeDeleted := p.busy || p.version != p.asked || c.stopped
	switch {
	case s.embedded == s.handed:
	case c.w.faults.capzDown > 0 || c.isPaused(), isRenamed && cannotBeDeleted:
		c.later(p, 10*time.Second, 20*time.Second, func() { c.handOver(p) })
	case isRenamed:
		c.remake(p)
	default:
		s.handed = s.embedded
		c.publishSettings(p)
		c.later(p, 100*time.Millisecond, 15*time.Second, func() { c.wakeASO(p) })
	}
}

// remake is what comes of a new name for a pool's ASO object: Azure deletes the pool, and makes it anew.
func (c *cluster) remake(p *part) {
	c.w.logf("  AZURE %s/%s is deleted, and made anew", c.name, p.name)
	old := c.asoObject(p).(*capz.ManagedClustersAgentPool)
	p.operation++
	p.settings.handed, p.busy, p.state = p.settings.embedded, true, creating
	c.w.api.Put(&capz.ManagedClustersAgentPool{ObjectMeta: c.metaOf(p, "AzureASOManagedMachinePool"), Spec: old.Spec})
	c.publishSettings(p)
	c.publishStatus(p, reconciling)
	put(c.w, c.keyOf(p), func(o *capz.AzureASOManagedMachinePool) {
		o.Status = embedded("ManagedClustersAgentPool", c.asoKeyOf(p).Name)
	})
	c.w.api.Remove(old)
	made := p.settings.handed
	c.later(p, 30*time.Second, time.Minute, func() {
		p.settings.inAzure = made
		newPool{c, p}.finishCreation()
	})
}

// sendSettings is ASO's request for a part whose settings have changed. Azure shows that as a plain update.
func (c *cluster) sendSettings(p *part) {
	name, sent := cmp.Or(p.name, "control plane"), p.settings.handed
	if sent.Disk != p.settings.inAzure.Disk && sent.Disk != "" {
		c.w.logf("  AZURE %s/%s is refused its settings", c.name, name)
		c.publishStatus(p, immutableRefused)
		return
	}
	c.w.judge.Sent(c.name, p.name)
	p.operation++
	p.busy, p.state = true, updating
	c.publishStatus(p, reconciling)
	var end func()
	end = func() {
		switch {
		case c.stalled > 0:
			c.during(p, 20*time.Second, 40*time.Second, end)
		case c.failing > 0:
			c.w.logf("  AZURE %s/%s fails", c.name, name)
			p.busy, p.state = false, failed
			c.publishStatus(p, upgradeFailed)
			c.during(p, 2*time.Minute, 4*time.Minute, func() { c.wakeASO(p) })
		default:
			c.w.logf("  AZURE %s/%s has %v", c.name, name, sent)
			p.busy, p.state, p.settings.inAzure = false, succeeded, sent
			if p.version != p.asked {
				c.beginUpgrade(p)
				return
			}
			c.publishStatus(p, ready)
			c.settleNodes(p)
		}
	}
	c.during(p, 20*time.Second, time.Minute, end)
}

// slowCAPI has CAPI take minutes over each rebase.
type slowCAPI struct{ lasting time.Duration }

func (a slowCAPI) on(w *world) error {
	return w.lasting(a.lasting, func(by int) { w.faults.slowCAPI += by })
}

// stopCAPZ keeps settings from ASO.
type stopCAPZ struct{ lasting time.Duration }

func (a stopCAPZ) on(w *world) error {
	return w.lasting(a.lasting, func(by int) { w.faults.capzDown += by })
}
