package version_test

import (
	"cmp"
	"testing"

	"github.com/capz-sluice/sluice/internal/model/version"
)

func TestImagesOfOneFamilyCompareAsNumbers(t *testing.T) {
	for family, ascending := range map[version.ImageFamily][]string{
		"AKSUbuntu-2204gen2containerd": {
			"202410.9.0", "202410.27.0", "202410.27.0-2024.11.30", "202410.27.0-2024.12.01", "202410.27.1", "202411.03.0", "202501.02.0",
		},
		"AKSUbuntu-1804gen2containerd":    {"2022.09.27", "2022.10.24", "202210.25.0", "2023.01.10", "202303.06.0"},
		"AKSAzureLinux-V3gen2":            {"202602.13.5", "202602.13.10"},
		"AKSWindows-2022-containerd-gen2": {"20348.999.240101", "20348.2402.240410"},
		"AKSWindows-2025-gen2":            {"26100.7462.251210", "26100.32230.260114"},
	} {
		for i := range ascending {
			a := version.Image(string(family) + "-" + ascending[i])
			if a.Family() != family {
				t.Errorf("%s is of family %q", a, a.Family())
			}
			for j := range ascending {
				b := version.Image(string(family) + "-" + ascending[j])
				if order, ok := a.Compare(b); !ok || order != cmp.Compare(i, j) || a.AtLeast(b) != (i >= j) {
					t.Errorf("%s against %s: got %d and %t", a, b, order, ok)
				}
			}
		}
	}
}

func TestImagesThatCannotBeCompared(t *testing.T) {
	const ubuntu = "AKSUbuntu-2204gen2containerd-202410.27.0"
	for _, other := range []version.Image{"AKSUbuntu-2404gen2containerd-202401.01.0", "AKSUbuntu-2204gen2containerd", "custom", "202410.27.0", ""} {
		if _, ok := other.Compare(ubuntu); ok || other.AtLeast(ubuntu) || version.Image(ubuntu).AtLeast(other) {
			t.Errorf("%q was compared with %s", other, ubuntu)
		}
	}
	if !version.Image("custom").AtLeast("custom") || version.Image("").AtLeast("") {
		t.Error("an image in no known format must be at least itself, unless it is unknown")
	}
}
