package duplicates

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"match2/internal/dataset/labels"
	"match2/internal/document"
	"match2/internal/render"
)

// Outcome is what applying or undoing some decisions did.
type Outcome struct {
	Done      []labels.Decision // Those that changed something.
	Unchanged int
	Skipped   []error
}

// Apply stores decisions. Each replaces an earlier one on the same pair.
func (c Collection) Apply(ctx context.Context, decisions []labels.Decision) (Outcome, error) {
	g, outcome, err := c.decide(ctx, decisions, (*graph).apply)
	if err != nil || len(outcome.Skipped) == len(decisions) {
		return outcome, err
	}
	if err := c.checkFree(slices.Concat(decisionProperties(c.Class), WordingProperties(c.Class)[1:])); err != nil {
		return outcome, err
	}
	if err := c.KeepWordings(ctx); err != nil {
		return outcome, err
	}
	if err = c.Add(ctx, decisionProperties(c.Class)...); err == nil {
		_, err = c.store(ctx, g)
	}
	return outcome, err
}

// Undo leaves the pairs undecided, unless they have since been decided the other way.
func (c Collection) Undo(ctx context.Context, decisions []labels.Decision) (Outcome, error) {
	g, outcome, err := c.decide(ctx, decisions, (*graph).undo)
	if err == nil {
		_, err = c.store(ctx, g)
	}
	return outcome, err
}

// Pending returns the decisions that Apply would still store.
func (c Collection) Pending(ctx context.Context, decisions []labels.Decision) ([]labels.Decision, error) {
	_, outcome, err := c.decide(ctx, decisions, (*graph).apply)
	return outcome.Done, err
}

func (c Collection) decide(ctx context.Context, decisions []labels.Decision,
	do func(*graph, labels.Decision) (changed bool, err error),
) (g *graph, outcome Outcome, err error) {
	named := map[string]bool{}
	for _, decision := range decisions {
		named[decision.Original.ID], named[decision.Duplicate.ID] = true, true
	}
	if g, err = c.load(ctx, named); err != nil {
		return nil, outcome, err
	}
	for _, decision := range decisions {
		switch changed, err := do(g, decision); {
		case err != nil:
			outcome.Skipped = append(outcome.Skipped, fmt.Errorf("line %d: %w", decision.Line, err))
		case changed:
			outcome.Done = append(outcome.Done, decision)
		default:
			outcome.Unchanged++
		}
	}
	return g, outcome, nil
}

func (g *graph) apply(decision labels.Decision) (changed bool, err error) {
	original, duplicate := g.questions[decision.Original.ID], g.questions[decision.Duplicate.ID]
	switch {
	case original == nil:
		return false, g.missing(decision.Original.ID)
	case duplicate == nil:
		return false, g.missing(decision.Duplicate.ID)
	case decision.Confirmed && slices.Contains(duplicate.originals, original.id) &&
		!slices.Contains(original.originals, duplicate.id) && !rejects(duplicate, original):
		return false, nil
	case !decision.Confirmed && rejects(duplicate, original) && !confirms(duplicate, original):
		return false, nil
	}
	if err := cmp.Or(original.checkText(decision.Original.Text),
		duplicate.checkText(decision.Duplicate.Text)); err != nil {
		return false, err
	}
	// With a circle, queries would filter out every question on it.
	others := g.existing(Without(original.originals, []string{duplicate.id}))
	if decision.Confirmed && g.isOriginal[duplicate.id] && g.reaches(others, duplicate) {
		return false, fmt.Errorf("%q is itself a duplicate of %q, through another question; "+
			"put %[2]q under original_id", original.id, duplicate.id)
	}
	forget(original, duplicate, true)
	forget(original, duplicate, false)
	if decision.Confirmed {
		duplicate.originals, g.isOriginal[original.id] = append(duplicate.originals, original.id), true
	} else {
		duplicate.rejected = append(duplicate.rejected, original.id)
	}
	return true, nil
}

// undo also serves a pair of which one question has been deleted.
func (g *graph) undo(decision labels.Decision) (changed bool, err error) {
	original, duplicate := g.questions[decision.Original.ID], g.questions[decision.Duplicate.ID]
	if original == nil && duplicate == nil {
		return false, g.missing(decision.Original.ID)
	}
	original, duplicate = cmp.Or(original, &question{id: decision.Original.ID}),
		cmp.Or(duplicate, &question{id: decision.Duplicate.ID})
	changed = decision.Confirmed && confirms(duplicate, original) || !decision.Confirmed && rejects(duplicate, original)
	forget(original, duplicate, decision.Confirmed)
	return changed, nil
}

func confirms(a, b *question) bool {
	return slices.Contains(a.originals, b.id) || slices.Contains(b.originals, a.id)
}

// forget removes a confirmation, or else a rejection, whichever way round it was stored.
func forget(a, b *question, confirmation bool) {
	if confirmation {
		a.originals, b.originals = Without(a.originals, []string{b.id}), Without(b.originals, []string{a.id})
	} else {
		a.rejected, b.rejected = Without(a.rejected, []string{b.id}), Without(b.rejected, []string{a.id})
	}
}

func (g *graph) missing(id string) error {
	if g.ambiguous[id] {
		return fmt.Errorf("several questions have the %s %.80q; make it unique", document.IDProperty, id)
	}
	return fmt.Errorf("no question has the id %.80q; it may have been deleted, "+
		"or a spreadsheet may have rewritten the id", id)
}

// checkText catches an id that now names another question than the one that was judged: a spreadsheet has
// made 7 of 007, or the file is another tenant's. Either text may be the longer, as only one may have the
// body.
func (q *question) checkText(judged string) error {
	stored := render.Line(q.text)
	// A spreadsheet writes "?" for what its encoding lacks, so other scripts are compared only up to the first.
	intact := judged
	if lost := strings.IndexAny(judged, "?\ufffd"); lost >= 0 {
		intact = judged[:lost]
	}
	if startAlike(stored, judged, inEveryEncoding) && startAlike(stored, intact, inAnotherScript) {
		return nil
	}
	return fmt.Errorf("question %q reads %.80q, and not as in the file; check the id, --collection and --tenant, "+
		"or empty the row's cell with that question if the decision still holds", q.id, q.text)
}

// startAlike compares texts by the characters that count, without case and accents.
func startAlike(a, b string, counts func(rune) bool) bool {
	skeleton := func(text string) string {
		return strings.Map(func(char rune) rune {
			if counts(char) {
				return char
			}
			return -1
		}, strings.ToLower(norm.NFD.String(text)))
	}
	a, b = skeleton(a), skeleton(b)
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

func inEveryEncoding(char rune) bool { return 'a' <= char && char <= 'z' || '0' <= char && char <= '9' }

func inAnotherScript(char rune) bool {
	return unicode.IsLetter(char) && !unicode.In(char, unicode.Latin, unicode.Common)
}
