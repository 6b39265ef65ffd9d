package metrics

import (
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// HookVerdict is how a hook answered Cluster API.
type HookVerdict string

// The hook verdicts.
const (
	HookPass    HookVerdict = "pass"
	HookHold    HookVerdict = "hold"
	HookFailure HookVerdict = "failure"
)

// ObserveHook counts one call of a hook.
func ObserveHook(hook string, verdict HookVerdict, took time.Duration) {
	// increase() misses the first failure unless the series was 0 before it.
	hookCalls.WithLabelValues(hook, string(HookFailure))
	hookCalls.WithLabelValues(hook, string(verdict)).Inc()
	hookDuration.WithLabelValues(hook).Observe(took.Seconds())
}

// ObserveNotification counts one attempt to deliver a notification.
func ObserveNotification(format api.NotificationFormat, err error) {
	delivered, failed := notifications.WithLabelValues(string(format), "delivered"), notifications.WithLabelValues(string(format), "failed")
	if err != nil {
		failed.Inc()
		return
	}
	delivered.Inc()
}
