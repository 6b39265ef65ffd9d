package fleetmanager

import (
	"errors"
	"regexp"
	"strings"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/window"
)

const maxGates = 10

var utcOffset = regexp.MustCompile(`^[-+][0-9]{2}:[0-9]{2}$`)

func (c stageConverter) convertGates(list node, defaultName string) ([]api.Gate, error) {
	nodes, err := list.list()
	if len(nodes) > maxGates {
		return nil, list.errorf("has %d gates, and the limit is %d at one place", len(nodes), maxGates)
	}
	var gates []api.Gate
	for _, n := range nodes {
		gate := api.Gate{Name: api.Name(c.gates.Unique(n.get("displayName").loose(), defaultName))}
		gateType, err := n.get("type").text()
		switch {
		case err != nil:
		case strings.EqualFold(gateType, "ScheduledStart"):
			gate.Schedule, err = convertSchedule(n.get("scheduledStartConfiguration"))
		default:
			gate.Approval = &api.ApprovalGate{}
			if !strings.EqualFold(gateType, "Approval") {
				c.notes.Addf("%s: %s has the type %q, which Sluice lacks. It becomes the approval %q, so that the run still stops there.", n.place, n.path, gateType, gate.Name)
			}
		}
		if err != nil {
			return nil, err
		}
		gates = append(gates, gate)
	}
	return gates, err
}

func convertSchedule(n node) (*api.Schedule, error) {
	day, dayErr := n.get("startDay").text()
	start, startErr := n.get("startTime").text()
	offset, offsetErr := n.get("utcOffset").text()
	if err := errors.Join(dayErr, startErr, offsetErr); err != nil {
		return nil, err
	}
	weekday, ok := oneOf[api.Weekday](day, "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
	if !ok {
		return nil, n.get("startDay").errorf("is %q, which is not a day such as Monday", day)
	}
	clock, err := time.Parse("15:04", start)
	if err != nil {
		return nil, n.get("startTime").errorf("is %q, which is not a time such as 09:30", start)
	}
	if offset == "Z" {
		offset = ""
	}
	schedule := &api.Schedule{Days: []api.Weekday{weekday}, Start: clock.Format("15:04"), TimeZone: offset}
	isMalformed := offset != "" && !utcOffset.MatchString(offset)
	if _, err := window.NextStart(*schedule, time.Unix(0, 0)); err != nil || isMalformed {
		return nil, n.get("utcOffset").errorf("is %q, which is not an offset such as +05:30", offset)
	}
	return schedule, nil
}
