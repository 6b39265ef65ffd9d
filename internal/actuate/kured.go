package actuate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/capz-sluice/sluice/internal/client/workload"
)

// holdReboots also takes a lock over from a node that is gone, and from another of Sluice's holders.
func holdReboots(ctx context.Context, cluster kubernetes.Interface, holder string, until time.Time) (held bool, rebooting []string, err error) {
	locks, err := workload.NewReader(cluster).KuredLocks(ctx)
	for _, lock := range locks {
		rebooting = append(rebooting, lock.State.Rebooting...)
	}
	if err != nil || len(rebooting) > 0 {
		return false, rebooting, err
	}
	for _, lock := range locks {
		if lock.HeldByPerson() || len(lock.State.Accepted) > 0 {
			continue
		}
		value, err := lock.ValueFor(holder, until)
		if err == nil {
			err = setLock(ctx, cluster, lock, &value)
		}
		if err != nil {
			// Nobody else would release the locks that were taken so far.
			return false, nil, errors.Join(err, releaseReboots(ctx, cluster, holder))
		}
		held = true
	}
	return held, nil, nil
}

func releaseReboots(ctx context.Context, cluster kubernetes.Interface, holder string) error {
	locks, err := workload.NewReader(cluster).KuredLocksOf(ctx, holder)
	for _, lock := range locks {
		err = errors.Join(err, setLock(ctx, cluster, lock, nil))
	}
	return err
}

// setLock writes or, with nil, removes the lock. It fails if the DaemonSet has changed: a node may have taken the lock meanwhile.
func setLock(ctx context.Context, cluster kubernetes.Interface, lock *workload.KuredLock, value *string) error {
	type metadata struct {
		ResourceVersion string             `json:"resourceVersion"`
		Annotations     map[string]*string `json:"annotations"`
	}
	patch, err := json.Marshal(map[string]metadata{"metadata": {lock.ResourceVersion, map[string]*string{lock.Annotation: value}}})
	if err != nil {
		return err
	}
	patched, err := cluster.AppsV1().DaemonSets(lock.Namespace).Patch(ctx, lock.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	if err != nil {
		return fmt.Errorf("writing kured's lock on DaemonSet %s/%s: %w", lock.Namespace, lock.Name, err)
	}
	*lock.DaemonSet = *patched // it may carry a second lock
	return nil
}
