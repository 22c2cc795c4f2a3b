// Package labels reads queries, with what is known of their duplicates, from users' files.
package labels

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"match2/internal/dataset/archive"
	"match2/internal/render"
	"match2/reranker"
)

// Set is the queries of one source.
type Set struct {
	Queries  []Query
	Labelled bool // If so, every query is.
	Pairs    bool // The candidates came with their texts, in no meaningful order.
	IDsAlone bool // The queries are archived questions, and have no texts until Resolve.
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
	links   map[string][]string // Between duplicates, both ways.
	deleted map[string]bool     // The questions that a dump links to, but lacks.
}

// Read takes a Stack Exchange dump, a BEIR folder, or a table of queries or of pairs.
func Read(ctx context.Context, path string, options Options) (Set, error) {
	r := &reading{
		options: options, byKey: map[string]int{}, pairIDs: map[reranker.Candidate]string{},
		links: map[string][]string{}, deleted: map[string]bool{},
	}
	if _, err := os.Stat(filepath.Join(path, "qrels")); err == nil {
		r.options.Qrels = cmp.Or(options.Qrels, filepath.Join(path, "qrels", "test.tsv"))
		path = filepath.Join(path, "queries.jsonl")
	}
	var err error
	if isDump(path) {
		err = r.dump(ctx, path)
	} else {
		err = inFile(path, r.table(path))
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
		r.labelCopies(query)
	}
	return r.Set, nil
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

func (r *reading) skip(err error) { r.Problems.Add(badRow, "%v", err) }

// id reads a cell as an id in the archive. It is empty if the cell is.
func (r *reading) id(cell string) string {
	if id := archive.ParseID(cell); id != "" {
		return r.options.IDPrefix + id
	}
	return ""
}

// query returns the query with that key, adding it if it is new. The pointer holds until the next call.
func (r *reading) query(key, id, text string) *Query {
	position, known := r.byKey[key]
	if !known {
		position, r.byKey[key] = len(r.Queries), len(r.Queries)
		id = cmp.Or(id, fmt.Sprintf("query-%d", position+1))
		r.Queries = append(r.Queries, Query{ID: id, Text: text, Grades: map[string]int{}})
	}
	return &r.Queries[position]
}

func (r *reading) grade(query *Query, id, cell string, line int) error {
	grade, err := ParseGrade(cell)
	if query.lostALabel = query.lostALabel || err != nil; err == nil {
		r.label(query, id, grade, line)
	}
	return err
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
	reason := unlabelled
	reason.Expected = expected
	r.Queries = slices.DeleteFunc(r.Queries, func(query Query) bool {
		if query.lostALabel && query.Duplicates() == nil {
			return r.Labelled
		}
		return r.dropIf(r.Labelled && !r.options.AssumeNoDuplicate && len(query.Grades) == 0, reason, query.ID)
	})
}

// dropIf counts something that is left out under that condition, which it returns.
func (s *Set) dropIf(condition bool, reason render.Reason, name string) bool {
	if condition {
		s.Problems.Add(reason, "%s", name)
	}
	return condition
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

func (r *reading) archive(ctx context.Context, path string) iter.Seq2[archive.Question, error] {
	o := r.options
	return archive.Read(ctx, path, nil,
		archive.Options{IDPrefix: o.IDPrefix, Encoding: o.Encoding, OnNote: o.OnNote, OnBadRow: r.skip})
}
