package soak

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// These are lengths of simulated time, and the same on every machine.

func TestTheWeatherHardlyStretchesASoak(t *testing.T) {
	result := Simulate(Week{Members: 50, Seed: 2})
	NewWithT(t).Expect(result).To(And(HaveField("Opened", true), HaveField("Length", And(BeNumerically(">=", Length), BeNumerically("<=", Length*105/100)))))
}

func TestAVersionThatBreaksATwentiethOfTheNodesHaltsASoak(t *testing.T) {
	result := Simulate(Week{Members: 10, Seed: 2, BreaksOneNodeIn: 20})
	NewWithT(t).Expect(result).To(And(
		HaveField("Halt", ContainSubstring("longer than AKS takes to repair one: user19")),
		HaveField("Length", BeNumerically("~", fleet.RepairTime+5*time.Minute, 2*time.Minute)),
	))
}
