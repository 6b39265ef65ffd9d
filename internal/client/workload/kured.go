package workload

import (
	"cmp"
	"context"
	"encoding/json"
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

// KuredLock is one lock, and the DaemonSet that carries it.
type KuredLock struct {
	*appsv1.DaemonSet
	Annotation string
	State      fleet.Kured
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
func (r Reader) Kureds(ctx context.Context) (states []fleet.Kured, err error) {
	locks, err := r.KuredLocks(ctx)
	for _, lock := range locks {
		states = append(states, lock.State)
	}
	return states, err
}

// KuredLocks returns each lock once, with who holds it.
func (r Reader) KuredLocks(ctx context.Context) ([]*KuredLock, error) {
	locks, err := r.findKuredLocks(ctx)
	if err != nil {
		return nil, err
	}
	for _, lock := range locks {
		if lock.State, err = r.stateOf(ctx, lock); err != nil {
			return nil, err
		}
	}
	return locks, nil
}

// KuredLocksOf returns the locks that one of Sluice's holders has, without their State. A lock that cannot be read is left out.
func (r Reader) KuredLocksOf(ctx context.Context, holder string) ([]*KuredLock, error) {
	locks, err := r.findKuredLocks(ctx)
	return slices.DeleteFunc(locks, func(lock *KuredLock) bool { return !lock.heldBy(holderPrefix + holder) }), err
}

// HeldByPerson reports whether somebody has stopped all reboots by hand.
func (k *KuredLock) HeldByPerson() bool { return k.slots <= 1 && k.heldBy(manualHolder) }

// ValueFor returns the annotation that fills every slot for one of Sluice's holders, and that kured itself drops at the given time.
func (k *KuredLock) ValueFor(holder string, until time.Time) (string, error) {
	now := time.Now().UTC()
	entry := lockEntry{NodeID: holderPrefix + holder, Created: now, TTL: max(until.Sub(now), time.Second)}
	value, err := json.Marshal(entry)
	if k.slots > 1 {
		value, err = json.Marshal(sharedLock{MaxOwners: k.slots, Locks: slices.Repeat([]lockEntry{entry}, k.slots)})
	}
	return string(value), err
}

// findKuredLocks returns each lock once. Several daemons may share one.
func (r Reader) findKuredLocks(ctx context.Context) (all []*KuredLock, err error) {
	sets, err := r.clientset.AppsV1().DaemonSets(metav1.NamespaceAll).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("listing DaemonSets: %w", err)
	}
	for i := range sets.Items {
		container := kuredContainer(&sets.Items[i])
		if container == nil {
			continue
		}
		slots, _ := strconv.Atoi(kuredFlag(container, "concurrency"))
		k := &KuredLock{
			DaemonSet:  lockCarrier(sets.Items, &sets.Items[i], container),
			Annotation: cmp.Or(kuredFlag(container, "lock-annotation"), defaultLockAnnotation),
			slots:      min(slots, maxLockSlots),
		}
		if !slices.ContainsFunc(all, func(other *KuredLock) bool { return other.DaemonSet == k.DaemonSet && other.Annotation == k.Annotation }) {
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
func (k *KuredLock) holders() ([]string, error) {
	text, locked := k.Annotations[k.Annotation]
	if !locked {
		return nil, nil
	}
	var lock struct {
		lockEntry
		sharedLock
	}
	if err := json.Unmarshal([]byte(text), &lock); err != nil {
		return nil, fmt.Errorf("annotation %s of DaemonSet %s/%s is not a kured lock; remove it", k.Annotation, k.Namespace, k.Name)
	}
	var holders []string
	for _, entry := range append(lock.Locks, lock.lockEntry) {
		expired := entry.TTL > 0 && time.Since(entry.Created) >= entry.TTL
		if entry.NodeID != "" && !expired {
			holders = withDistinct(holders, entry.NodeID)
		}
	}
	slices.Sort(holders)
	return holders, nil
}

func (k *KuredLock) heldBy(holder string) bool {
	holders, _ := k.holders() // a lock that cannot be read is nobody's
	return slices.Contains(holders, holder)
}

func (r Reader) stateOf(ctx context.Context, k *KuredLock) (fleet.Kured, error) {
	state := fleet.Kured{DaemonSet: k.Namespace + "/" + k.Name, Annotation: k.Annotation}
	holders, err := k.holders()
	if err != nil {
		return state, err
	}
	for _, holder := range holders {
		if holder == manualHolder || strings.Contains(holder, "/") {
			continue
		}
		switch node, err := r.clientset.CoreV1().Nodes().Get(ctx, holder, metav1.GetOptions{}); {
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
