package duplicates

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"maps"
	"slices"

	"match2/internal/document"
	"match2/schema"
)

// maxBorrowed keeps a question with thousands of duplicates small. Fewer are scored, but all count in the keyword search.
const maxBorrowed = 100

// facts are what can be changed of a question.
type facts struct {
	originals, rejected []string
	marked              bool
	wordings, borrowed  []string
}

// question is a stored one.
type question struct {
	id, uuid string
	text     string // Only of those that are needed, as the whole collection is held.
	links    []string
	facts
	stored facts
}

// graph holds a collection's questions by their ids.
type graph struct {
	settings  schema.Settings
	questions map[string]*question
	ambiguous map[string]bool // Ids that several questions have.
}

// load keeps the texts of the duplicates, and of the named questions.
func (c Collection) load(ctx context.Context, named map[string]bool) (*graph, error) {
	settings, err := schema.SettingsOf(c.Class)
	if err != nil {
		return nil, err
	}
	g := &graph{settings: settings, questions: map[string]*question{}, ambiguous: map[string]bool{}}
	wordings, reviewed := c.WordingsProperty(), IsReviewed(c.Class)
	for values, err := range c.Client.Objects(ctx, c.Class) {
		if err != nil {
			return nil, fmt.Errorf("listing the stored questions: %w", err)
		}
		id := values.Text(IDProperty)
		q := &question{id: cmp.Or(id, values.ID()), uuid: values.ID(), links: document.Strings(values[LinksProperty])}
		q.wordings, q.borrowed = document.Strings(values[wordings]), document.Strings(values[BorrowedProperty])
		if reviewed {
			q.originals, q.rejected = document.Strings(values[OriginalsProperty]), document.Strings(values[RejectedProperty])
			q.marked = values[MarkProperty] == true
		}
		if q.stored = q.facts; named[q.id] || len(q.links)+len(q.originals) > 0 {
			q.text = document.Question(settings, document.Object{Properties: values})
		}
		if g.questions[q.id] != nil {
			g.ambiguous[q.id] = true
		}
		g.questions[q.id] = q
	}
	maps.DeleteFunc(g.questions, func(id string, _ *question) bool { return g.ambiguous[id] })
	return g, nil
}

// existing leaves out the ids that name no question.
func (g *graph) existing(ids []string) (found []*question) {
	for _, id := range ids {
		if q := g.questions[id]; q != nil {
			found = append(found, q)
		}
	}
	return found
}

// upwards returns the questions, their confirmed originals, the originals of those, and so on, each once.
func (g *graph) upwards(from ...*question) (reached []*question) {
	for len(from) > 0 {
		q := from[0]
		if from = from[1:]; !slices.Contains(reached, q) {
			reached, from = append(reached, q), append(from, g.existing(q.originals)...)
		}
	}
	return reached
}

func rejects(a, b *question) bool {
	return slices.Contains(a.rejected, b.id) || slices.Contains(b.rejected, a.id)
}

// derive sets each question's mark, and the wordings that it has from its duplicates.
func (g *graph) derive() {
	var lenders []*question
	for _, q := range g.questions {
		q.marked, q.wordings, q.borrowed = len(g.existing(q.originals)) > 0, Without(q.wordings, q.borrowed), nil
		if len(q.links)+len(q.originals) > 0 {
			lenders = append(lenders, q)
		}
	}
	// Only the first wordings are scored, so those that a person confirmed come first.
	slices.SortFunc(lenders, func(a, b *question) int {
		return cmp.Or(cmp.Compare(min(1, len(b.originals)), min(1, len(a.originals))), cmp.Compare(a.id, b.id))
	})
	for _, lender := range lenders {
		linked := slices.DeleteFunc(g.existing(lender.links), func(other *question) bool { return rejects(lender, other) })
		for _, original := range g.upwards(append(linked, g.existing(lender.originals)...)...) {
			// A marked question is filtered out, and passes on what it would get.
			if !original.marked && original != lender && !rejects(lender, original) {
				original.borrow(append([]string{g.asWording(lender.text)}, lender.wordings...))
			}
		}
	}
	for _, q := range g.questions {
		q.wordings = slices.Concat(q.wordings, q.borrowed)
	}
}

// asWording allows for the wordings of a collection of HTML being read as HTML too.
func (g *graph) asWording(text string) string {
	if g.settings.TextFormat == schema.FormatHTML {
		return html.EscapeString(text)
	}
	return text
}

func (q *question) borrow(wordings []string) {
	for _, wording := range wordings {
		if wording != "" && len(q.borrowed) < maxBorrowed && !slices.Contains(q.wordings, wording) && !slices.Contains(q.borrowed, wording) {
			q.borrowed = append(q.borrowed, wording)
		}
	}
}

// Without returns a copy of the texts, less the unwanted ones.
func Without(texts, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return slices.Contains(unwanted, text) })
}
