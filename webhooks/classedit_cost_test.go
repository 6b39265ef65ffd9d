package webhooks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/client/records"
)

// countingReader has one strategy that refuses, and clusters with no pools in its two stages.
type countingReader struct {
	clusters, reads int
	getErr, listErr error
}

func (r *countingReader) Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error {
	r.reads++
	return r.getErr
}

func (r *countingReader) List(_ context.Context, into client.ObjectList, _ ...client.ListOption) error {
	r.reads++
	stages := []api.Stage{{Name: "dev"}, {Name: "prod"}}
	switch list := into.(type) {
	case *api.UpdateStrategyList:
		list.Items = []api.UpdateStrategy{{Spec: api.UpdateStrategySpec{ClassEdits: api.ClassEditsRefuse, Stages: stages}}}
	case *clusterv1.ClusterList:
		list.Items = make([]clusterv1.Cluster, r.clusters)
		for i := range list.Items {
			list.Items[i].ObjectMeta = metav1.ObjectMeta{Name: fmt.Sprint(i), Labels: map[string]string{api.GroupLabel: string(stages[i%2].Name)}}
			list.Items[i].Spec.Topology = clusterv1.Topology{ClassRef: clusterv1.ClusterClassRef{Name: "aks"}, Version: "v1.34.6"}
		}
	}
	return r.listErr
}

func TestWhatAClassEditReadsLive(t *testing.T) {
	old := clusterv1.ClusterClass{ObjectMeta: metav1.ObjectMeta{Name: "aks"}, Spec: *readClass(t, "../templates/clusterclass-aks.yaml")}
	ofEveryCluster, broken := addVariable(true, nil), errors.New("broken")
	for name, test := range map[string]struct {
		edit        func(*classSpec)
		live, cache countingReader
		reads       int
		allowed     bool
		warning     string
	}{
		"the strategies, in a large fleet":          {edit: ofEveryCluster, cache: countingReader{clusters: 10_000}, reads: 1},
		"no more for a pool class there":            {edit: patchPools("user"), cache: countingReader{clusters: 10_000}, reads: 1},
		"the pools, in a small one":                 {edit: patchPools("user"), cache: countingReader{clusters: 100}, reads: 101, allowed: true},
		"pools that cannot be read count":           {edit: patchPools("user"), live: countingReader{getErr: broken}, cache: countingReader{clusters: 2}, reads: 3},
		"with no cache, it is as if Sluice is down": {edit: ofEveryCluster, cache: countingReader{listErr: broken}, reads: 1, allowed: true, warning: "could not check"},
	} {
		t.Run(name, func(t *testing.T) {
			g, edited := NewWithT(t), old.DeepCopy()
			test.edit(&edited.Spec)
			request := admissionv1.AdmissionRequest{Kind: metav1.GroupVersionKind{Kind: clusterv1.ClusterClassKind}}
			var oldErr, editedErr error
			request.OldObject.Raw, oldErr = json.Marshal(old)
			request.Object.Raw, editedErr = json.Marshal(edited)
			g.Expect(errors.Join(oldErr, editedErr)).To(Succeed())

			validator := classEditValidator{&Admission{Live: records.NewReader(&test.live)}, &test.cache}
			response := validator.Handle(t.Context(), admission.Request{AdmissionRequest: request})
			g.Expect(response.Allowed).To(Equal(test.allowed))
			g.Expect(test.live.reads).To(Equal(test.reads))
			if test.warning == "" {
				g.Expect(response.Warnings).To(BeEmpty())
			} else {
				g.Expect(response.Warnings).To(warnOf(test.warning))
			}
		})
	}
}
