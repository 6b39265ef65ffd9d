package show

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/capz-sluice/sluice/internal/cli/text"
	"github.com/capz-sluice/sluice/internal/cli/view"
)

// record is one row of the CSV.
type record struct {
	time                                                 time.Time
	kind, user, subject, stage, group, from, to, attempt string
	outcome                                              string
	ended                                                time.Time
	detail                                               string
}

func writeCSV(w io.Writer, r *view.Report) error {
	var records []record
	for _, a := range r.Actions {
		records = append(records, record{time: a.Time, kind: "Action", user: a.User, subject: a.Subject, outcome: a.Action, detail: a.Comment})
	}
	for _, rule := range r.Rules {
		records = append(records, record{time: rule.Time, kind: "Rule", subject: rule.Subject, detail: rule.Value})
	}
	for _, e := range r.History {
		records = append(records, record{time: e.Time.Time, kind: "Event", stage: string(e.StageName), to: string(e.Wave), outcome: string(e.Event), detail: string(e.Message)})
	}
	for _, s := range r.Steps {
		records = append(records, record{
			time: cmp.Or(s.StartTime, s.IssueTime), kind: "Step", user: s.BumpedBy, subject: "cluster " + s.String(), stage: string(s.Stage), group: string(s.Group),
			from: s.From, to: s.To, attempt: attempt(&s), outcome: string(s.Phase), ended: s.CompletionTime, detail: outcomeOf(&s),
		})
		for _, check := range s.Checks {
			records = append(records, record{
				time: cmp.Or(s.StartTime, s.IssueTime), kind: "Check", subject: "cluster " + s.String(), to: s.To, outcome: fmt.Sprintf("%s at %s", check.Name, check.At), detail: check.Value,
			})
		}
	}
	slices.SortStableFunc(records, func(a, b record) int { return a.time.Compare(b.time) })
	for _, row := range exceptionRows(r.Exceptions) {
		exception := record{kind: "Exception", outcome: row[1], detail: row[2]}
		if row[0] != "" {
			exception.subject = "cluster " + row[0]
		}
		records = append(records, exception)
	}

	rows := [][]string{{"run", "time", "record", "what", "user", "subject", "stage", "group", "from", "to", "attempt", "ended", "detail"}}
	for _, c := range records {
		row := []string{r.Name, timestamp(c.time), c.kind, c.outcome, c.user, c.subject, c.stage, c.group, c.from, c.to, c.attempt, timestamp(c.ended), c.detail}
		for i := range row {
			row[i] = asCSVText(row[i])
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// formulaStart also looks after a semicolon, where spreadsheets in many locales begin a new cell.
var formulaStart = regexp.MustCompile(`(^|;)([\s"]*[=+\-@＝＋－＠])`)

func asCSVText(cell string) string {
	return formulaStart.ReplaceAllString(strings.TrimLeftFunc(text.Clean(cell), unicode.IsSpace), "$1'$2")
}
