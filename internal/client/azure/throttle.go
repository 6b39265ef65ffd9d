package azure

import (
	"context"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"golang.org/x/time/rate"
)

// AKS gives a subscription one bucket of 60 calls, refilled at one a second, for all but the GETs and PUTs of clusters. Sluice leaves ASO a part.
const (
	// DefaultPerSecond is the rate at which Sluice draws on that bucket.
	DefaultPerSecond = 0.75
	sharedBurst      = 40
)

// Resource Manager itself allows 250 reads at once and 25 a second.
const (
	readsPerSecond = 10
	readBurst      = 100
)

// Bounds on how long a 429 holds requests back.
const (
	defaultHold = 5 * time.Second
	longestHold = 10 * time.Minute
)

// budget says what a request counts against. It travels in the request's context.
type budget struct {
	subscription string
	shared       bool
}

type budgetKey struct{}

// throttle is a pipeline policy that keeps every subscription within its limits, whatever credential is used.
type throttle struct {
	perSecond rate.Limit

	mu      sync.Mutex
	buckets map[budget]*rate.Limiter
	// holds has the end of each Retry-After, by subscription for the shared bucket and by path for the rest.
	holds map[string]time.Time
}

func newThrottle(perSecond float64) *throttle {
	return &throttle{perSecond: rate.Limit(perSecond), buckets: map[budget]*rate.Limiter{}, holds: map[string]time.Time{}}
}

// Do waits for the request's turn, and notes a 429.
func (t *throttle) Do(request *policy.Request) (*http.Response, error) {
	ctx := request.Raw().Context()
	spend, _ := ctx.Value(budgetKey{}).(budget)
	spend.subscription = strings.ToLower(spend.subscription)
	scope := request.Raw().URL.Path
	if spend.shared {
		scope = spend.subscription
	}
	if !t.waitOutHold(ctx, scope) || t.bucket(spend).Wait(ctx) != nil || !t.waitOutHold(ctx, scope) {
		return nil, &Error{Status: http.StatusTooManyRequests, Message: "the subscription's request limit left no room for the call. Sluice will ask again"}
	}
	response, err := request.Next()
	if err == nil && response.StatusCode == http.StatusTooManyRequests {
		t.hold(scope, retryAfter(response))
	}
	return response, err
}

func (t *throttle) bucket(spend budget) *rate.Limiter {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.buckets[spend] == nil {
		t.buckets[spend] = rate.NewLimiter(max(readsPerSecond, t.perSecond), readBurst)
		if spend.shared {
			t.buckets[spend] = rate.NewLimiter(t.perSecond, sharedBurst)
		}
	}
	return t.buckets[spend]
}

func (t *throttle) hold(scope string, length time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	maps.DeleteFunc(t.holds, func(_ string, until time.Time) bool { return until.Before(now) })
	if until := now.Add(length); until.After(t.holds[scope]) {
		t.holds[scope] = until
	}
}

// waitOutHold is false at once if the hold outlasts the context.
func (t *throttle) waitOutHold(ctx context.Context, scope string) bool {
	for {
		t.mu.Lock()
		until := t.holds[scope]
		t.mu.Unlock()
		if !until.After(time.Now()) {
			return true
		}
		if deadline, bounded := ctx.Deadline(); bounded && deadline.Before(until) {
			return false
		}
		select {
		case <-time.After(time.Until(until)):
		case <-ctx.Done():
			return false
		}
	}
}

func retryAfter(response *http.Response) time.Duration {
	header := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return min(time.Duration(seconds)*time.Second, longestHold)
	}
	if date, err := http.ParseTime(header); err == nil {
		return min(time.Until(date), longestHold)
	}
	return defaultHold
}
