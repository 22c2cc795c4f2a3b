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

// maxBorrowed keeps a question with thousands of duplicates small.
// Fewer are scored, but all count in the keyword search.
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
	answered bool
	facts
	stored facts
}

// graph holds a collection's questions by their ids.
type graph struct {
	settings   schema.Settings
	questions  map[string]*question
	ambiguous  map[string]bool // Ids that several questions have.
	isOriginal map[string]bool // Ids that may be among a question's originals. Only those can close a circle.
	copyLinked bool
}

// load keeps the texts of the named questions, and of those that may become wordings.
func (c Collection) load(ctx context.Context, named map[string]bool) (*graph, error) {
	settings, err := schema.SettingsOf(c.Class)
	if err != nil {
		return nil, err
	}
	g := &graph{
		settings: settings, questions: map[string]*question{}, ambiguous: map[string]bool{},
		isOriginal: map[string]bool{},
		copyLinked: c.CopyLinked,
	}
	wordings, reviewed := c.WordingsProperty(), IsReviewed(c.Class)
	var unanswered map[string]bool
	if c.Unanswered != nil {
		if unanswered, err = c.Unanswered(ctx); err != nil {
			return nil, err
		}
	}
	for values, err := range c.Client.Objects(ctx, c.Class) {
		if err != nil {
			return nil, fmt.Errorf("listing the stored questions: %w", err)
		}
		q := &question{id: cmp.Or(values.Text(document.IDProperty), values.ID()), uuid: values.ID()}
		q.links = document.Strings(values[document.LinksProperty])
		q.wordings, q.borrowed = document.Strings(values[wordings]), document.Strings(values[BorrowedProperty])
		if reviewed {
			q.originals = document.Strings(values[document.OriginalsProperty])
			q.rejected = document.Strings(values[document.RejectedProperty])
			q.marked = values[MarkProperty] == true
		}
		answer := values[cmp.Or(settings.Answer.Reference, settings.Answer.Property)]
		links, isList := answer.([]any)
		q.answered = !unanswered[q.uuid] && (len(links) > 0 || !isList && answer != nil && answer != "")
		q.stored = q.facts
		if named[q.id] || len(q.links)+len(q.originals) > 0 || !q.answered && (reviewed || named != nil) {
			q.text = document.Question(settings, document.Object{Properties: values})
		}
		for _, id := range q.originals {
			g.isOriginal[id] = true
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

// reaches says whether the target is one of the questions, of their confirmed originals, of the originals
// of those, and so on.
func (g *graph) reaches(from []*question, target *question) bool {
	for visited := map[*question]bool{}; len(from) > 0; from = from[1:] {
		if q := from[0]; q == target {
			return true
		} else if !visited[q] {
			visited[q], from = true, append(from, g.existing(q.originals)...)
		}
	}
	return false
}

// roots returns the ends of the questions' chains of confirmed originals. The memo makes a long chain cost its length.
func (g *graph) roots(from []*question, memo map[*question][]*question) (roots []*question) {
	for _, q := range from {
		if _, known := memo[q]; !known {
			memo[q] = nil // It ends a circle.
			if originals := g.existing(q.originals); originals == nil {
				memo[q] = []*question{q}
			} else {
				memo[q] = g.roots(originals, memo)
			}
		}
		for _, root := range memo[q] {
			if !slices.Contains(roots, root) {
				roots = append(roots, root)
			}
		}
	}
	return roots
}

func rejects(a, b *question) bool {
	return slices.Contains(a.rejected, b.id) || slices.Contains(b.rejected, a.id)
}

// derive sets each question's mark, and the wordings that it has from its duplicates.
func (g *graph) derive() {
	var lenders []*question
	copied := map[string]bool{}
	for _, q := range g.questions {
		for _, wording := range q.borrowed {
			copied[wording] = true
		}
		q.marked, q.wordings, q.borrowed = len(g.existing(q.originals)) > 0, Without(q.wordings, q.borrowed), nil
		if len(q.links)+len(q.originals) > 0 {
			lenders = append(lenders, q)
		}
	}
	// Only the first wordings are scored, so those that a person confirmed come first.
	slices.SortFunc(lenders, func(a, b *question) int {
		return cmp.Or(cmp.Compare(min(1, len(b.originals)), min(1, len(a.originals))), cmp.Compare(a.id, b.id))
	})
	memo := map[*question][]*question{}
	// An original without an answer must not hide a duplicate that has one, so that duplicate is shown in its place.
	standIns := map[*question]*question{}
	for _, lender := range lenders {
		for _, root := range g.roots(g.existing(lender.originals), memo) {
			if lender.answered && !root.answered && !root.marked && !rejects(lender, root) {
				standIns[root], root.marked, lender.marked = lender, true, false
				lender.borrow(g.wordingsOf(root))
			}
		}
	}
	lend := func(lender *question, to []*question, wordings []string) {
		for _, root := range g.roots(to, memo) {
			shown := cmp.Or(standIns[root], root)
			if shown != lender && !rejects(lender, root) && !rejects(lender, shown) {
				shown.borrow(wordings)
			}
		}
	}
	for _, lender := range lenders {
		lend(lender, g.existing(lender.originals), g.wordingsOf(lender))
		// Nobody has reviewed the archive's links, and a duplicate's text may not be for its original's readers.
		// So that text is copied only on request, and then stays while its link does.
		linked := slices.DeleteFunc(g.existing(lender.links), func(other *question) bool {
			return rejects(lender, other)
		})
		isWithheld := func(wording string) bool { return !g.copyLinked && !copied[wording] }
		lend(lender, linked, slices.DeleteFunc(g.wordingsOf(lender), isWithheld))
	}
	for _, q := range g.questions {
		q.wordings = slices.Concat(q.wordings, q.borrowed)
	}
}

// wordingsOf returns a question's text and its own wordings. In a collection of HTML, wordings are read as HTML too.
func (g *graph) wordingsOf(q *question) []string {
	text := q.text
	if g.settings.TextFormat == schema.FormatHTML {
		text = html.EscapeString(text)
	}
	return append([]string{text}, q.wordings...)
}

func (q *question) borrow(wordings []string) {
	for _, wording := range wordings {
		if wording != "" && len(q.borrowed) < maxBorrowed && !slices.Contains(q.wordings, wording) &&
			!slices.Contains(q.borrowed, wording) {
			q.borrowed = append(q.borrowed, wording)
		}
	}
}

// Without returns a copy of the texts, less the unwanted ones.
func Without(texts, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return slices.Contains(unwanted, text) })
}
