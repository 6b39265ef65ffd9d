package capz

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/yaml"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

func TestOnlyWhatLeavesAzureAloneIsReleasedForAMove(t *testing.T) {
	const detach = "detach-on-delete"
	for name, test := range map[string]struct {
		// asked are the policies in CAPZ's object, and applied is that of the first ASO object.
		asked                   []string
		applied                 string
		blocks, released, fails bool
	}{
		"an ordinary cluster, which CAPZ pauses": {asked: []string{""}},
		"one that ASO skips":                     {asked: []string{"skip"}, applied: "skip"},
		"an adopted one":                         {asked: []string{detach, "skip"}, applied: detach, blocks: true, released: true},
		"one that spells out manage":             {asked: []string{"manage"}, applied: "manage", blocks: true},
		"one with a part that would be deleted":  {asked: []string{detach, ""}, applied: detach, blocks: true},
		"one whose policy is not applied yet":    {asked: []string{detach}, blocks: true, fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			g, ctx := NewWithT(t), t.Context()
			parse := func(text string) *unstructured.Unstructured {
				object := &unstructured.Unstructured{}
				g.Expect(yaml.Unmarshal([]byte(text), object)).To(Succeed())
				return object
			}
			resource := func(i int, policy string) string {
				return fmt.Sprintf(`{apiVersion: %s, kind: ManagedCluster, metadata: {namespace: shop, name: r%d, annotations: {serviceoperator.azure.com/reconcile-policy: %q}}}`, asoVersion, i, policy)
			}
			var embedded []string
			objects := []client.Object{parse(resource(0, test.applied))}
			for i, policy := range test.asked {
				if embedded = append(embedded, resource(i, policy)); i > 0 {
					objects = append(objects, parse(resource(i, policy)))
				}
			}
			controlPlane := parse(fmt.Sprintf(`{apiVersion: %s, kind: %s, spec: {resources: [%s]},
  metadata: {namespace: shop, name: cp, labels: {cluster.x-k8s.io/cluster-name: checkout}, annotations: {%s: "true"}}}`,
				capzVersion, controlPlaneKind, strings.Join(embedded, ", "), clusterctlv1.BlockMoveAnnotation))
			live := fake.NewClientBuilder().WithObjects(append(objects, controlPlane)...).Build()

			blockers, err := MoveBlockers(ctx, live)
			blocks := len(blockers) > 0
			g.Expect(blocks, err).To(Equal(test.blocks))
			g.Expect(ReleaseForMove(ctx, live, fleet.Key{Namespace: "shop", Name: "other"})).To(BeZero())
			_, err = ReleaseForMove(ctx, live, fleet.Key{Namespace: "shop", Name: "checkout"})
			g.Expect(err != nil).To(Equal(test.fails), "%v", err)
			g.Expect(live.Get(ctx, client.ObjectKeyFromObject(controlPlane), controlPlane)).To(Succeed())
			_, stillBlocks := controlPlane.GetAnnotations()[clusterctlv1.BlockMoveAnnotation]
			g.Expect(stillBlocks).NotTo(Equal(test.released))
		})
	}
}
