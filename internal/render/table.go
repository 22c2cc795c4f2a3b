package render

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// None fills a cell that has no figure.
const None = "-"

const textWidth = 100

// Table has a name and cells in each row. Head names them all.
type Table struct {
	Title, Note string // Each line of the note is a paragraph.
	Head        []string
	Rows        [][]string
}

// Add appends a row.
func (t *Table) Add(name string, cells ...string) {
	t.Rows = append(t.Rows, append([]string{name}, cells...))
}

// WriteText writes nothing for a table without rows.
func (t Table) WriteText(w io.Writer) {
	if len(t.Rows) == 0 {
		return
	}
	rows, widths := append([][]string{t.Head}, t.Rows...), make([]int, len(t.Head))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(Line(cell)))
		}
	}
	if t.Title != "" {
		fmt.Fprintf(w, "\n%s\n", Line(t.Title))
	}
	for _, row := range rows {
		line := fmt.Sprintf("  %-*s", widths[0], Line(row[0]))
		for i, cell := range row[1:] {
			line += fmt.Sprintf("  %*s", widths[i+1], Line(cell))
		}
		fmt.Fprintln(w, strings.TrimRight(line, " "))
	}
	for line := range strings.Lines(t.Note) {
		paragraph(w, "  ", line)
	}
}

// paragraph writes text in indented lines that fit a terminal.
func paragraph(w io.Writer, indent, text string) {
	line := ""
	for word := range strings.FieldsSeq(Line(text)) {
		if line != "" && utf8.RuneCountInString(indent+line+word) >= textWidth {
			fmt.Fprintln(w, indent+line[1:])
			line = ""
		}
		line += " " + word
	}
	if line != "" {
		fmt.Fprintln(w, indent+line[1:])
	}
}

// Points is a share, times 100.
func Points(share float64) string { return fmt.Sprintf("%.1f", 100*share) }

// Percent is a share as a percentage.
func Percent(share float64) string { return Points(share) + "%" }

// Score keeps three digits of the distance from 0 or from 1, where a sigmoid's scores crowd.
func Score(score float64) string {
	digits := 3
	if distance := min(score, 1-score); distance > 0 && distance < 0.01 {
		digits = min(2-int(math.Floor(math.Log10(distance))), 9)
	}
	return strconv.FormatFloat(score, 'f', digits, 64)
}

// P is a p-value, with no more digits than resampling gives.
func P(p float64) string {
	if p < 0.001 {
		return "p < 0.001"
	}
	return fmt.Sprintf("p = %.3f", p)
}

// Count is a number with the right form of its noun.
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
