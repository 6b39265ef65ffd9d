package simulation

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/test/memapi"
	"github.com/capz-sluice/sluice/test/simulation/internal/judge"
)

// This file has the ClusterClasses and their templates, and what CAPI makes of them.

// The classes. Every cluster begins with className.
const (
	classV2, classV3 = "aks-v2", "aks-v3"
	// classSame changes nothing, and classLean only removes a field.
	classSame, classLean = "aks-same", "aks-lean"
	// Azure refuses classDisk, CAPI cannot apply classBroken, and classNoTier lacks the variable that prod's clusters set.
	classDisk, classBroken, classNoTier = "aks-disk", "aks-broken", "aks-no-tier"
	// classRenamed gives the ASO objects of user pools other names.
	classRenamed = "aks-renamed"
	// classLate does not exist until somebody applies it.
	classLate = "aks-late"
)

const (
	tierVariable = "tier"
	// A patch of the first path adds to the tag, and one of the second fails.
	tagPath, missingPath = "/spec/template/spec/resources/0/spec/tags/patch", "/spec/nowhere/0"
	// capiResync is how long an edit of a template can go unnoticed, since CAPI does not watch them.
	capiResync = 10 * time.Minute
)

var classCatalog = []string{className, classV2, classV3, classSame, classLean, classDisk, classBroken, classNoTier, classRenamed, classLate}

// settings are what a class makes of a control plane or a pool.
type settings struct {
	Tag string `json:"tag,omitempty"`
	// Monitored is for a control plane.
	Monitored bool `json:"monitored,omitempty"`
	// Disk is for a pool, and cannot change in place. Suffix is added to the name of a user pool's ASO object.
	Disk   string `json:"osDiskType,omitempty"`
	Suffix string `json:"-"`
}

// rendering is what CAPI makes of a class and its templates.
type rendering struct {
	name               string
	controlPlane, pool settings
}

func (r rendering) of(p *part) settings {
	switch p.name {
	case "":
		return r.controlPlane
	case "system":
		return settings{Tag: r.pool.Tag}
	}
	return r.pool
}

func (r rendering) judged() judge.Class {
	return judge.Class{Name: r.name, Settings: fmt.Sprint(r.controlPlane, r.pool)}
}

// capzObject stands for the kinds of which Sluice has no Go type. Each needs a type of its own, and gets that from a tag.
type capzObject[Tag any] struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Settings settings `json:"settings"`
		Suffix   string   `json:"suffix,omitempty"`
	} `json:"spec"`
}

func (o *capzObject[Tag]) DeepCopyObject() runtime.Object {
	return &capzObject[Tag]{TypeMeta: o.TypeMeta, ObjectMeta: *o.DeepCopy(), Spec: o.Spec}
}

type (
	infraCluster         = capzObject[struct{ infra bool }]
	infraTemplate        = capzObject[struct{ infraTemplate bool }]
	controlPlaneTemplate = capzObject[struct{ controlPlane bool }]
	poolTemplate         = capzObject[struct{ pool bool }]
)

var capzVersion = schema.GroupVersion{Group: "infrastructure.cluster.x-k8s.io", Version: "v1beta1"}

func addClassKinds(scheme *runtime.Scheme) {
	scheme.AddKnownTypeWithName(capzVersion.WithKind("AzureASOManagedCluster"), &infraCluster{})
	scheme.AddKnownTypeWithName(capzVersion.WithKind("AzureASOManagedClusterTemplate"), &infraTemplate{})
	scheme.AddKnownTypeWithName(capzVersion.WithKind("AzureASOManagedControlPlaneTemplate"), &controlPlaneTemplate{})
	scheme.AddKnownTypeWithName(capzVersion.WithKind("AzureASOManagedMachinePoolTemplate"), &poolTemplate{})
}

func named(name string) client.ObjectKey { return client.ObjectKey{Namespace: namespace, Name: name} }

func (w *world) class(name string) *clusterv1.ClusterClass {
	return memapi.Find[*clusterv1.ClusterClass](w.api, named(name))
}

func (w *world) installClasses() {
	for _, name := range classCatalog {
		if w.fleet.classes && name != classLate {
			w.putClass(name)
		}
	}
}

// putClass makes a class of the catalog from the plain one. Its templates have its name.
func (w *world) putClass(name string) {
	meta := metav1.ObjectMeta{Namespace: namespace, Name: name}
	class, controlPlane, pool := &clusterv1.ClusterClass{ObjectMeta: meta, Spec: *w.class(className).Spec.DeepCopy()}, &controlPlaneTemplate{ObjectMeta: meta}, &poolTemplate{ObjectMeta: meta}
	reference := func(kind string) clusterv1.ClusterClassTemplateReference {
		return clusterv1.ClusterClassTemplateReference{APIVersion: capzVersion.String(), Kind: "AzureASOManaged" + kind + "Template", Name: name}
	}
	spec, tag := &class.Spec, name
	spec.Infrastructure.TemplateRef, spec.ControlPlane.TemplateRef = reference("Cluster"), reference("ControlPlane")
	infrastructure := clusterv1.MachinePoolClassInfrastructureTemplate{TemplateRef: reference("MachinePool")}
	spec.Workers.MachinePools = []clusterv1.MachinePoolClass{{Class: "system", Infrastructure: infrastructure}, {Class: "user", Infrastructure: infrastructure}}
	spec.Variables, spec.Patches = []clusterv1.ClusterClassVariable{{Name: tierVariable}}, spec.Patches[:1]
	switch name {
	case classSame, classLean:
		tag = className
	case classDisk:
		pool.Spec.Settings.Disk = "Ephemeral"
	case classBroken:
		addPatch(class, missingPath, "")
	case classNoTier:
		spec.Variables = nil
	case classRenamed:
		pool.Spec.Suffix = "-renamed"
	}
	controlPlane.Spec.Settings, pool.Spec.Settings.Tag = settings{Tag: tag, Monitored: name != classLean}, tag
	for _, object := range []client.Object{&infraTemplate{ObjectMeta: meta}, controlPlane, pool, class} {
		w.api.Put(object)
	}
}

func addPatch(class *clusterv1.ClusterClass, path, value string) {
	patch := clusterv1.JSONPatch{Op: "add", Path: path, Value: &apiextensionsv1.JSON{Raw: fmt.Appendf(nil, "%q", value)}}
	template := class.Spec.ControlPlane.TemplateRef
	selector := clusterv1.PatchSelector{APIVersion: template.APIVersion, Kind: template.Kind, MatchResources: clusterv1.PatchSelectorMatch{ControlPlane: new(true)}}
	definition := clusterv1.PatchDefinition{Selector: selector, JSONPatches: []clusterv1.JSONPatch{patch}}
	class.Spec.Patches = append(class.Spec.Patches, clusterv1.ClusterClassPatch{Name: "edit" + value, Definitions: []clusterv1.PatchDefinition{definition}})
}

// render goes by the stored objects. With a patch that fails, it still says what the rest would make.
func (w *world) render(name string) (r rendering, err error) {
	pool := memapi.Find[*poolTemplate](w.api, named(name))
	r = rendering{name, memapi.Find[*controlPlaneTemplate](w.api, named(name)).Spec.Settings, pool.Spec.Settings}
	r.pool.Suffix = pool.Spec.Suffix
	for _, added := range w.class(name).Spec.Patches[1:] {
		patch, value := added.Definitions[0].JSONPatches[0], ""
		utilruntime.Must(json.Unmarshal(patch.Value.Raw, &value))
		if r.controlPlane.Tag += value; patch.Path != tagPath {
			err = errors.New("failed to apply patches: doc is missing path " + patch.Path)
		}
	}
	return r, err
}

// classStored tells the judge what a class says, and has CAPI notice that.
func (w *world) classStored(change memapi.Change) {
	name, noticeWithin := change.Object().GetName(), capiResync
	switch class := change.New.(type) {
	case *clusterv1.ClusterClass:
		if class.Spec.ControlPlane.TemplateRef.Name == "" || class.Status.ObservedGeneration == class.Generation {
			return
		}
		noticeWithin = time.Second
		w.loop.After(w.dice("class", name).Between(0, 3*time.Second), func() { w.reconcileClass(name) })
	case *controlPlaneTemplate, *poolTemplate:
		if change.Old == nil {
			return
		}
	default:
		return
	}
	rendered, _ := w.render(name)
	w.judge.ClassSays(rendered.judged())
	for _, c := range w.allClusters() {
		if c.classRef() == name {
			w.loop.After(w.dice("resync", c.name).Between(0, noticeWithin), func() { c.topology.wake(0) })
		}
	}
}

func (w *world) reconcileClass(name string) {
	if w.class(name) == nil {
		return
	}
	put(w, named(name), func(o *clusterv1.ClusterClass) {
		o.Status = clusterv1.ClusterClassStatus{ObservedGeneration: o.Generation, Conditions: []metav1.Condition{{Type: clusterv1.ClusterClassVariablesReadyCondition, Status: metav1.ConditionTrue}}}
		for _, variable := range o.Spec.Variables {
			o.Status.Variables = append(o.Status.Variables, clusterv1.ClusterClassStatusVariable{Name: variable.Name, Definitions: []clusterv1.ClusterClassStatusVariableDefinition{{From: "inline"}}})
		}
	})
}

// clusterClass is where a cluster stands with its class. It is zero in a world without classes.
type clusterClass struct {
	// applied is what CAPI last wrote to CAPZ's objects, and marker the annotation that went with it.
	applied rendering
	marker  string
	// committed is what Git has for it, if anything.
	committed string
}

func (c *cluster) followsClass() bool { return c.w.fleet.classes && !c.classless }
func (c *cluster) classRef() string   { return c.object().Spec.Topology.ClassRef.Name }

func (c *cluster) beginWithClass(m member) {
	if !c.followsClass() {
		return
	}
	c.class.applied, _ = c.w.render(className)
	c.w.api.Put(&infraCluster{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: c.name}})
	put(c.w, c.key(), func(o *clusterv1.Cluster) {
		o.Spec.InfrastructureRef = clusterv1.ContractVersionedObjectReference{Kind: "AzureASOManagedCluster", Name: c.name}
		if strings.HasPrefix(string(m.group), "prod") {
			o.Spec.Topology.Variables = []clusterv1.ClusterVariable{{Name: tierVariable, Value: apiextensionsv1.JSON{Raw: []byte(`"gold"`)}}}
		}
	})
	c.controlPlane.settings = madeWith(c.class.applied.controlPlane)
	c.publishSettings(c.controlPlane)
	c.publishStatus(c.controlPlane, ready)
}

func (t *topology) readMarker() string {
	return t.read.Spec.Topology.ControlPlane.Metadata.Annotations[api.ClassStepAnnotation]
}

// readClass takes a while over a rebase. Meanwhile TopologyReconciled is true, of the generation before.
func (t *topology) readClass() (rendering, error) {
	if !t.followsClass() {
		return rendering{}, nil
	}
	name := t.read.Spec.Topology.ClassRef.Name
	if name != t.class.applied.name || t.readMarker() != t.class.marker {
		longest := 2*time.Second + time.Duration(t.w.faults.slowCAPI)*3*time.Minute
		if !t.w.loop.Pause(t.w.ctx, t.w.dice("rebase", t.name).Between(longest/2, longest)) || t.gone() {
			return rendering{}, errWaiting
		}
	}
	if t.w.class(name) == nil {
		return rendering{}, errors.New("there is no ClusterClass " + name)
	}
	return t.w.render(name)
}

func (t *topology) applyClass(class rendering) {
	if class == t.class.applied && t.readMarker() == t.class.marker {
		return
	}
	t.w.logf("  CAPI applies %v to %s", class, t.name)
	t.class.applied, t.class.marker = class, t.readMarker()
	for _, p := range t.parts() {
		t.embed(p, class.of(p))
	}
	put(t.w, t.keyOf(t.controlPlane), func(o *capz.AzureASOManagedControlPlane) {
		metav1.SetMetaDataAnnotation(&o.ObjectMeta, api.ClassStepAnnotation, t.class.marker)
	})
	t.report()
}

// admitRebase is what CAPI's own webhook asks of a new class.
func (w *world) admitRebase(object *clusterv1.Cluster) error {
	topology, why := &object.Spec.Topology, ""
	switch class := w.class(topology.ClassRef.Name); {
	case topology.ClassRef.Name == w.clusters[object.Name].classRef():
		return nil
	case class == nil:
		why = "the ClusterClass could not be retrieved"
	case len(topology.Variables) > 0 && !slices.ContainsFunc(class.Status.Variables, func(v clusterv1.ClusterClassStatusVariable) bool { return v.Name == tierVariable }):
		why = tierVariable + ": variable is not defined"
	default:
		return nil
	}
	return apierrors.NewInvalid(clusterv1.GroupVersion.WithKind(clusterv1.ClusterKind).GroupKind(), object.Name,
		field.ErrorList{field.Invalid(field.NewPath("spec", "topology", "classRef"), topology.ClassRef.Name, why)})
}

// rebases is the real reader. Its calls take their turn in the loop, and their results arrive a moment late.
type rebases struct {
	w      *world
	reader *capz.RebaseReader
}

func (r rebases) pause(ctx context.Context, call string, target *fleet.Cluster) {
	r.w.loop.Pause(ctx, r.w.dice(call, target.Key.Name).Between(time.Millisecond, 200*time.Millisecond))
}

func (r rebases) Try(ctx context.Context, target *fleet.Cluster, class fleet.Key) fleet.RebaseTrial {
	r.pause(ctx, "try", target)
	defer r.pause(ctx, "tried", target)
	return r.reader.Try(ctx, target, class)
}

func (r rebases) Progress(ctx context.Context, target *fleet.Cluster) *fleet.RebaseProgress {
	r.pause(ctx, "follow", target)
	defer r.pause(ctx, "followed", target)
	return r.reader.Progress(ctx, target)
}
