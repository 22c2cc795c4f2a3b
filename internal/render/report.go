// Package render shows results to people: reports as text or as a page, and tallies of unusable input.
// Users' text stays text in all of them. A page is one file, runs no script and asks for nothing from outside.
package render

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
)

// Report is what a command found.
type Report struct {
	Title, Summary string
	Sections       []Section
	LeftOut        Tally
}

// Section is one topic of a report. One that has nothing to show is left out.
type Section struct {
	Title, Warning string
	Findings       []Finding
	Quotes         []Quote
	Note           string // Each line is a paragraph.
	Tables         []Table

	// Only a page shows these. A folded section is hidden under its title until it is clicked.
	Intervals IntervalChart
	Plots     []Plot
	HeatMaps  []HeatMap
	Folded    []Section

	// Conclusion puts the section where the reader looks first: at the top of a page, and at the end in a terminal.
	Conclusion bool
}

// Finding is a statement with the figures behind it. The Class "better" or "worse" colours it on a page.
type Finding struct{ Class, Sentence, Evidence string }

// Quote is a user's text under a label.
type Quote struct{ Label, Text string }

func (s Section) hasText() bool { return len(s.Findings)+len(s.Quotes)+len(s.Tables) > 0 }

// sections returns either the conclusions or the other sections.
func (r Report) sections(conclusions bool) []Section {
	return slices.DeleteFunc(slices.Clone(r.Sections), func(s Section) bool {
		return s.Conclusion != conclusions || !s.hasText() && len(s.HeatMaps)+len(s.Folded) == 0
	})
}

//go:embed page.html page.css
var pageFiles embed.FS

// WriteHTML writes the report as one page.
func (r Report) WriteHTML(w io.Writer) error {
	page, err := template.ParseFS(pageFiles, "page.html", "page.css")
	if err != nil {
		return err
	}
	r.Sections = slices.Concat(r.sections(true), r.sections(false))
	return page.Execute(w, r)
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
	_, err := io.WriteString(w, strings.TrimLeft(text.String(), "\n"))
	return err
}

func (s Section) writeText(w io.Writer) {
	if !s.hasText() {
		return
	}
	fmt.Fprintf(w, "\n%s\n", Line(s.Title))
	paragraph(w, "  ", s.Warning)
	for _, finding := range s.Findings {
		fmt.Fprintf(w, "  %s\n", Line(finding.Sentence))
		paragraph(w, "      ", finding.Evidence)
	}
	for _, quote := range s.Quotes {
		fmt.Fprintf(w, "  %s\n", quote.Label)
		paragraph(w, "      ", quote.Text)
	}
	if s.Note != "" {
		fmt.Fprintln(w)
	}
	for line := range strings.Lines(s.Note) {
		paragraph(w, "  ", line)
	}
	for _, table := range s.Tables {
		table.WriteText(w)
	}
}
