package actuate

import (
	"context"
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

// recordingWriter notes the calls that a drain makes.
type recordingWriter struct {
	WorkloadWriter
	cordonError, lockError error
	rebooting              []string
	calls                  []string
}

func (w *recordingWriter) Cordon(context.Context, *fleet.Cluster, string, string) error {
	w.calls = append(w.calls, "cordon")
	return w.cordonError
}

func (w *recordingWriter) HoldReboots(_ context.Context, _ *fleet.Cluster, holder string, _ time.Time) (bool, []string, error) {
	w.calls = append(w.calls, "lock for "+holder)
	return false, w.rebooting, w.lockError
}

func (w *recordingWriter) Evict(_ context.Context, _ *fleet.Cluster, pods []nodepool.Pod) (nodepool.Evictions, error) {
	w.calls = append(w.calls, "evict")
	return nodepool.Evictions{Evicted: len(pods)}, nil
}

func TestADrainEvictsOnlyAfterTheCordonAndKuredsLock(t *testing.T) {
	refused, all, rebooting := errors.New("refused"), []string{"cordon", "lock for bigger", "evict"}, []string{"node-a"}
	evicted := nodepool.DrainResult{Evictions: nodepool.Evictions{Evicted: 1}}
	for name, test := range map[string]struct {
		writer         recordingWriter
		despiteReboots bool
		calls          []string
		result         nodepool.DrainResult
		fails          bool
	}{
		"nothing is in the way":    {calls: all, result: evicted},
		"the cordon fails":         {writer: recordingWriter{cordonError: refused}, calls: all[:1], fails: true},
		"the lock cannot be taken": {writer: recordingWriter{lockError: refused}, calls: all[:2], fails: true},
		"a node is rebooting":      {writer: recordingWriter{rebooting: rebooting}, calls: all[:2], result: nodepool.DrainResult{Rebooting: rebooting}},
		"reboots are accepted":     {writer: recordingWriter{rebooting: rebooting}, despiteReboots: true, calls: all, result: evicted},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			task := nodepool.Task{Migration: "bigger", Cordoning: nodepool.Cordon, Node: "node-b", DespiteReboots: test.despiteReboots}
			result, err := Drain(t.Context(), &test.writer, &fleet.Cluster{}, nodepool.Work{Task: task, Evict: []nodepool.Pod{{}}})
			g.Expect(err != nil).To(Equal(test.fails))
			g.Expect(result).To(Equal(test.result))
			g.Expect(test.writer.calls).To(Equal(test.calls))
		})
	}
}
