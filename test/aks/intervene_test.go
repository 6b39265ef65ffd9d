package aks_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/capz-sluice/sluice/test/aks"
)

func TestAnAbortLeavesAPoolMixedUntilItIsAskedAgain(t *testing.T) {
	simulate(t, withUserPool(3, nil), func(w timedWorld) {
		w.Expect(code(w.AbortByHand(w.t.Context(), "shop", "user"))).To(Equal("OperationNotAllowed"))
		w.Expect(w.upgrade("", "1.33.8")).To(Succeed())
		cure, result := w.inject(aks.MidStall, "user"), make(chan error)
		go func() { result <- w.upgrade("user", "1.33.8") }()
		w.wait(time.Hour)

		w.Expect(w.AbortByHand(w.t.Context(), "shop", "user")).To(Succeed())
		w.Expect(<-result).To(HaveOccurred())
		cure()
		w.wait(time.Hour)
		w.Expect(w.pool("user")).To(And(HaveField("State", "Canceled"), HaveField("Nodes", ContainElements(HaveField("KubeletVersion", "v1.32.11"), HaveField("KubeletVersion", "v1.33.8")))))

		w.Expect(w.putPool("user", nil)).To(Succeed())
		w.Expect(w.pool("user").Nodes).To(HaveEach(HaveField("KubeletVersion", "v1.33.8")))
	})
}

func TestAnOverrideSetsAsideRemovedAPIsAndBudgetsWhileItLasts(t *testing.T) {
	simulate(t, aks.ExistingCluster{}, func(w timedWorld) {
		w.inject(aks.DeprecatedAPI, "")
		w.inject(aks.UnsatisfiableBudget, "")
		w.Expect(w.upgrade("", "1.33.8")).NotTo(Succeed())

		w.Expect(w.putCluster(props{"upgradeSettings": props{"overrideSettings": props{"forceUpgrade": true, "until": time.Now().Add(time.Hour)}}})).To(Succeed())
		w.Expect(w.upgrade("", "1.33.8")).To(Succeed())
		w.Expect(w.upgrade("system", "1.33.8")).To(Succeed())
		w.wait(time.Hour)
		w.Expect(w.upgrade("user", "1.33.8")).To(MatchError(ContainSubstring("UnsatisfiablePDB")))
	})
}
