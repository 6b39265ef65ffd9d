package controllers_test

import (
	"testing"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

func TestANotificationThatCannotBeSentIsReportedAndHoldsNoRun(t *testing.T) {
	test(t, func(f *fixture) {
		f.addClusters("a")
		f.start()
		f.addStrategy(func(spec *api.UpdateStrategySpec) {
			spec.Notifications = []api.Notification{
				{Name: "ops", Events: []api.RunEvent{api.EventStarted}, Format: api.FormatSlack, SecretRef: api.SecretReference{Name: "missing"}},
			}
		})
		f.addRun(current)
		f.wait(10 * time.Minute)
		want(f, "the run's phase", f.run().Status.Phase, api.RunCompleted)
		want(f, "the failure has an Event", f.countEvents("NotificationFailed") > 0, true)
	})
}
