package compare

import (
	"fmt"
	"io"
	"strings"

	"match2/internal/render"
)

// WriteText prints the report for a terminal. The verdicts come last, where the eye is when it ends.
func (r *Report) WriteText(w io.Writer) error {
	text := &strings.Builder{}
	render.Paragraph(text, "", r.summary())
	tables := append([]render.Table{r.rankingTable()}, r.decisionTables()...)
	byOverlap, byAnswer := r.breakdownTables()
	if r.Metric == ndcg { // The page has the rest.
		byOverlap, byAnswer = byOverlap[:min(len(byOverlap), 1)], byAnswer[:min(len(byAnswer), 1)]
	}
	tables = append(append(append(tables, byOverlap...), byAnswer...), r.latencyTable())
	for _, table := range tables {
		table.WriteText(text)
	}
	r.writeDisagreements(text)
	r.Problems.WriteText(text)
	if len(r.Comparisons) > 0 {
		fmt.Fprintln(text, "\nVerdict")
		for _, verdict := range r.verdicts() {
			verdict.WriteText(text)
		}
		render.Paragraph(text, "  ", r.method())
	}
	r.repliesView().writeText(text)
	_, err := io.WriteString(w, text.String())
	return err
}

func (r *Report) writeDisagreements(w io.Writer) {
	if r.Metric != "" || len(r.Arms) < 2 {
		return
	}
	if len(r.Disagreements) == 0 {
		fmt.Fprintln(w, "\nThe arms agree on every query.")
		return
	}
	fmt.Fprintln(w, "\nWhere the arms disagree most, with each one's first choice")
	width := 0
	for _, arm := range r.Arms {
		width = max(width, len(arm.Name))
	}
	for _, example := range r.Disagreements {
		query := example.scored
		fmt.Fprintf(w, "  %s\n", render.Line(query.ID+": "+render.Shorten(query.Text, 80)))
		for _, arm := range r.Arms {
			first := query.order(arm.Name)[0]
			fmt.Fprintf(w, "      %-*s  %9s  %s\n", width, arm.Name, r.scoreText(query, arm.Name, first),
				render.Line(render.Shorten(query.Candidates[first].Question, 70)))
		}
	}
}
