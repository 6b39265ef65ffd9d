package membership

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// Set is some clusters, small enough for a status to hold 10,000. It goes by UID, so a cluster that is made again is another.
// It keeps a 32-bit hash of each: the chance that it takes a stranger for one of 10,000 is one in 400,000.
type Set []uint32

const hashSize = 4

func hashOf(member *fleet.Member) uint32 { return crc32.ChecksumIEEE([]byte(member.UID)) }

// SetOf returns the set of some members.
func SetOf(members []*fleet.Member) Set {
	set := make(Set, len(members))
	for i, member := range members {
		set[i] = hashOf(member)
	}
	slices.Sort(set)
	return set
}

// Decode reads a stored set. One that cannot be read is empty, which repeats gates and skips none.
func Decode(stored api.MemberSet) Set {
	raw, err := base64.StdEncoding.DecodeString(string(stored))
	set := make(Set, len(raw)/hashSize)
	if _, decodeErr := binary.Decode(raw, binary.BigEndian, []uint32(set)); err != nil || decodeErr != nil {
		return nil
	}
	return set
}

// Encode returns the set as a status stores it.
func (s Set) Encode() api.MemberSet {
	raw, _ := binary.Append(nil, binary.BigEndian, []uint32(s[:min(len(s), api.MaxClusters)])) // fixed-size numbers always encode
	return api.MemberSet(base64.StdEncoding.EncodeToString(raw))
}

// Has reports whether the member is in the set.
func (s Set) Has(member *fleet.Member) bool {
	if len(s) == 0 {
		return false
	}
	_, found := slices.BinarySearch(s, hashOf(member))
	return found
}

// HasAll reports whether every one of the members is in the set.
func (s Set) HasAll(members []*fleet.Member) bool {
	return !slices.ContainsFunc(members, func(member *fleet.Member) bool { return !s.Has(member) })
}

// With returns the set with more members.
func (s Set) With(members []*fleet.Member) Set {
	union := append(SetOf(members), s...)
	slices.Sort(union)
	return union
}
