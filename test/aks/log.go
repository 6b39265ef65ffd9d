package aks

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"slices"
	"strings"
	"time"
)

// Operation is what Azure was asked to do.
type Operation string

// The operations that are logged.
const (
	Create    Operation = "create"
	Upgrade   Operation = "upgrade"
	NodeImage Operation = "node-image"
	Delete    Operation = "delete"
	Rollback  Operation = "rollback"
	// Abort is only ever started or refused. The operation that it stops then fails with the code Canceled.
	Abort Operation = "abort"
)

// Outcome is what became of an Operation.
type Outcome string

// An operation is refused, or else it is started and then succeeds or fails.
const (
	Started   Outcome = "started"
	Succeeded Outcome = "succeeded"
	Failed    Outcome = "failed"
	Refused   Outcome = "refused"
)

// Event is one line of operations.jsonl.
type Event struct {
	Time    time.Time `json:"time"`
	Cluster string    `json:"cluster"`
	// Pool is empty for the control plane.
	Pool      string    `json:"pool"`
	Operation Operation `json:"operation"`
	// From and To are Kubernetes versions without the "v"; for NodeImage they are images.
	From    string  `json:"from"`
	To      string  `json:"to"`
	Outcome Outcome `json:"event"`
	// Code is Azure's error code.
	Code string `json:"code,omitempty"`
	// Manual marks what was done by hand, through Client.
	Manual bool `json:"manual,omitempty"`
}

// String returns a line for people.
func (e Event) String() string {
	subject, versions := e.Cluster, e.From+e.To
	if e.Pool != "" {
		subject += "/" + e.Pool
	}
	if e.From != "" && e.To != "" {
		versions = e.From + " -> " + e.To
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s %s %s %s %s", e.Time.Format("15:04:05.000"), subject, e.Operation, versions, e.Outcome, e.Code))
}

// Log is a series of events, oldest first.
type Log []Event

// ReadLog reads operations.jsonl.
func ReadLog(from io.Reader) (Log, error) {
	var events Log
	for decoder := json.NewDecoder(from); decoder.More(); {
		var event Event
		if err := decoder.Decode(&event); err != nil {
			return nil, fmt.Errorf("reading event %d: %w", len(events)+1, err)
		}
		events = append(events, event)
	}
	return events, nil
}

// Where keeps the events that match.
func (l Log) Where(match func(Event) bool) Log {
	return slices.DeleteFunc(slices.Clone(l), func(e Event) bool { return !match(e) })
}

// Of keeps the events of some clusters.
func (l Log) Of(clusters ...string) Log {
	return l.Where(func(e Event) bool { return slices.Contains(clusters, e.Cluster) })
}

// Pool keeps the events of one pool, or with "" those of control planes.
func (l Log) Pool(name string) Log {
	return l.Where(func(e Event) bool { return e.Pool == name })
}

// Only keeps the events of one operation, with any of the outcomes if some are given.
func (l Log) Only(operation Operation, outcomes ...Outcome) Log {
	return l.Where(func(e Event) bool {
		hasOutcome := len(outcomes) == 0 || slices.Contains(outcomes, e.Outcome)
		return e.Operation == operation && hasOutcome
	})
}

// Targets returns each event's To.
func (l Log) Targets() []string {
	targets := make([]string, len(l))
	for i, e := range l {
		targets[i] = e.To
	}
	return targets
}

// String returns a line for each event.
func (l Log) String() string {
	var text strings.Builder
	for _, e := range l {
		fmt.Fprintln(&text, e)
	}
	return text.String()
}

// record logs an event. One with no operation, such as scaling, is left out.
func (s *Simulator) record(event Event, outcome Outcome, cause *armError) {
	if event.Operation == "" {
		return
	}
	event.Time, event.Outcome = time.Now().UTC(), outcome
	if cause != nil {
		event.Code = cause.Code
	}
	s.events = append(s.events, event)
	if s.options.Log == nil {
		return
	}
	if err := json.NewEncoder(s.options.Log).Encode(event); err != nil {
		log.Printf("The log of operations lacks %q: %v", event, err)
	}
}

func (s *Simulator) refuse(event Event, cause *armError) reply {
	s.record(event, Refused, cause)
	return refusal(cause)
}
