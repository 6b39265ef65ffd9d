package programs

import "os"

// Test is what Need uses of a test or a spec.
type Test interface {
	Helper()
	Skipf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Need ends a test for which a program is missing, and says what to install. It skips, but fails where the variable CI is set.
func Need(t Test, missing error, install string) {
	t.Helper()
	if missing == nil {
		return
	}
	end := t.Skipf
	if os.Getenv("CI") != "" {
		end = t.Fatalf
	}
	end("Install %s to run this test: %v", install, missing)
}
