package demo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"

	"match2/examples/helpdesk/sample"
	"match2/internal/dataset/archive"
	"match2/internal/eval/compare"
	"match2/reranker"
)

const (
	exampleCount = 3
	candidates   = 20
	dumpQueries  = 40
)

// The arms of the comparison.
const (
	match2Arm       = reranker.DefaultModel
	noAnswersArm    = "match2-without-answers"
	crossEncoderArm = "cross-encoder"
)

// example is a query with what the comparison found for it. Without a comparison it has only its id and its text.
type example compare.QueryReport

// examplesUnlessLinked returns the archive's first questions, or none if it has duplicate links to compare models on.
func examplesUnlessLinked(ctx context.Context, path string) (first []example, err error) {
	var originals []string
	stored := map[string]bool{}
	// The import reports bad rows.
	for question, err := range archive.Read(ctx, path, nil, archive.Options{OnBadRow: func(error) {}}) {
		if err != nil {
			return nil, err
		}
		stored[question.ID], originals = true, append(originals, question.Duplicates...)
		if len(first) < exampleCount {
			first = append(first, example{ID: question.ID, Text: question.Title})
		}
	}
	if slices.ContainsFunc(originals, func(id string) bool { return stored[id] }) {
		return nil, nil
	}
	return first, nil
}

// compare scores every labelled query of the sample, or some of a dump's, and writes the page of tables.
func (c Config) compare(ctx context.Context, url, folder string) (report compare.Report, err error) {
	args := []string{"compare", "--url", url, "--candidates", strconv.Itoa(candidates), "--json=-", "--arm", match2Arm}
	if c.Report != "" {
		args = append(args, "--html", c.Report, "--arm", crossEncoderArm)
	}
	args = append(args, "--arm", compare.Search, "--arm", noAnswersArm+"="+match2Arm+",answers=none")
	if c.Data == "" {
		args = append(args, "--assume-no-duplicate", filepath.Join(folder, sample.Queries))
	} else {
		args = append(args, "--queries", strconv.Itoa(dumpQueries), "--", c.Data)
	}
	var printed bytes.Buffer
	if err := c.Match2Command(ctx, &printed, args...); err != nil {
		return report, err
	}
	return report, json.Unmarshal(printed.Bytes(), &report)
}

// withDuplicate returns the queries that the figures are about.
func withDuplicate(queries []compare.QueryReport) (examples []example) {
	for _, query := range queries {
		if len(query.Duplicates) > 0 {
			examples = append(examples, example(query))
		}
	}
	return examples
}

// pick returns the searches to show, and says how they were picked.
func pick(all []example) (picked []example, how string) {
	picked = slices.DeleteFunc(slices.Clone(all), func(e example) bool {
		return !e.finds(match2Arm) || e.finds(compare.Search)
	})
	if len(picked) == 0 {
		return all[:min(exampleCount, len(all))], "These are the first searches, as reranking corrected none."
	}
	slices.SortStableFunc(picked, func(a, b example) int { return cmp.Compare(b.answersGain(), a.answersGain()) })
	return picked[:min(exampleCount, len(picked))],
		"Of the searches that reranking corrected, these gained most from the answer."
}

// best returns the position of the arm's first choice among the candidates, of which there must be one.
func (e example) best(arm string) int { return slices.Index(e.Scores[arm], slices.Max(e.Scores[arm])) }

// finds says whether the arm puts a duplicate first.
func (e example) finds(arm string) bool {
	return len(e.Scores[arm]) > 0 && slices.Contains(e.Duplicates, e.Candidates[e.best(arm)])
}

func (e example) answersGain() float64 {
	best := e.best(match2Arm)
	return e.Scores[match2Arm][best] - e.Scores[noAnswersArm][best]
}
