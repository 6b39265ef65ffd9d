package migratepool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

func TestParseSettings(t *testing.T) {
	types := map[string]nodepool.VariableType{
		"maxSurge": {Type: "string"}, "maxPods": {Type: "integer"}, "zones": {Type: "array", Element: "string"}, "ports": {Type: "array", Element: "integer"},
		"autoscaling": {Type: "object"}, "nodeLabels": {Type: "object", Element: "string"},
	}
	for settings, want := range map[string]string{
		`maxSurge=1 maxPods=50`:             `{"maxSurge": "1", "maxPods": 50}`,
		`zones=1,2`:                         `{"zones": ["1", "2"]}`,
		`zones=[1,2]`:                       `{"zones": ["1", "2"]}`,
		`zones=["1","2"]`:                   `{"zones": ["1", "2"]}`,
		`zones=`:                            `{"zones": []}`,
		`ports=80,443`:                      `{"ports": [80, 443]}`,
		`autoscaling=minCount=1,maxCount=5`: `{"autoscaling": {"minCount": 1, "maxCount": 5}}`,
		`autoscaling={"minCount":1}`:        `{"autoscaling": {"minCount": 1}}`,
		`nodeLabels=gpu=true,tier=1`:        `{"nodeLabels": {"gpu": "true", "tier": "1"}}`,
	} {
		variables, err := parseSettings(strings.Fields(settings), types)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		NewWithT(t).Expect(json.Marshal(variables)).To(MatchJSON(want))
	}
	for settings, want := range map[string]string{
		`maxPods`:             "not NAME=VALUE",
		`maxpod=1`:            "Did you mean maxPods?",
		`maxPods=many`:        "not of type integer",
		`maxPods=1 maxPods=2`: "twice",
		`autoscaling=3`:       "not KEY=VALUE",
		`autoscaling={min:1}`: "not JSON",
	} {
		_, err := parseSettings(strings.Fields(settings), types)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

// management has the Cluster shop/checkout with the pool "user", and no manager.
type management struct {
	Gomega
	client.WithWatch
}

func newManagement(t *testing.T) *management {
	g := NewWithT(t)
	scheme, err := command.NewScheme()
	g.Expect(err).NotTo(HaveOccurred())
	cluster := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "checkout"}}
	cluster.Spec.Topology = clusterv1.Topology{ClassRef: clusterv1.ClusterClassRef{Name: "aks"}, Version: "v1.34.6"}
	cluster.Spec.Topology.Workers.MachinePools = []clusterv1.MachinePoolTopology{{Name: "user"}}
	return &management{g, fake.NewClientBuilder().WithScheme(scheme).WithObjects(cluster, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shop"}}).
		WithIndex(&api.NodePoolMigration{}, "spec.clusterName", func(o client.Object) []string { return []string{o.(*api.NodePoolMigration).Spec.ClusterName} }).
		WithIndex(&api.ClusterUpdate{}, "spec.clusterName", func(client.Object) []string { return nil }).Build()}
}

func (m *management) run(line string) (string, error) {
	var out bytes.Buffer
	env := command.NewEnv(genericiooptions.IOStreams{Out: &out, ErrOut: &bytes.Buffer{}})
	env.Client = func() (client.WithWatch, error) { return m.WithWatch, nil }
	cmd := NewCommand(env)
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetArgs(strings.Fields("shop/checkout " + line))
	err := cmd.Execute()
	return out.String(), err
}

func (m *management) migrations() []api.NodePoolMigration {
	list := &api.NodePoolMigrationList{}
	m.Expect(m.List(context.Background(), list)).To(Succeed())
	return list.Items
}

func (m *management) report(phase api.MigrationPhase, cause api.Cause) {
	migration := &m.migrations()[0]
	migration.Finalizers, migration.Status.Phase, migration.Status.Attempt = []string{api.MigrationFinalizer}, phase, 1
	api.Summarize(&migration.Status.Conditions, api.ReconcilingCondition, cause, 0, time.Now())
	m.Expect(m.Update(context.Background(), migration)).To(Succeed())
}

func exitWith(code command.ExitCode) OmegaMatcher {
	return MatchError(func(err error) bool {
		exit, isExit := errors.AsType[*command.ExitError](err)
		return isExit && exit.Code == code
	}, "that exit code")
}

func TestStartFollowAndRetry(t *testing.T) {
	m := newManagement(t)
	m.Expect(m.run("usr --to blue")).Error().To(MatchError(ContainSubstring("Did you mean user?")))
	m.Expect(m.run("user --retry")).Error().To(MatchError(ContainSubstring("no migration to retry")))
	m.Expect(m.run("user --to blue --soak 1d --wait=false -o json")).To(And(HavePrefix("{"), ContainSubstring(`"soak": "1d"`)))

	m.report(api.MigrationDraining, api.Causef(api.ReasonDraining, "Draining node a"))
	m.Expect(m.run("user --to green")).Error().To(MatchError(ContainSubstring(`already moves pool "user" to "blue"`)))
	m.Expect(m.run("user --to blue --soak 1m")).Error().To(MatchError(ContainSubstring("kubectl edit")))
	m.Expect(m.run("user --retry")).Error().To(MatchError(ContainSubstring("has not failed")))
	out, err := m.run("user --to blue --timeout 1s")
	m.Expect(err).To(exitWith(command.ExitTimedOut))
	m.Expect(strings.Count(out, "Draining node a")).To(Equal(1))

	m.report(api.MigrationFailed, api.Causef(api.ReasonDrainTimedOut, "A budget \x1b[2Jblocks"))
	out, err = m.run("user --to blue")
	m.Expect(err).To(exitWith(command.ExitHalted))
	m.Expect(out).To(And(ContainSubstring("A budget"), Not(ContainSubstring("\x1b"))))

	m.Expect(m.run("user --retry --delete-emptydir-data --wait=false")).To(ContainSubstring("attempt 2"))
	m.Expect(m.migrations()).To(ConsistOf(HaveField("Spec", And(
		HaveField("Attempt", int32(2)), HaveField("Soak", api.Duration("1d")), HaveField("Drain.DeleteEmptyDirData", true),
	))))
}

func TestDryRunThatCouldNotCheckIsNoPass(t *testing.T) {
	m := newManagement(t)
	out, err := m.run("user --to blue --dry-run --azure-access=false")
	m.Expect(err).To(exitWith(command.ExitFailed))
	m.Expect(out).To(ContainSubstring("could not all be run"))
	m.Expect(m.migrations()).To(BeEmpty())
}
