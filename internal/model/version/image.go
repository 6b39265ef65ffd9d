package version

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Image is an AKS node image version, such as AKSUbuntu-2204gen2containerd-202410.27.0.
type Image string

// ImageFamily is an image's name without its build, such as AKSUbuntu-2204gen2containerd.
type ImageFamily string

// imagePattern splits the family from a three-part build and an optional security patch date.
var imagePattern = regexp.MustCompile(`^(.+?)-(\d{1,9}\.\d{1,9}\.\d{1,9})(?:-(\d{1,9}\.\d{1,9}\.\d{1,9}))?$`)

// Family returns the family, or "" if the image's name is in no known format.
func (i Image) Family() ImageFamily {
	family, _ := i.split()
	return family
}

// Compare orders two images by their builds. They are comparable only within one family.
func (i Image) Compare(other Image) (order int, ok bool) {
	family, build := i.split()
	otherFamily, otherBuild := other.split()
	if family == "" || family != otherFamily {
		return 0, false
	}
	return slices.Compare(build, otherBuild), true
}

// AtLeast reports whether i is other, or a later image of its family.
func (i Image) AtLeast(other Image) bool {
	order, ok := i.Compare(other)
	newEnough, same := ok && order >= 0, i != "" && i == other
	return newEnough || same
}

func (i Image) split() (ImageFamily, []int) {
	match := imagePattern.FindStringSubmatch(string(i))
	if match == nil {
		return "", nil
	}
	var build []int
	for _, part := range strings.FieldsFunc(match[2]+"."+match[3], func(r rune) bool { return r == '.' }) {
		n, _ := strconv.Atoi(part) // the pattern admits nine digits at most
		build = append(build, n)
	}
	const firstYear, lastYear = 2000, 9999
	if year := build[0]; year >= firstYear && year <= lastYear {
		// The old YYYY.MM.DD becomes today's YYYYMM.DD.0.
		build[0], build[1], build[2] = year*100+build[1], build[2], 0
	}
	return ImageFamily(match[1]), build
}
