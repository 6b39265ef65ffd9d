// Package show has the commands that say what is happening: get, status, why, versions and report.
package show

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/text"
	"github.com/capz-sluice/sluice/internal/cli/view"
)

// mark differs in shape as well as colour, so that it reads without colour.
func mark(progress view.Progress) text.Cell {
	switch progress {
	case view.Done:
		return text.Cell{Text: "✓", Tone: text.Good}
	case view.Updating:
		return text.Cell{Text: "●", Tone: text.Busy}
	case view.Waiting:
		return text.Cell{Text: "◐", Tone: text.Warning}
	case view.Failed:
		return text.Cell{Text: "✗", Tone: text.Bad}
	case view.Excused:
		return text.Cell{Text: "–", Tone: text.Faint}
	default:
		return text.Cell{Text: "○", Tone: text.Faint}
	}
}

func elapsed(span view.Span, now time.Time) string {
	if length, begun := span.Elapsed(now); begun {
		return text.Length(length)
	}
	return ""
}

func fraction(counts api.Counts) string {
	return fmt.Sprintf("%d/%d", counts.Done, counts.Clusters-counts.Excused)
}

func stepText(from, to api.Version) string {
	if to == "" || from == "" {
		return string(from + to)
	}
	return string(from + " → " + to)
}

// classCell is a cluster's class, and the one that Git asks for.
func classCell(class api.MemberClass) string {
	return cmp.Or(view.ClassStep{From: class.Current, To: class.Requested}.Way(), "-")
}

func unreadNotice(screen text.Screen, unread []string) string {
	if len(unread) == 0 {
		return ""
	}
	return "\n" + screen.Paragraph(screen.Paint(text.Warning, "Incomplete: "), strings.Join(unread, "; "))
}
