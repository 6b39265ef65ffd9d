package capz

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

func TestARequestThatMetAnotherOperationIsNoFailure(t *testing.T) {
	for message, fails := range map[string]bool{
		"Another operation is in progress on cluster shop": false,
		"There's an in-progress update of cluster shop":    false,
		"The cluster is stopped":                           true,
	} {
		ready := &Condition{Severity: "Warning"}
		ready.Reason, ready.Message = "OperationNotAllowed", message
		part := fleet.Part{Error: azureError(ready, fleet.Succeeded)}
		NewWithT(t).Expect(part.Failing()).To(Equal(fails), message)
	}
}
