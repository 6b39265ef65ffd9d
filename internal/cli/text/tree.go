package text

import "strings"

// Node is one row of a tree.
type Node struct {
	Mark  Cell
	Label string
	// Bar, if it has a total, is drawn before Figure.
	Bar     Bar
	Figure  string
	Elapsed string
	Note    Cell

	Children []Node
}

// Bar shows how much of a total is done, under way and failed.
type Bar struct {
	Done, Busy, Failed, Total int
}

// Tree draws the nodes with their columns lined up. Bars shrink and then go as the screen narrows.
func (s Screen) Tree(roots []Node) string {
	var lines []line
	var walk func(node *Node, branch, trunk string)
	walk = func(node *Node, branch, trunk string) {
		stem := "  "
		if len(node.Children) > 0 {
			stem = "│ "
		}
		label := s.Paint(Faint, branch) + s.Paint(node.Mark.Tone, node.Mark.Text) + " " + Clean(node.Label)
		figure := strings.TrimSpace(s.bar(node.Bar) + " " + node.Figure)
		lines = append(lines, line{cells: []string{label, figure, s.Paint(Faint, node.Elapsed)}, note: node.Note, under: s.Paint(Faint, trunk+stem)})
		for i := range node.Children {
			if i < len(node.Children)-1 {
				walk(&node.Children[i], trunk+"├─ ", trunk+"│  ")
			} else {
				walk(&node.Children[i], trunk+"└─ ", trunk+"   ")
			}
		}
	}
	for i := range roots {
		walk(&roots[i], "", "")
	}
	if len(lines) == 0 {
		return ""
	}
	return s.layOut(lines)
}

func (s Screen) bar(b Bar) string {
	const narrow, wide = 60, 140
	width := 12
	switch {
	case b.Total == 0, s.Width > 0 && s.Width < narrow:
		return ""
	case s.Width >= wide:
		width = 20
	}
	// Anything under way or failed gets a cell, and the bar is full only when all is done.
	failed := min(width, (b.Failed*width+b.Total-1)/b.Total)
	busy := min(width-failed, (b.Busy*width+b.Total-1)/b.Total)
	done := min(width-failed-busy, max(b.Done, 0)*width/b.Total) // Done is negative for a soak if this machine's clock is behind the manager's
	return s.Paint(Good, strings.Repeat("█", done)) + s.Paint(Bad, strings.Repeat("╳", failed)) +
		s.Paint(Busy, strings.Repeat("▒", busy)) + s.Paint(Faint, strings.Repeat("·", width-done-failed-busy))
}
