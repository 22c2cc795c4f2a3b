package render

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

//go:embed report.html
var reportTemplate string

// Report is what a command found. WriteText and WriteHTML show it.
type Report struct {
	Title, Summary string
	Arms           []string // Each has the colour of its position.
	Sections       []Section
	LeftOut        Tally
}

// Section is one topic of a report. One that has nothing to show is left out.
type Section struct {
	Title, Warning, Note string
	Verdicts             []Verdict
	Tables               []Table
	Examples             []Example

	// Only a page shows these.
	Charts  []Chart
	Details []Table

	// Conclusion puts the section where the reader looks first: at the top of a page, and at the end in a terminal.
	Conclusion bool
	PageOnly   bool
}

// Verdict is a finding with the figures behind it. The Class "better" or "worse" colours it on a page.
type Verdict struct{ Class, Sentence, Evidence string }

// Example is a query with each arm's results.
type Example struct {
	ID, Text     string
	Rankings     []Ranking
	Explanations []Explanation
}

// Ranking is one arm's best results, of which there is at least one. A terminal shows only the first.
type Ranking struct {
	Arm, Figure string
	Results     []Result
}

// Result is a place in a Ranking.
type Result struct {
	Rank        int
	Text, Score string
	Duplicate   bool
}

// Explanation is folded away under its title. Its Body must come from html/template.
type Explanation struct {
	Title string
	Body  template.HTML
}

func hasRows(table Table) bool { return len(table.Rows) > 0 }

func (s Section) isEmpty() bool {
	return len(s.Verdicts)+len(s.Examples) == 0 && !slices.ContainsFunc(slices.Concat(s.Tables, s.Details), hasRows)
}

// Legend names the arms in the section's line charts. Other charts label their rows.
func (s Section) Legend() (arms []string) {
	for _, chart := range s.Charts {
		for _, mark := range slices.Backward(chart.Marks) {
			if chart.YLabel != "" && !slices.Contains(arms, mark.Name) {
				arms = append(arms, mark.Name)
			}
		}
	}
	return arms
}

func (r Report) sections(conclusions bool) []Section {
	return slices.DeleteFunc(slices.Clone(r.Sections), func(s Section) bool {
		return s.Conclusion != conclusions || s.isEmpty()
	})
}

// WriteHTML writes the report as one page.
func (r Report) WriteHTML(w io.Writer) error {
	r.Sections = slices.Concat(r.sections(true), r.sections(false))
	return NewPage(template.FuncMap{
		"isArm":   func(name string) bool { return slices.Contains(r.Arms, name) },
		"colour":  func(name string) int { return slices.Index(r.Arms, name) % seriesColours },
		"shorten": func(text string) string { return Shorten(text, 240) },
	}, reportTemplate).Execute(w, r)
}

// WriteText prints the report for a terminal.
func (r Report) WriteText(w io.Writer) error {
	text := &strings.Builder{}
	paragraph(text, "", r.Summary)
	for _, section := range r.sections(false) {
		section.writeText(text)
	}
	r.LeftOut.WriteText(text)
	for _, section := range r.sections(true) {
		section.writeText(text)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (s Section) writeText(w io.Writer) {
	if s.PageOnly {
		return
	}
	if s.Title != "" {
		fmt.Fprintf(w, "\n%s\n", Line(s.Title))
	}
	paragraph(w, "  ", s.Warning)
	paragraph(w, "  ", s.Note)
	if s.Note != "" && len(s.Verdicts) > 0 {
		fmt.Fprintln(w)
	}
	for _, verdict := range s.Verdicts {
		fmt.Fprintf(w, "  %s\n", Line(verdict.Sentence))
		paragraph(w, "      ", verdict.Evidence)
	}
	for _, table := range s.Tables {
		table.WriteText(w)
	}
	for _, example := range s.Examples {
		example.writeText(w)
	}
}

func (e Example) writeText(w io.Writer) {
	fmt.Fprintf(w, "  %s\n", Line(e.ID+": "+Shorten(e.Text, 80)))
	width := 0
	for _, ranking := range e.Rankings {
		width = max(width, utf8.RuneCountInString(ranking.Arm))
	}
	for _, ranking := range e.Rankings {
		first := ranking.Results[0]
		fmt.Fprintf(w, "      %-*s  %9s  %s\n", width, Line(ranking.Arm), first.Score, Line(Shorten(first.Text, 70)))
	}
}
