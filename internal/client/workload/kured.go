package workload

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

const (
	defaultLockAnnotation = "weave.works/kured-node-lock"
	// holderPrefix keeps Sluice's holders apart from nodes, whose names have no slash.
	holderPrefix = "sluice.dev/"
	// manualHolder is how kured's manual tells people to stop reboots.
	manualHolder = "manual"
	// maxLockSlots bounds the annotation whatever kured's flag says.
	maxLockSlots = 500
)

// kured is one lock, and the DaemonSet that carries it.
type kured struct {
	*appsv1.DaemonSet
	annotation string
	// slots is how many nodes may reboot at once. With more than one, the lock has another format.
	slots int
}

// lockEntry is kured's format for one holder. A TTL of zero never expires.
type lockEntry struct {
	NodeID  string        `json:"nodeID"`
	Created time.Time     `json:"created"`
	TTL     time.Duration `json:"TTL"`
}

type sharedLock struct {
	MaxOwners int         `json:"maxOwners"`
	Locks     []lockEntry `json:"locks"`
}

// Kureds returns the lock of each kured that the cluster runs, with the nodes that hold it.
func Kureds(ctx context.Context, cluster kubernetes.Interface) ([]fleet.Kured, error) {
	all, err := findKureds(ctx, cluster)
	if err != nil {
		return nil, err
	}
	return statesOf(ctx, cluster, all)
}

func statesOf(ctx context.Context, cluster kubernetes.Interface, all []*kured) (states []fleet.Kured, err error) {
	for _, k := range all {
		state, err := k.state(ctx, cluster)
		if err != nil {
			return nil, err
		}
		states = append(states, state)
	}
	return states, nil
}

// HoldReboots takes the lock of every kured that the cluster runs, in such a way that kured itself drops it at the given time.
// It takes over from a node that is gone and from another of Sluice's holders. If nodes are rebooting it takes nothing, and names them.
func HoldReboots(ctx context.Context, cluster kubernetes.Interface, holder string, until time.Time) (held bool, rebooting []string, err error) {
	all, err := findKureds(ctx, cluster)
	if err != nil {
		return false, nil, err
	}
	states, err := statesOf(ctx, cluster, all)
	for _, state := range states {
		rebooting = append(rebooting, state.Rebooting...)
	}
	if err != nil || len(rebooting) > 0 {
		return false, rebooting, err
	}
	for i, k := range all {
		if heldByPerson := k.slots <= 1 && k.heldBy(manualHolder); heldByPerson || len(states[i].Accepted) > 0 {
			continue
		}
		if err := k.take(ctx, cluster, holder, until); err != nil {
			// Nobody would release the locks that were taken so far.
			return false, nil, errors.Join(err, ReleaseReboots(ctx, cluster, holder))
		}
		held = true
	}
	return held, nil, nil
}

func (k *kured) take(ctx context.Context, cluster kubernetes.Interface, holder string, until time.Time) error {
	now := time.Now().UTC()
	entry := lockEntry{NodeID: holderPrefix + holder, Created: now, TTL: max(until.Sub(now), time.Second)}
	lock, err := json.Marshal(entry)
	if k.slots > 1 {
		lock, err = json.Marshal(sharedLock{MaxOwners: k.slots, Locks: slices.Repeat([]lockEntry{entry}, k.slots)})
	}
	if err != nil {
		return err
	}
	return k.setLock(ctx, cluster, new(string(lock)))
}

// ReleaseReboots drops each of kured's locks that the holder still has.
func ReleaseReboots(ctx context.Context, cluster kubernetes.Interface, holder string) error {
	all, err := findKureds(ctx, cluster)
	for _, k := range all {
		if k.heldBy(holderPrefix + holder) {
			err = errors.Join(err, k.setLock(ctx, cluster, nil))
		}
	}
	return err
}

// findKureds returns each lock once. Several daemons may share one.
func findKureds(ctx context.Context, cluster kubernetes.Interface) (all []*kured, err error) {
	sets, err := cluster.AppsV1().DaemonSets(metav1.NamespaceAll).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("listing DaemonSets: %w", err)
	}
	for i := range sets.Items {
		container := kuredContainer(&sets.Items[i])
		if container == nil {
			continue
		}
		slots, _ := strconv.Atoi(kuredFlag(container, "concurrency"))
		k := &kured{lockCarrier(sets.Items, &sets.Items[i], container), cmp.Or(kuredFlag(container, "lock-annotation"), defaultLockAnnotation), min(slots, maxLockSlots)}
		if !slices.ContainsFunc(all, func(other *kured) bool { return other.DaemonSet == k.DaemonSet && other.annotation == k.annotation }) {
			all = append(all, k)
		}
	}
	return all, nil
}

func kuredContainer(set *appsv1.DaemonSet) *corev1.Container {
	for i, container := range set.Spec.Template.Spec.Containers {
		image, _, _ := strings.Cut(strings.ReplaceAll(path.Base(container.Image), "@", ":"), ":")
		if image == "kured" || container.Name == "kured" {
			return &set.Spec.Template.Spec.Containers[i]
		}
	}
	return nil
}

// lockCarrier returns the DaemonSet that a kured's flags name for its lock, or else its own.
func lockCarrier(sets []appsv1.DaemonSet, own *appsv1.DaemonSet, container *corev1.Container) *appsv1.DaemonSet {
	named := cmp.Or(kuredFlag(container, "ds-namespace"), metav1.NamespaceSystem) + "/" + cmp.Or(kuredFlag(container, "ds-name"), "kured")
	for i := range sets {
		if nameOf(&sets[i]) == named {
			return &sets[i]
		}
	}
	return own
}

// kuredFlag reads a flag as kured does: from its arguments, then from its environment.
func kuredFlag(container *corev1.Container, name string) string {
	words := slices.Concat(container.Command, container.Args)
	for i, word := range words {
		if text, found := strings.CutPrefix(word, "--"+name+"="); found {
			return text
		}
		if word == "--"+name && i+1 < len(words) {
			return words[i+1]
		}
	}
	for _, variable := range container.Env {
		if variable.Name == "KURED_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_")) {
			return variable.Value
		}
	}
	return ""
}

// holders returns who holds the lock now.
func (k *kured) holders() ([]string, error) {
	text, locked := k.Annotations[k.annotation]
	if !locked {
		return nil, nil
	}
	var lock struct {
		lockEntry
		sharedLock
	}
	if err := json.Unmarshal([]byte(text), &lock); err != nil {
		return nil, fmt.Errorf("annotation %s of DaemonSet %s/%s is not a kured lock; remove it", k.annotation, k.Namespace, k.Name)
	}
	var holders []string
	for _, entry := range append(lock.Locks, lock.lockEntry) {
		if entry.NodeID != "" && (entry.TTL <= 0 || time.Since(entry.Created) < entry.TTL) {
			holders = withDistinct(holders, entry.NodeID)
		}
	}
	slices.Sort(holders)
	return holders, nil
}

func (k *kured) heldBy(holder string) bool {
	holders, _ := k.holders() // a lock that cannot be read is nobody's
	return slices.Contains(holders, holder)
}

func (k *kured) state(ctx context.Context, cluster kubernetes.Interface) (fleet.Kured, error) {
	state := fleet.Kured{DaemonSet: k.Namespace + "/" + k.Name, Annotation: k.annotation}
	holders, err := k.holders()
	if err != nil {
		return state, err
	}
	for _, holder := range holders {
		if holder == manualHolder || strings.Contains(holder, "/") {
			continue
		}
		switch node, err := cluster.CoreV1().Nodes().Get(ctx, holder, metav1.GetOptions{}); {
		case err == nil && fleet.AcceptedBy(node.Annotations).Has(fleet.RebootInProgress):
			state.Accepted = append(state.Accepted, holder)
		case err == nil:
			state.Rebooting = append(state.Rebooting, holder)
		case apierrors.IsNotFound(err):
			state.Gone = append(state.Gone, holder)
		default:
			return state, fmt.Errorf("reading node %s: %w", holder, err)
		}
	}
	return state, nil
}

// setLock writes or, with nil, removes the lock. It fails if the DaemonSet has changed: a node may have taken the lock meanwhile.
func (k *kured) setLock(ctx context.Context, cluster kubernetes.Interface, lock *string) error {
	type metadata struct {
		ResourceVersion string             `json:"resourceVersion"`
		Annotations     map[string]*string `json:"annotations"`
	}
	patch, err := json.Marshal(map[string]metadata{"metadata": {k.ResourceVersion, map[string]*string{k.annotation: lock}}})
	if err != nil {
		return err
	}
	patched, err := cluster.AppsV1().DaemonSets(k.Namespace).Patch(ctx, k.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	if err != nil {
		return fmt.Errorf("writing kured's lock on DaemonSet %s/%s: %w", k.Namespace, k.Name, err)
	}
	*k.DaemonSet = *patched // it may carry a second lock
	return nil
}
