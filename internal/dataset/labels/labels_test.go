package labels

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/dataset/archive"
	"match2/tools/testenv"
)

func file(t *testing.T, folder, name, content string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func read(t *testing.T, path string, options Options) Set {
	t.Helper()
	set, err := Read(t.Context(), path, options)
	require.NoError(t, err)
	return set
}

type grades = map[string]map[string]int

func gradesOf(set Set) grades {
	all := grades{}
	for _, query := range set.Queries {
		all[query.ID] = query.Grades
	}
	return all
}

func TestEveryFormGivesTheSameLabels(t *testing.T) {
	folder := t.TempDir()
	topics := file(t, folder, "topics.tsv", "q1\tWhy?\nq2\tHow, then?\n")
	file(t, folder, "beir/queries.jsonl", `{"_id": "q1", "text": "Why?"}`+"\n"+`{"_id": "q2", "text": "How, then?"}`)
	file(t, folder, "beir/qrels/test.tsv", "query-id\tcorpus-id\tscore\nq1\t007\t1\nq1\tb\t1\nq2\tc\t1\n")
	for name, source := range map[string]struct{ path, qrels string }{
		"JSON Lines": {path: file(t, folder, "a", `{"id": "q1", "question": "Why?", "duplicates": ["007", "b"]}`+"\n"+
			`{"id": "q2", "question": "How, then?", "duplicates": ["c"]}`)},
		"lists in cells": {path: file(t, folder, "b", "ID;Question;Duplicate of\r\nq1;Why?;007, b\r\n"+
			"q2;How, then?;['c']\r\n")},
		"a row per label": {path: file(t, folder, "c", "qid,query,doc_id,label\nq1,Why?,007,1\n"+
			"q2,\"How, then?\",c,yes\nq1,Why?,b,1.0\n")},
		"TREC": {topics, file(t, folder, "qrels", "q1 0 007 1\nq1  0 b 1\n\nq2\t0\tc\t1\n")},
		"named qrels": {topics, file(t, folder, "d", "Judgments\n\nscore;corpus-id;query-id;by\n1;007;q1;2\n"+
			"1,0;b;q1;2\n1E+00;c;q2;2\n")},
		"BEIR": {path: filepath.Join(folder, "beir")},
	} {
		set := read(t, source.path, Options{Qrels: source.qrels})
		assert.Equal(t, grades{"q1": {"007": 1, "b": 1}, "q2": {"c": 1}}, gradesOf(set), name)
		assert.Equal(t, "How, then?", set.Queries[1].Text, name)
		assert.Empty(t, set.Problems, name)
	}
}

func TestBadRowsAreCountedAndNamed(t *testing.T) {
	path := file(t, t.TempDir(), "q.csv", "id,question,duplicates,non_duplicates\n"+
		"1,Why?,a,\n1,Why?,a,\n1,Why?,,a\n1,Another text,b,\n2,,c,\n3,Unlabelled,,\n4,Has none,,d\n")
	set := read(t, path, Options{})
	assert.Equal(t, grades{"1": {"a": 1}, "4": {"d": 0}}, gradesOf(set))
	assert.Equal(t, map[string]int{"repeated_row": 1, "conflicting_label": 1, "bad_row": 2, "unlabelled_query": 1},
		set.Problems.Counts())
	assert.Equal(t, []string{"3"}, set.Problems.Of(unlabelled).Names)
	assert.Contains(t, gradesOf(read(t, path, Options{AssumeNoDuplicate: true})), "3")
}

func TestIDsAreReadAsOnImport(t *testing.T) {
	set := read(t, file(t, t.TempDir(), "q.csv",
		"id,question,duplicate_of\n1.0,Why?,12.0\n2,How?,NaN\n3,When?,1.10\n"), Options{AssumeNoDuplicate: true})
	assert.Equal(t, grades{"1": {"12": 1}, "2": {}, "3": {"1.10": 1}}, gradesOf(set))
}

func TestQrelsNameUnknownQueries(t *testing.T) {
	folder := t.TempDir()
	topics := file(t, folder, "topics", "1\tWhy?\n2\tHow?\n")
	set := read(t, topics, Options{
		IDPrefix: "s:", Qrels: file(t, folder, "qrels", "1 0 a 2\n9 0 a 1\n1 0 b high\n1 b\n1 0 c -1\n"),
	})
	assert.Equal(t, grades{"s:1": {"s:a": 2, "s:c": 0}}, gradesOf(set))
	assert.Equal(t, map[string]int{"unknown_query": 1, "bad_row": 2, "unlabelled_query": 1}, set.Problems.Counts())

	_, err := Read(t.Context(), topics, Options{Qrels: file(t, folder, "other", "7 0 a 1\n")})
	assert.ErrorContains(t, err, "no line labels one of the queries")
}

func TestPairsIgnoreTheFilesOrder(t *testing.T) {
	const header, first, second = "question1,question2,answer,is_duplicate\n", "Why?,How come?,Because.,1\n",
		"Why?,When?,,0\n"
	questions := func(content string) (texts []string) {
		set := read(t, file(t, t.TempDir(), "pairs.csv", content), Options{})
		require.True(t, set.Pairs)
		require.Len(t, set.Queries, 1)
		for _, candidate := range set.Queries[0].Candidates {
			texts = append(texts, fmt.Sprint(candidate.Question, candidate.Answer, set.Queries[0].Grades[candidate.ID]))
		}
		return texts
	}
	assert.ElementsMatch(t, []string{"How come?Because.1", "When?0"}, questions(header+first+second))
	assert.Equal(t, questions(header+first+second), questions(header+second+first+"Why?,No label,,\n"))
}

func TestDumpJoinsCopiesAndDropsDeadLinks(t *testing.T) {
	folder, posts, links := t.TempDir(), "", ""
	for id := 1; id <= 5; id++ {
		posts += fmt.Sprintf(`<row Id="%d" PostTypeId="1" Title="Question %[1]d" Body="" />`+"\n", id)
	}
	for from, to := range map[int]int{2: 1, 3: 1, 4: 99} {
		links += fmt.Sprintf(`<row Id="%d" PostId="%[1]d" RelatedPostId="%d" LinkTypeId="3" />`+"\n", from, to)
	}
	file(t, folder, "Posts.xml", "<posts>\n"+posts+"</posts>")
	assert.False(t, read(t, folder, Options{}).Labelled)

	file(t, folder, "PostLinks.xml", "<postlinks>\n"+links+"</postlinks>")
	set := read(t, folder, Options{})
	assert.Equal(t, grades{"2": {"1": 1, "3": 1}, "3": {"1": 1, "2": 1}}, gradesOf(set))
	assert.Equal(t, map[string]int{"dead_link": 1, "unlabelled_query": 2}, set.Problems.Counts())
	assert.Zero(t, set.Problems.Faults())
	assert.Equal(t, grades{"1": {"2": 1, "3": 1}, "2": {"1": 1, "3": 1}, "3": {"1": 1, "2": 1}, "5": {}},
		gradesOf(read(t, folder, Options{AssumeNoDuplicate: true})))
}

func TestSampleIsTheSameEachTime(t *testing.T) {
	path := testenv.Path(t, "examples/helpdesk/sample/new-tickets.csv")
	all, some := read(t, path, Options{}), read(t, path, Options{MaxQueries: 5})
	assert.Len(t, some.Queries, 5)
	assert.Subset(t, all.Queries, some.Queries)
	assert.NotEqual(t, all.Queries[:5], some.Queries)
	assert.Equal(t, some, read(t, path, Options{MaxQueries: 5}))
}

func TestFixedCandidatesNameUnknownIDs(t *testing.T) {
	folder := t.TempDir()
	set := read(t, file(t, folder, "q.csv", "id,question,duplicates,candidates\n"+
		"a,Why?,b|gone,a|b|lost\nq2,How?,gone,b\nq3,When?,b,lost\n"), Options{})
	require.NoError(t, set.FillCandidates(t.Context(),
		file(t, folder, "a.csv", "id,question,answer\na,Why?,\nb,How come?,Because.\n"), Options{}))
	assert.Equal(t, grades{"a": {"b": 1}}, gradesOf(set))
	require.Len(t, set.Queries[0].Candidates, 1, "a query is not its own candidate")
	assert.Equal(t, "Because.", set.Queries[0].Candidates[0].Answer)
	assert.Equal(t, map[string]int{"unknown_candidate": 2, "no_candidates": 1, "unknown_duplicate": 2,
		"no_known_duplicate": 1}, set.Problems.Counts())
	unclear := file(t, folder, "b.csv", "id,question,visibility\na,Why?,2B\n")
	assert.ErrorContains(t, set.FillCandidates(t.Context(), unclear, Options{}), "flags are for `match2 import")
	assert.ErrorContains(t, set.Resolve(nil), "the archive has none of the 1 labelled duplicates")
}

func TestPublicSets(t *testing.T) {
	top := read(t, testenv.Data(t, "stackexchange-top/queries.jsonl.gz"), Options{})
	links := 0
	for _, query := range top.Queries {
		links += len(query.Duplicates())
	}
	assert.Equal(t, []int{259, 275, 0}, []int{len(top.Queries), links, len(top.Problems)},
		"the counts in its SOURCE.md")
	assert.False(t, top.HasCandidates())

	judged := read(t, testenv.Data(t, "semeval2017/queries.jsonl.gz"), Options{})
	require.NoError(t, judged.FillCandidates(t.Context(), testenv.Data(t, "semeval2017/archive.jsonl.gz"), Options{}))
	assert.Len(t, judged.Queries, 88)
	assert.Len(t, read(t, testenv.Data(t, "oval-vaccine-faq/queries.jsonl.gz"),
		Options{AssumeNoDuplicate: true}).Queries, 177)
	assert.True(t, read(t, testenv.Data(t, "curai-mqp/pairs.jsonl.gz"), Options{}).Pairs)
}

func TestAnUnreadableLabelDoesNotPassForNoDuplicate(t *testing.T) {
	folder := t.TempDir()
	for path, qrels := range map[string]string{
		file(t, folder, "rows",
			"qid,query,doc_id,label\nq1,Why?,a,maybe\nq1,Why?,b,0\nq2,How?,a,maybe\nq2,How?,b,1\n"): "",
		file(t, folder, "topics", "q1\tWhy?\nq2\tHow?\n"): file(t, folder, "qrels", "q1 0 a maybe\nq2 0 a maybe\n"+
			"q2 0 b 1\n"),
	} {
		set := read(t, path, Options{Qrels: qrels, AssumeNoDuplicate: true})
		assert.Equal(t, grades{"q2": {"b": 1}}, gradesOf(set), path)
		assert.Equal(t, map[string]int{"bad_row": 2}, set.Problems.Counts(), path)
	}
}

func TestIDsAloneGetTheirTextsFromTheArchive(t *testing.T) {
	path := filepath.Join(t.TempDir(), "links.csv")
	require.NoError(t, os.WriteFile(path, []byte("Issue id,Duplicate id\n4,1\n5,\"1, 4\"\n2,NULL\n9,1\n"), 0o600))
	set, err := Read(t.Context(), path, Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"1", "4", "5", "9"}, set.IDs())

	for question, err := range set.AddTo(func(yield func(archive.Question, error) bool) {
		yield(archive.Question{ID: "5", Duplicates: []string{"4"}}, nil)
	}) {
		require.NoError(t, err)
		assert.Equal(t, []string{"4", "1"}, question.Duplicates)
	}
	require.NoError(t, set.Resolve(map[string]string{"1": "Who?", "4": "Why?", "5": "How?"}))
	assert.Equal(t, []Query{{ID: "4", Text: "Why?", Grades: map[string]int{"1": 1}},
		{ID: "5", Text: "How?", Grades: map[string]int{"1": 1, "4": 1}}}, set.Queries)
	assert.Equal(t, unknownQuery, set.Problems[len(set.Problems)-1].Reason)
	assert.ErrorContains(t, set.Resolve(nil), "none of the queries' ids")
}
