package v1alpha1

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func TestDuration(t *testing.T) {
	for text, want := range map[Duration]time.Duration{"0s": 0, "1m30s": 90 * time.Second, "7d": 168 * time.Hour, "1d12h": 36 * time.Hour, "9999d": 9999 * day} {
		if got, err := text.Parse(); got != want || err != nil || DurationOf(want) != text {
			t.Errorf("%s reads as %v, %v, and is written as %s", text, got, err, DurationOf(want))
		}
	}
	if got, err := Duration("2w1d1h").Parse(); got != 15*day+time.Hour || err != nil {
		t.Errorf("2w1d1h reads as %v, %v", got, err)
	}
	for _, text := range []Duration{"", "5", "d", "-1h", "1.5d", "1d-1h", "1y", "1d1w", "w", "999999d"} {
		if got, err := text.Parse(); err == nil {
			t.Errorf("%q reads as %v", text, got)
		}
	}
}

func TestALongMessageKeepsItsWayOut(t *testing.T) {
	message := string(Messagef("Azure says %s. Then: retry", strings.Repeat("é", 5000)))
	if len(message) > MaxMessageLength || !utf8.ValidString(message) || !strings.HasPrefix(message, "Azure says") || !strings.HasSuffix(message, "Then: retry") {
		t.Errorf("got %d bytes: %q", len(message), message)
	}
}
