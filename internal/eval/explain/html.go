package explain

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"match2/internal/render"
)

// Template defines "explanation", which shows an Explanation's View inside any page.
//
//go:embed explanation.html
var Template string

var ownPage = render.NewPage(template.FuncMap{}, Template, `
{{define "title"}}Match² explains a score{{end}}
{{define "body"}}<h1>Why this score?</h1>
<p class="note">Every value is an output of the graph that scores, in the model {{.Model}}.</p>
<section>{{template "explanation" .}}</section>{{end}}`)

// WriteHTML writes a page of its own.
func (e Explanation) WriteHTML(w io.Writer) error { return ownPage.Execute(w, e.View()) }

// View is an Explanation laid out for a page.
type View struct {
	Explanation
	ScoreText, ScoreWithoutAnswerText string

	Shaded []ShadedAnswer
	Maps   []HeatMap
}

// ShadedAnswer is the answer, shaded by how well one question matches each part.
type ShadedAnswer struct {
	Title  string
	Colour int
	Words  []ShadedWord
}

// ShadedWord has a Level from 0 to 100.
type ShadedWord struct {
	Text   string
	Level  int
	Joined bool // No space comes before it.
}

// HeatMap is a matrix in SVG units.
type HeatMap struct {
	Title, Note         string
	Colour              int
	Scale               Scale
	Left, Top           int // of the cells
	Width, Height, Cell int
	Rows, Columns       []render.Label
	Shades              []Shade
}

// Shade is all the cells of about one value. One path for them keeps a page with many maps small.
type Shade struct {
	Opacity float64
	Cells   string
}

// Scale holds the values that are drawn white, and in full colour.
type Scale struct{ Low, High float32 }

func scaleOf(matrices ...[][]float32) Scale {
	values := slices.Concat(slices.Concat(matrices...)...)
	return Scale{max(slices.Min(values), 0), max(slices.Max(values), 0)}
}

func (s Scale) level(value float32) float64 {
	if s.High == s.Low {
		return 0
	}
	return math.Max(0, float64((value-s.Low)/(s.High-s.Low)))
}

// View lays the explanation out. The two patterns share a scale, so that they can be compared.
func (e Explanation) View() View {
	view := View{Explanation: e}
	view.ScoreText, view.ScoreWithoutAnswerText = render.Score(e.Score), render.Score(e.ScoreWithoutAnswer)
	if !e.HasPatterns() {
		return view
	}
	scale := scaleOf(e.QueryPattern, e.QuestionPattern)
	for colour, side := range []struct {
		name    string
		tokens  []string
		pattern [][]float32
	}{{"new question", e.QueryTokens, e.QueryPattern}, {"archived question", e.QuestionTokens, e.QuestionPattern}} {
		shaded := ShadedAnswer{Title: "What the " + side.name + " matches", Colour: colour}
		for _, word := range e.matches(side.pattern) {
			level := scale.level(word.match) // Squared below, as every word matches something a little.
			shaded.Words = append(shaded.Words, ShadedWord{word.text, int(100 * level * level), word.joined})
		}
		heat := heatMap(side.pattern, side.tokens, e.AnswerTokens, scale)
		heat.Title, heat.Colour = "Matching pattern of the "+side.name, colour
		heat.Note = "Cosine of each of its words (rows) with each part of the answer."
		view.Shaded, view.Maps = append(view.Shaded, shaded), append(view.Maps, heat)
	}
	similarity := heatMap(e.PatternSimilarity, e.QueryTokens, e.QuestionTokens, scaleOf(e.PatternSimilarity))
	similarity.Title, similarity.Colour = "Similarity of the two patterns", 3
	similarity.Note = "Dark where a word of the new question (rows) and one of the archived question match the same parts of the answer."
	view.Maps = append(view.Maps, similarity)
	return view
}

func heatMap(byTokens [][]float32, rowTokens, columnTokens []string, scale Scale) HeatMap {
	const leastLeft, shades, cell = 100, 20, 22
	rows, columns := wordsOf(rowTokens), wordsOf(columnTokens)
	values, heat := byWords(byTokens, rows, columns), HeatMap{Scale: scale, Cell: cell}
	heat.Rows, heat.Left = labelsOf(rows, cell)
	heat.Columns, heat.Top = labelsOf(columns, cell)
	heat.Left = max(heat.Left, leastLeft)
	heat.Width, heat.Height = heat.Left+cell*len(columns)+2, heat.Top+cell*len(rows)+2
	var paths [shades + 1]strings.Builder
	for y, row := range values {
		for x, value := range row {
			fmt.Fprintf(&paths[int(math.Round(shades*scale.level(value)))], "M%d %dh1v1h-1z", x, y)
		}
	}
	for shade := 1; shade <= shades; shade++ {
		if paths[shade].Len() > 0 {
			heat.Shades = append(heat.Shades, Shade{float64(shade) / shades, paths[shade].String()})
		}
	}
	return heat
}

// labelsOf also returns the room that the longest takes.
func labelsOf(words []word, cell int) (labels []render.Label, room int) {
	const longest, margin, columnWidth = 20, 16, 6.5
	for i, word := range words {
		text := render.Shorten(word.text, longest)
		room = max(room, margin+int(columnWidth*float64(uniseg.StringWidth(text))))
		labels = append(labels, render.Label{Y: float64(cell*i + cell/2), Text: text})
	}
	return labels, room
}
