package driver

import (
	"slices"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// keepLastingErrors calls KeepLastingError for each part that both descriptions have.
func keepLastingErrors(old, current *fleet.Cluster) {
	if old.UID != current.UID {
		return
	}
	KeepLastingError(&old.ControlPlane, &current.ControlPlane)
	for i := range current.Pools {
		if j := slices.IndexFunc(old.Pools, func(p fleet.Pool) bool { return p.Name == current.Pools[i].Name }); j >= 0 {
			KeepLastingError(&old.Pools[j].Part, &current.Pools[i].Part)
		}
	}
}

// KeepLastingError carries a lasting error over until its part is in sync again, or is asked for another version.
// ASO retries a failed upgrade at once, so its condition shows the error for a second only.
func KeepLastingError(old, current *fleet.Part) {
	stillTrying := !current.Synced && current.Held == "" && old.Requested == current.Requested
	if stillTrying && hasLastingError(old) && !hasLastingError(current) {
		current.Error = old.Error
	}
}

func hasLastingError(part *fleet.Part) bool { return part.Error != nil && part.Error.Lasting }
