package online

import (
	"fmt"
	"io"
	"strings"

	"match2/internal/render"
)

// WriteText prints the report for a terminal.
func (r *Report) WriteText(w io.Writer) error {
	text := &strings.Builder{}
	render.Paragraph(text, "", r.summary())
	for _, group := range r.Groups {
		group.writeText(text)
	}
	r.shadowTable().WriteText(text)
	r.Problems.WriteText(text)
	_, err := io.WriteString(w, text.String())
	return err
}

func (g Group) writeText(w io.Writer) {
	traffic := g.trafficTable()
	traffic.Title = g.title() + ", " + g.period()
	traffic.WriteText(w)
	g.outcomesTable().WriteText(w)
	if len(g.Comparisons) > 0 {
		fmt.Fprintln(w, "\nVerdict")
	}
	for _, verdict := range g.verdicts() {
		verdict.WriteText(w)
	}
}
