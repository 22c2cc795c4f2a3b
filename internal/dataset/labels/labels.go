// Package labels reads queries, with what is known of their duplicates, from users' files.
package labels

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"match2/internal/dataset/archive"
	"match2/internal/render"
	"match2/reranker"
)

// Query is a new question.
type Query struct {
	ID   string
	Text string
	// Grades holds the labelled ids: above 0 for a duplicate. Any other id counts as no duplicate.
	Grades map[string]int
	// Candidates are fixed by the file, or nil if a search must find them. Only pairs come with texts.
	Candidates []Candidate

	lostALabel bool // so it cannot pass for a query without a duplicate
}

// Candidate is an archived question with its id.
type Candidate struct {
	ID string `json:"id"`
	reranker.Candidate
	// Answers, if there are any, are all tried in the place of Answer, and the best score counts.
	Answers []string `json:"-"`
	// Wordings are the other ways in which it was asked.
	Wordings []string `json:"-"`
}

// Document returns what is scored for the candidate.
func (c Candidate) Document() reranker.Document {
	document := reranker.Document{Question: c.Question, Answers: c.Answers, Wordings: c.Wordings}
	if len(c.Answers) == 0 {
		document.Answers = []string{c.Answer}
	}
	return document
}

// WordingsBesides leaves the query itself out of an archived question's wordings, where it would make its
// own test easy.
// Of the two texts, only one may have a body after its title.
func (q Query) WordingsBesides(wordings []string) []string {
	fold := func(text string) string {
		return strings.ToLower(strings.Join(strings.Fields(norm.NFC.String(text)), " "))
	}
	whole, title := fold(q.Text), fold(firstLine(q.Text))
	return slices.DeleteFunc(slices.Clone(wordings), func(wording string) bool {
		return fold(wording) == whole || fold(wording) == title || fold(firstLine(wording)) == whole
	})
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// Duplicates returns the ids of the query's duplicates, sorted.
func (q Query) Duplicates() (ids []string) {
	for id, grade := range q.Grades {
		if grade > 0 {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// Set is the queries of one source.
type Set struct {
	Queries  []Query
	Labelled bool // If so, every query is.
	Pairs    bool // The candidates came with their texts, in no meaningful order.
	IDsAlone bool // The queries are archived questions, and have no texts until FillQueries.
	Problems render.Tally
}

// Options adjust reading. The zero value detects everything.
type Options struct {
	Qrels             string // A file of labels, in TREC's or BEIR's form.
	IDPrefix          string
	Encoding          string
	Columns           Columns
	MaxQueries        int  // 0 keeps all.
	AssumeNoDuplicate bool // A query without a label has no duplicate.
	Bodies            bool // A question's text is its title and, on the next line, its body.
	OnNote            func(note string)
}

var (
	badRow      = render.Reason{Code: "bad_row", Message: "a row that could not be read"}
	repeatedRow = render.Reason{Code: "repeated_row", Message: "a row that repeats an earlier one, which was kept"}
	conflict    = render.Reason{
		Code: "conflicting_label", Message: "a label that contradicts an earlier one, which was kept",
	}
	unknownID = render.Reason{
		Code: "unknown_query", Message: "a label for a query that is not in the file of queries",
	}
	unlabelled = render.Reason{
		Code:    "unlabelled_query",
		Message: "a query with no label; if such queries have no duplicate, pass --assume-no-duplicate",
	}
)

// reading is one pass over a source.
type reading struct {
	Set
	options Options
	sawBody bool
	byKey   map[string]int // positions in Queries
	pairIDs map[reranker.Candidate]string
	groups  map[string][]string // See findGroups.
}

// Read takes a Stack Exchange dump, a BEIR folder, or a table of queries or of pairs.
func Read(ctx context.Context, path string, options Options) (Set, error) {
	r := &reading{
		options: options, byKey: map[string]int{}, pairIDs: map[reranker.Candidate]string{},
		groups: map[string][]string{},
	}
	if queries := filepath.Join(path, "queries.jsonl"); exists(queries) && exists(filepath.Join(path, "qrels")) {
		path, r.options.Qrels = queries, cmp.Or(options.Qrels, filepath.Join(path, "qrels", "test.tsv"))
	}
	var err error
	if isDump(path) {
		err = r.dump(ctx, path)
	} else {
		err = inFile(path, r.table(ctx, path))
	}
	if err == nil && r.options.Qrels != "" {
		err = inFile(r.options.Qrels, r.qrels(r.options.Qrels))
	}
	if err != nil {
		return Set{}, err
	}

	// Dumps, qrels and trackers' lists of ids label a small part of their questions as a matter of course.
	r.leaveOutUnlabelled(isDump(path) || r.options.Qrels != "" || r.IDsAlone)
	if len(r.Queries) == 0 {
		return Set{}, fmt.Errorf("%s holds no query to compare on%s", path, r.reasons())
	}
	if options.Bodies && !r.sawBody && !r.IDsAlone {
		r.note(path + " has no bodies, so its queries are read as they are; --body-column names their column")
	}
	r.sample()
	for _, query := range r.Queries {
		for _, id := range r.groups[query.ID] {
			if _, labelled := query.Grades[id]; !labelled && id != query.ID {
				query.Grades[id] = 1
			}
		}
	}
	return r.Set, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isDump(path string) bool {
	info, err := os.Stat(path)
	name := strings.TrimSuffix(strings.ToLower(path), ".gz")
	return err == nil && info.IsDir() || strings.HasSuffix(name, ".xml") || strings.HasSuffix(name, ".7z")
}

func inFile(path string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (r *reading) note(note string) {
	if r.options.OnNote != nil {
		r.options.OnNote(note)
	}
}

// withBody joins a title and a body as the module joins a question's properties.
func (r *reading) withBody(title, body string) string {
	if !r.options.Bodies || body == "" {
		return title
	}
	r.sawBody = true
	return strings.TrimSpace(title + "\n" + body)
}

// reasons continues an error's message with what was left out.
func (r *reading) reasons() (text string) {
	for _, entry := range r.Problems {
		text += fmt.Sprintf("; %d × %s (%s)", entry.Count, entry.Message, entry.Examples())
	}
	return text
}

// query returns the query with that key, adding it if it is new. The pointer holds until the next call.
func (r *reading) query(key, id, text string) *Query {
	position, known := r.byKey[key]
	if !known {
		position, r.byKey[key] = len(r.Queries), len(r.Queries)
		r.Queries = append(r.Queries, Query{ID: id, Text: text, Grades: map[string]int{}})
	}
	return &r.Queries[position]
}

func (r *reading) label(query *Query, id string, grade, line int) {
	r.Labelled = true
	switch earlier, known := query.Grades[id]; {
	case !known:
		query.Grades[id] = grade
	case earlier == grade:
		r.Problems.Add(repeatedRow, "line %d: query %s and %s", line, query.ID, id)
	default:
		r.Problems.Add(conflict, "line %d: query %s and %s", line, query.ID, id)
	}
}

func (r *reading) leaveOutUnlabelled(expected bool) {
	if !r.Labelled {
		return
	}
	r.Queries = slices.DeleteFunc(r.Queries, func(query Query) bool {
		return query.lostALabel && len(query.Duplicates()) == 0
	})
	if r.options.AssumeNoDuplicate {
		return
	}
	kind := unlabelled
	kind.Expected = expected
	r.Queries = slices.DeleteFunc(r.Queries, func(query Query) bool {
		if len(query.Grades) == 0 {
			r.Problems.Add(kind, "%s", query.ID)
		}
		return len(query.Grades) == 0
	})
}

// sample draws at random, because files are often sorted by age or topic. It draws the same each time.
func (r *reading) sample() {
	most := r.options.MaxQueries
	if most == 0 || most >= len(r.Queries) {
		return
	}
	r.note(fmt.Sprintf("using a random %d of the %d queries", most, len(r.Queries)))
	var drawn []Query
	for _, position := range slices.Sorted(slices.Values(rand.New(rand.NewPCG(1, 2)).Perm(len(r.Queries))[:most])) {
		drawn = append(drawn, r.Queries[position])
	}
	r.Queries = drawn
}

func (r *reading) archiveOptions() archive.Options {
	return archive.Options{
		IDPrefix: r.options.IDPrefix, Encoding: r.options.Encoding, OnNote: r.options.OnNote,
		OnBadRow: func(err error) { r.Problems.Add(badRow, "%v", err) },
	}
}
