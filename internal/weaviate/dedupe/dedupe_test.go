package dedupe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/progress"
	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
)

// letters is a collection of one-letter questions, scored by a table of ordered pairs.
type letters struct {
	stored string
	scores map[string]float64
	known  map[string]collection.Entry
	// fail, if set, is asked before each request.
	fail func(collection.Request) error

	mutex    sync.Mutex
	searches int
	scored   []string // Each pair, in the order asked.
	log      strings.Builder
}

func question(letter string) collection.Summary {
	return collection.Summary{ID: letter, UUID: "uuid-" + letter, Text: letter}
}

func entry(letter string) *collection.Entry { return &collection.Entry{Summary: question(letter)} }

func (l *letters) find(ctx context.Context, options Options) (Result, error) {
	var entries []collection.Entry
	for letter := range strings.SplitSeq(l.stored, "") {
		known := l.known[letter]
		known.Summary = question(letter)
		entries = append(entries, known)
	}
	options.Status = &progress.Reporter{Out: &l.log}
	return Find(ctx, l, entries, options)
}

func (l *letters) Search(_ context.Context, request collection.Request) ([]collection.Hit, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.fail != nil {
		if err := l.fail(request); err != nil {
			return nil, err
		}
	}
	var hits []collection.Hit
	l.searches++
	for letter := range strings.SplitSeq(l.stored, "") {
		if slices.Contains(request.Exclude, question(letter).UUID) {
			continue
		}
		l.scored = append(l.scored, request.Text+letter)
		if score := l.scores[request.Text+letter]; score >= request.Rerank.MinScore {
			hits = append(hits, collection.Hit{Summary: question(letter), Score: score})
		}
	}
	return hits, nil
}

func sixLetters() *letters {
	return &letters{
		stored: "abcdef", scores: map[string]float64{
			"aa": 1, "ab": 0.6, "ba": 0.7, "cb": 0.55, "de": 0.9, "ed": 0.9, "fa": 0.4,
		},
	}
}

var sixLettersPairs = []Pair{
	{1, 0.9, entry("d"), entry("e"), false, false}, {2, 0.7, entry("a"), entry("b"), false, true},
	{3, 0.55, entry("b"), entry("c"), false, true},
}

func TestPairsComeOnceWithTheirBetterScore(t *testing.T) {
	result, err := sixLetters().find(t.Context(), Options{MinScore: 0.5, Parallel: 3})
	require.NoError(t, err)
	assert.Equal(t, sixLettersPairs, result.Pairs)
	assert.Equal(t, 6, result.Searched)
	assert.Equal(t, 6, result.Questions)
}

func failFor(text string, err error) func(collection.Request) error {
	return func(request collection.Request) error {
		if strings.Contains(text, request.Text) {
			return err
		}
		return nil
	}
}

func TestOneBadQuestionIsSkipped(t *testing.T) {
	archive := &letters{stored: "a b", fail: failFor("a", &weaviate.QueryError{Reason: "no"})}
	result, err := archive.find(t.Context(), Options{MinScore: 0.5})
	require.NoError(t, err)
	assert.Equal(t, 1, result.Searched)
	assert.Contains(t, archive.log.String(), `skipped: question "a": Weaviate refused the query: no`)
	assert.Contains(t, archive.log.String(), `skipped: question " ": it has no text`)
}

func TestAFailingServerEndsTheRun(t *testing.T) {
	for _, failure := range []error{errors.New("unreachable"), &weaviate.QueryError{Reason: "overloaded"}} {
		for _, stored := range []string{"ab", "abcdefghijklmnop"} {
			_, err := (&letters{stored: stored, fail: failFor(stored, failure)}).find(t.Context(), Options{})
			require.ErrorIs(t, err, failure)
		}
	}
}

func findWithJournal(ctx context.Context, t *testing.T, archive *letters, path string) (Result, error) {
	t.Helper()
	journal, err := ReadJournal(path, "settings")
	require.NoError(t, err)
	return archive.find(ctx, Options{MinScore: 0.5, Journal: journal})
}

func TestARunCutShortAnywhereGoesOnWithoutRepeats(t *testing.T) {
	for allowed := 1; allowed < 6; allowed++ {
		path, archive, requests := filepath.Join(t.TempDir(), "progress"), sixLetters(), 0
		ctx, cancel := context.WithCancel(t.Context())
		archive.fail = func(collection.Request) error {
			if requests++; requests > allowed {
				cancel()
			}
			return ctx.Err()
		}
		_, err := findWithJournal(ctx, t, archive, path)
		cancel()
		require.ErrorIs(t, err, context.Canceled)
		// As a crash in the middle of a write leaves it.
		recorded, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path, append(recorded, `{"question":"`...), 0o600))

		archive.fail = nil
		for range 2 {
			result, err := findWithJournal(t.Context(), t, archive, path)
			require.NoError(t, err)
			assert.Equal(t, sixLettersPairs, result.Pairs)
			assert.Equal(t, 6, result.Searched)
			assert.Equal(t, 6, archive.searches)
			assert.Len(t, archive.scored, 30)
		}
	}
}

func TestGoingOnFollowsTheCollection(t *testing.T) {
	path, archive := filepath.Join(t.TempDir(), "progress"), sixLetters()
	_, err := findWithJournal(t.Context(), t, archive, path)
	require.NoError(t, err)

	archive.stored, archive.scores["gf"] = "acdefg", 0.8
	result, err := findWithJournal(t.Context(), t, archive, path)
	require.NoError(t, err)
	assert.Equal(t, []Pair{{1, 0.9, entry("d"), entry("e"), false, false},
		{2, 0.8, entry("f"), entry("g"), false, true}}, result.Pairs)

	_, err = ReadJournal(path, "another model")
	require.ErrorContains(t, err, `other settings ("settings")`)
	assert.FileExists(t, path)
}

func TestWriters(t *testing.T) {
	original := &collection.Entry{
		Summary: collection.Summary{ID: "007", Text: "=1+\"1\"\n"}, AnswerStart: "@it", Link: "=url",
	}
	pairs := []Pair{
		{1, 0.75, original, &collection.Entry{Summary: collection.Summary{ID: "12", Text: "a;=b <é>"}}, false, true},
	}
	var csv, review, jsonLines strings.Builder
	require.NoError(t, errors.Join(Write(&csv, CSV, pairs), Write(&review, Review, pairs),
		Write(&jsonLines, JSONLines, pairs)))
	assert.Equal(t, "\ufeffgroup,score,id,question,duplicate_id,duplicate_question\n"+
		`1,0.7500,"12","a;=b <é>","'007","'=1+""1"""`+"\n", csv.String(), "as release 0.1.0 writes it")
	assert.Equal(t,
		"\ufeffgroup,score,id,question,duplicate_id,duplicate_question,"+
			"decision,original_id,answer_start,duplicate_answer_start,link,duplicate_link\n"+
			`1,0.7500,"'007","'=1+""1""","12","a;=b <é>","","'007","'@it","","'=url",""`+"\n", review.String())
	assert.JSONEq(t, `{"group":1,"score":0.75,"id":"12","question":"a;=b <é>",
		"duplicate_id":"007","duplicate_question":"=1+\"1\"\n",
		"decision":"","original_id":"007","duplicate_answer_start":"@it","duplicate_link":"=url"}`, jsonLines.String())
}

func TestUndecidedPairsOfAnEarlierListStay(t *testing.T) {
	first, err := sixLetters().find(t.Context(), Options{MinScore: 0.5})
	require.NoError(t, err)
	again := func(archive *letters, list string) []Pair {
		options := Options{MinScore: 0.5, Checked: first.Checked, Listed: ReadListed(strings.NewReader(list))}
		result, err := archive.find(t.Context(), options)
		require.NoError(t, err)
		return result.Pairs
	}
	written := func(format string, pairs []Pair) string {
		var list strings.Builder
		require.NoError(t, Write(&list, format, pairs))
		return list.String()
	}
	for _, format := range []string{CSV, Review, JSONLines} {
		archive, list := sixLetters(), written(format, first.Pairs)
		assert.Equal(t, list, written(format, again(archive, list)))
		assert.Zero(t, archive.searches)
	}

	const decimalCommas = "score;id;duplicate_id\n0,9;d;e\n"
	for _, list := range []string{decimalCommas, "id,duplicate_id\nd,e\n"} {
		assert.Equal(t, sixLettersPairs[:1], again(sixLetters(), list), "searched for again")
	}

	decided := sixLetters()
	decided.known = map[string]collection.Entry{"e": {IsDuplicate: true}, "c": {Rejected: []string{"b"}}}
	assert.Equal(t, []Pair{{1, 0.7, entry("a"), entry("b"), false, true}},
		again(decided, written(CSV, first.Pairs)))
	assert.Empty(t, again(sixLetters(), "no list of pairs"))
}

func reviewOf(t *testing.T, archive *letters, options Options) (pairs []string, listed []Listed, _ Checked) {
	t.Helper()
	options.MinScore = 0.5
	result, err := archive.find(t.Context(), options)
	require.NoError(t, err)
	review := ForReview(result.Pairs, options.Listed)
	for _, pair := range review {
		pairs = append(pairs, pair.Original.ID+pair.Duplicate.ID)
	}
	var list strings.Builder
	require.NoError(t, Write(&list, Review, review))
	return pairs, ReadListed(strings.NewReader(list.String())), result.Checked
}

func TestAListedPairStaysWhenItBecomesSecondary(t *testing.T) {
	archive := &letters{stored: "bc", scores: map[string]float64{"bc": 0.6, "ab": 0.9, "ac": 0.8}}
	_, listed, checked := reviewOf(t, archive, Options{})
	archive.stored = "abc"
	pairs, _, _ := reviewOf(t, archive, Options{Checked: checked, Listed: listed})
	assert.Equal(t, []string{"ab", "ac", "bc"}, pairs)
}

func TestAListedPairStaysWhenItsSearchIsRefused(t *testing.T) {
	archive := &letters{stored: "abc", scores: map[string]float64{"bc": 0.6}}
	_, listed, _ := reviewOf(t, archive, Options{})
	archive.fail = failFor("b", &weaviate.QueryError{Reason: "no"})
	pairs, _, _ := reviewOf(t, archive, Options{Listed: listed})
	assert.Equal(t, []string{"bc"}, pairs)
}

func TestARejectionBringsUpThePairsThatItMadeSecondary(t *testing.T) {
	archive := &letters{stored: "abc", scores: map[string]float64{"bc": 0.6, "ab": 0.9, "ac": 0.8}}
	pairs, listed, checked := reviewOf(t, archive, Options{})
	require.Equal(t, []string{"ab", "ac"}, pairs)
	archive.known = map[string]collection.Entry{"b": {Rejected: []string{"a"}}, "c": {Rejected: []string{"a"}}}
	pairs, _, _ = reviewOf(t, archive, Options{Checked: checked, Listed: listed})
	assert.Equal(t, []string{"bc"}, pairs)
}

// formTickets scores every ticket 0.75 against a whole question, and against a line alone only one that has it.
type formTickets []collection.Entry

func (f formTickets) Search(_ context.Context, request collection.Request) (hits []collection.Hit, _ error) {
	for _, ticket := range f {
		found := strings.Contains(request.Text, "\n") || strings.Contains(ticket.Text, request.Text)
		if found && ticket.UUID != request.Exclude[0] {
			hits = append(hits, collection.Hit{Summary: ticket.Summary, Score: 0.75})
		}
	}
	return hits, nil
}

func TestSharedLinesCountForHalf(t *testing.T) {
	for _, form := range []string{"My order\n%s", "%s\nSent from the shop's form", "Bug\n\nSteps:\n%s\nThanks"} {
		var tickets formTickets
		for i, own := range []string{"It is late.", "Wrong size.", "It is late."} {
			tickets = append(tickets, *entry(string(rune('a' + i))))
			tickets[i].Text = fmt.Sprintf(form, own)
		}
		options := Options{MinScore: 0.5, Status: &progress.Reporter{Out: io.Discard}}
		result, err := Find(t.Context(), tickets, tickets, options)
		require.NoError(t, err)
		require.Len(t, result.Pairs, 1, form)
		pair := result.Pairs[0]
		assert.Equal(t, []any{"a", "c", 0.75}, []any{pair.Original.ID, pair.Duplicate.ID, pair.Score})
	}
}
