package render

import (
	"fmt"
	"io"
)

// Verdict is a finding with the figures behind it. Its Class is a stats.Verdict, which colours it on a page.
type Verdict struct{ Class, Sentence, Evidence string }

// WriteText prints it for a terminal.
func (v Verdict) WriteText(w io.Writer) {
	fmt.Fprintf(w, "  %s\n", Line(v.Sentence))
	Paragraph(w, "      ", v.Evidence)
}
