package show

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/cli/text"
	"github.com/capz-sluice/sluice/internal/cli/view"
)

const (
	formatMarkdown command.Format = "markdown"
	formatCSV      command.Format = "csv"
)

// NewReport returns kubectl sluice report.
func NewReport(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report RUN",
		Short: "Print a run's audit trail",
		Long: `Print who did what, when and why: created, bumped, approved, skipped, deferred, intervened, changed a rule and so on.
Then the gates, windows and checks that were in force; each cluster's steps, with what its checks measured;
the exceptions; and the run's events. The default format is Markdown, and times are in UTC.

CSV has one row for each of these. A cell that a spreadsheet would read as a formula begins with an apostrophe.`,
		Example: `  kubectl sluice report shop-1-35 > CHG-1042.md
  kubectl sluice report shop-1-35 -o csv`,
		Args:              command.Args("RUN"),
		ValidArgsFunction: command.ByPosition(env.Complete(command.RunNames)),
	}
	output := command.AddOutput(cmd, formatMarkdown, formatCSV)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		run, err := env.Run(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		source, err := env.Source()
		if err != nil {
			return err
		}
		state, err := source.ForReport(cmd.Context())
		if err != nil {
			return err
		}
		report, err := state.Report(run)
		if err != nil {
			return err
		}
		if output.Format == formatCSV {
			return writeCSV(env.Out, report)
		}
		return output.Print(env.Out, report, func() string { return markdown(report) })
	}
	return cmd
}

func timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

func attempt(step *view.Step) string {
	if step.BreakGlass {
		return "break-glass"
	}
	if step.Run != "" {
		return "run " + step.Run
	}
	return strconv.Itoa(int(step.Attempt))
}

func detail(step *view.Step) string {
	if step.BumpedBy == "" {
		return outcomeOf(step)
	}
	return strings.TrimSuffix("Bumped by "+step.BumpedBy+". "+outcomeOf(step), ". ")
}

// outcomeOf names a class's revision too, since an edit has a cluster take a second step to the same class.
func outcomeOf(step *view.Step) string {
	if step.ClusterClass.Revision == "" {
		return string(step.Message)
	}
	return strings.TrimSuffix(fmt.Sprintf("Revision %s. %s", step.ClusterClass.Revision, step.Message), ". ")
}

// exceptionRows has a cluster, a reason and a message in each.
func exceptionRows(summaries []api.ClusterSummary) [][]string {
	var rows [][]string
	for _, summary := range summaries {
		for _, note := range summary.Clusters {
			rows = append(rows, []string{note.String(), string(summary.Reason), string(note.Message)})
		}
		if rest := int(summary.Count) - len(summary.Clusters); rest > 0 {
			rows = append(rows, []string{"", string(summary.Reason), text.Count(rest, "more cluster")})
		}
	}
	return rows
}

func markdown(r *view.Report) string {
	var b strings.Builder
	fmt.Fprintf(&b, "# Run %s\n\n", r.Name)
	for _, fact := range [][2]string{
		{"Strategy", r.Strategy}, {"Goal", r.Goal()}, {"Waves", text.Join(r.Waves, ", ")}, {"Class revision", text.Join(r.Revisions, ", ")},
		{"Phase", string(r.Phase)}, {"Status", string(r.Message)},
		{"Attempt", strconv.Itoa(int(r.Attempt))}, {"Started", timestamp(r.StartTime)}, {"Completed", timestamp(r.CompletionTime)},
	} {
		if fact[1] != "" {
			fmt.Fprintf(&b, "- %s: %s\n", fact[0], asMarkdownText(fact[1]))
		}
	}
	var actions, rules, steps, checks, events [][]string
	for _, a := range r.Actions {
		actions = append(actions, []string{timestamp(a.Time), a.User, a.Action, a.Subject, a.Comment})
	}
	for _, rule := range r.Rules {
		rules = append(rules, []string{timestamp(rule.Time), rule.Subject, rule.Value})
	}
	for _, s := range r.Steps {
		place := strings.TrimSuffix(string(s.Stage+"/"+s.Group), "/")
		steps = append(steps, []string{s.String(), place, s.From, s.To, attempt(&s), timestamp(s.StartTime), timestamp(s.CompletionTime), string(s.Phase), detail(&s)})
		for _, check := range s.Checks {
			checks = append(checks, []string{s.String(), s.To, string(check.Name), string(check.At), check.Value})
		}
	}
	for _, e := range r.History {
		events = append(events, []string{timestamp(e.Time.Time), string(e.Event), string(e.Wave), string(e.StageName), string(e.Message)})
	}
	markdownTable(&b, "What people did", []string{"Time", "Who", "Action", "Subject", "Comment"}, actions)
	if r.Dropped > 0 {
		fmt.Fprintf(&b, "\nThe run had no room for its oldest %d records. A notification of the event Action keeps them all.\n", r.Dropped)
	}
	if len(rules) > 0 {
		markdownTable(&b, "Rules in force", []string{"Since", "Rule", "Value"}, rules)
	}
	markdownTable(&b, "Steps", []string{"Cluster", "Stage", "From", "To", "Attempt", "Started", "Ended", "Result", "Detail"}, steps)
	if len(checks) > 0 {
		markdownTable(&b, "Checks passed", []string{"Cluster", "To", "Check", "At", "Value"}, checks)
	}
	markdownTable(&b, "Exceptions", []string{"Cluster", "Reason", "Detail"}, exceptionRows(r.Exceptions))
	markdownTable(&b, "Events", []string{"Time", "Event", "Wave", "Stage", "Detail"}, events)
	if len(r.History) > 0 && r.History[0].Sequence > 1 {
		fmt.Fprintf(&b, "\nA run keeps its latest %d events. Earlier ones left out: %d.\n", api.MaxHistory, r.History[0].Sequence-1)
	}
	return b.String()
}

func markdownTable(b *strings.Builder, title string, header []string, rows [][]string) {
	fmt.Fprintf(b, "\n## %s\n\n", title)
	if len(rows) == 0 {
		b.WriteString("None.\n")
		return
	}
	fmt.Fprintf(b, "| %s |\n|%s\n", strings.Join(header, " | "), strings.Repeat("---|", len(header)))
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprintf(b, "| %s ", asMarkdownText(cell))
		}
		b.WriteString("|\n")
	}
}

var markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&$]")

func asMarkdownText(cell string) string {
	return markdownSyntax.ReplaceAllString(text.Clean(cell), `\$0`)
}
