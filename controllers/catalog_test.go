package controllers_test

import (
	"errors"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/memapi"
)

var catalogKey = client.ObjectKey{Name: region}

func (f *fixture) catalog() *api.VersionCatalog {
	return memapi.Find[*api.VersionCatalog](f.api, catalogKey)
}

func TestARegionGetsACatalogOnceAStrategySelectsItsCluster(t *testing.T) {
	test(t, func(f *fixture) {
		f.addClusters("a")
		f.start()
		want(f, "a catalog before any strategy", f.catalog() != nil, false)
		f.addStrategy()
		want(f, "the newest version", f.catalog().Status.Newest, target)

		f.must(f.person.Delete(f.Context(), f.catalog()))
		f.wait(time.Second)
		want(f, "the newest version after a deletion", f.catalog().Status.Newest, target)
	})
}

func TestACatalogIsReadOnceAnIntervalOrWhenAnnotated(t *testing.T) {
	test(t, func(f *fixture) {
		f.addClusters("a", "b")
		f.start()
		f.addStrategy()
		f.azure.offers = append(f.azure.offers, "v1.35.3")
		f.wait(catalogInterval - time.Minute)
		want(f, "questions within the interval", f.azure.asked, 1)
		f.wait(2 * time.Minute)
		want(f, "the newest version after it", f.catalog().Status.Newest, "v1.35.3")

		edit(f, catalogKey, func(catalog *api.VersionCatalog) { catalog.Annotations = map[string]string{"refresh": "now"} })
		want(f, "questions after an annotation", f.azure.asked, 3)
	})
}

func TestACatalogKeepsItsListWhileAzureFails(t *testing.T) {
	test(t, func(f *fixture) {
		f.addClusters("a")
		f.start()
		f.addStrategy()
		f.azure.offersError = errors.New("throttled")
		f.wait(catalogInterval + time.Minute)
		want(f, "the reason", api.Summary(f.catalog().Status.Conditions).Reason, api.ReasonCouldNotCheck)
		want(f, "the newest version", f.catalog().Status.Newest, target)
		want(f, "questions, with retries after 5, 10 and 20 seconds", f.azure.asked, 5)

		f.azure.offersError = nil
		f.wait(time.Minute)
		want(f, "the reason once Azure answers", api.Summary(f.catalog().Status.Conditions).Reason, api.ReasonReadFromAzure)
	})
}

func TestVersionsInACatalogsSpecReplaceAzures(t *testing.T) {
	test(t, func(f *fixture) {
		f.addClusters("a")
		f.start()
		f.addStrategy()
		edit(f, catalogKey, func(catalog *api.VersionCatalog) { catalog.Spec.Versions = []api.OfferedVersion{{Version: current}} })
		f.wait(2 * catalogInterval)
		want(f, "the newest version", f.catalog().Status.Newest, current)
		want(f, "questions", f.azure.asked, 1)
	})
}
