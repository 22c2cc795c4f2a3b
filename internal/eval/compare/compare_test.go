package compare

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/dataset/labels"
	"match2/internal/eval/stats"
	"match2/reranker"
	"match2/tools/testenv"
)

// randomSet has graded duplicates, some that the search missed, queries with none, and ids with spaces.
// A duplicate's question starts with "same".
func randomSet(seed uint64, queries int) labels.Set {
	random, set := rand.New(rand.NewPCG(seed, 1)), labels.Set{Labelled: true}
	for q := range queries {
		query := labels.Query{ID: fmt.Sprint("q ", q), Text: fmt.Sprint("query ", seed, q), Grades: map[string]int{}}
		for c := range 3 + random.IntN(20) {
			candidate := labels.Candidate{
				ID: fmt.Sprint("d ", c), Candidate: reranker.Candidate{Question: fmt.Sprint("other ", c)},
			}
			if random.IntN(6) == 0 {
				candidate.Question, query.Grades[candidate.ID] = fmt.Sprint("same ", c), 1+random.IntN(3)
			}
			if random.IntN(10) > 0 || c == 0 {
				query.Candidates = append(query.Candidates, candidate)
			}
		}
		set.Queries = append(set.Queries, query)
	}
	return set
}

func armOf(name string, score func(query string, candidate reranker.Candidate) (float64, error)) Arm {
	arm := Arm{Name: name, Threshold: new(0.5)}
	arm.Score = func(_ context.Context, request reranker.Request) (result reranker.Result, _ error) {
		for _, candidate := range request.Candidates {
			value, err := score(request.Query, candidate)
			if err != nil {
				return result, err
			}
			result.Scores = append(result.Scores, reranker.Score{Value: value})
		}
		return result, nil
	}
	return arm
}

// skilled scores at random, with many ties, when its skill is 0, and perfectly when it is above one half.
func skilled(name string, skill float64) Arm {
	return armOf(name, func(query string, candidate reranker.Candidate) (float64, error) {
		score := (1 - skill) * float64(crc32.ChecksumIEEE([]byte(query+candidate.Question))%7) / 7
		if strings.HasPrefix(candidate.Question, "same") {
			score += skill
		}
		return score, nil
	})
}

// compared also renders the report in every form, none of which may fail or hold a NaN.
func compared(t *testing.T, set labels.Set, arms ...Arm) (report *Report, text string) {
	t.Helper()
	report, err := Experiment{Set: set, Arms: arms, Precision: 0.9, WithoutDuplicate: 0.5}.Run(t.Context())
	require.NoError(t, err)
	var terminal, html strings.Builder
	require.NoError(t, errors.Join(report.View().WriteText(&terminal), report.View().WriteHTML(&html),
		json.NewEncoder(io.Discard).Encode(report)))
	assert.NotRegexp(t, `NaN|Inf\b|ZgotmplZ`, terminal.String()+html.String())
	return report, terminal.String()
}

func TestMetricsEqualPytrecEval(t *testing.T) {
	report, _ := compared(t, randomSet(1, 60), skilled("arm", 0.2))
	folder := t.TempDir()
	for name, content := range report.TREC() {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), content, 0o600))
	}
	python := exec.CommandContext(t.Context(), testenv.Built(t, ".venv/bin/python"), "testdata/trec_eval.py",
		filepath.Join(folder, QrelsFile), filepath.Join(folder, "arm.run"))
	python.Env, python.Stderr = append(os.Environ(), "ORT_DISABLE_TELEMETRY=1"), t.Output()
	output, err := python.Output()
	require.NoError(t, err)
	var theirs map[string]float64
	require.NoError(t, json.Unmarshal(output, &theirs))
	require.Len(t, theirs, len(rankingMetrics))
	for metric, value := range theirs {
		assert.InDelta(t, value, report.Arms[0].Ranking[metric].Value, 1e-9, metric)
		assert.Less(t, value, report.Ceiling[metric], metric)
	}
	assert.Less(t, report.Counts.WithDuplicate, report.Counts.Queries)
	assert.Less(t, report.Counts.DuplicatesFound, report.Counts.Duplicates)
}

func TestIdenticalArmsAreNeverCalledDifferent(t *testing.T) {
	for seed, queries := range []int{1, 2, 3, 6, 30, 150} {
		report, _ := compared(t, randomSet(uint64(seed), queries), skilled("a", 0.2), skilled("b", 0.2))
		comparison := report.Comparisons[0]
		assert.Equal(t, map[bool]stats.Verdict{true: stats.Same, false: stats.TooFew}[queries > 100],
			comparison.Verdict)
		for metric, difference := range comparison.Differences {
			assert.Equal(t, stats.Difference{P: 1}, difference, metric)
		}
		assert.Empty(t, append(report.Wins, report.Losses...))
	}
}

func TestArmsThatCouldNotDifferAreNotCalledTheSame(t *testing.T) {
	for name, test := range map[string]struct {
		pairs  bool
		grades map[string]int
	}{
		"the search finds no duplicate": {false, map[string]int{"missed": 1}},
		"one candidate":                 {false, map[string]int{"d 0": 1}},
		"only duplicate pairs":          {true, map[string]int{"d 0": 1}},
		"only other pairs":              {true, map[string]int{"d 0": 0}},
	} {
		set := randomSet(8, 120)
		set.Pairs = test.pairs
		for i, query := range set.Queries {
			set.Queries[i].Candidates, set.Queries[i].Grades = query.Candidates[:1], test.grades
		}
		report, _ := compared(t, set, skilled("good", 0.6), skilled("blind", 0))
		assert.Equal(t, stats.TooFew, report.Comparisons[0].Verdict, name)
	}
}

func TestTheSearchShowsNoScores(t *testing.T) {
	report, _ := compared(t, randomSet(2, 10), skilled("good", 0.6), Arm{Name: Search})
	assert.Regexp(t, `^✓ same \d+,1 \(0\.\d+\),\d+$`, strings.Join(report.Wins[0].section.Tables[0].Rows[0], ","))
}

func TestOneArmIsMeasuredAndGetsOneThreshold(t *testing.T) {
	report, text := compared(t, randomSet(2, 200), skilled("good", 0.6))
	assert.Equal(t, "good measured on ", report.View().Title)
	assert.Equal(t, 1, strings.Count(text, "90% precision"))
}

func TestVerdictNeedsEnoughQueries(t *testing.T) {
	report, text := compared(t, randomSet(2, 40), skilled("fair", 0.25), skilled("good", 0.6), Arm{Name: Search})
	assert.Contains(t, text, "fair is worse than good")
	assert.Contains(t, text, "fair is better than search")
	require.Len(t, report.Losses, shownExamples)
	assert.True(t, slices.IsSortedFunc(report.Losses, func(a, b Example) int {
		return int(math.Copysign(1, a.Gap-b.Gap))
	}))
	assert.Nil(t, report.Arms[2].AtBestF1, "the search's order has no threshold")

	good := report.Arms[1]
	assert.Equal(t, []float64{1, 1, 0}, []float64{
		good.AtThreshold.F1, good.AtPrecision.Precision, *good.AtPrecision.FalseAlarms,
	})

	_, text = compared(t, randomSet(2, 4), skilled("good", 0.6), Arm{Name: Search})
	assert.Contains(t, text, "too few queries to tell")
}

func TestFailuresAreNamedAndNeverScored(t *testing.T) {
	failing := func(name string, fails func(query string) bool) Arm {
		return armOf(name, func(query string, _ reranker.Candidate) (float64, error) {
			if fails(query) {
				return 0, errors.New("refused")
			}
			return 0.5, nil
		})
	}
	set, down := randomSet(3, 10), failing("down", func(string) bool { return true })
	report, text := compared(t, set, skilled("good", 0.6), down,
		failing("flaky", func(query string) bool { return query == set.Queries[4].Text }),
		failing("dies", func(query string) bool { return strings.HasPrefix(query, "query") }),
		armOf("unsound", func(string, reranker.Candidate) (float64, error) { return 7, nil }))
	assert.Len(t, report.Arms, 2)
	assert.Equal(t, 9, report.Counts.Queries)
	assert.Equal(t, map[string]int{"failed_arm": 3, "failed_query": 1}, report.Problems.Counts())
	for _, named := range []string{"down, on 5 of 5 queries: refused", "q 4 (flaky: refused)",
		"dies, on 5 of 5 queries", "no probabilities"} {
		assert.Contains(t, text, named)
	}

	_, err := Experiment{Set: set, Arms: []Arm{down, {Name: Search}}}.Run(t.Context())
	assert.ErrorContains(t, err, "nothing to compare: down, on 5 of 5 queries: refused")
}

func TestSearchesThatFailOrFindNothing(t *testing.T) {
	set := randomSet(4, 8)
	set.Queries[1].Grades["missed"] = 1
	experiment := Experiment{Set: set, Arms: []Arm{skilled("good", 0.6), {Name: Search}}, Precision: 0.9}
	experiment.Search = func(_ context.Context, query labels.Query) ([]labels.Candidate, error) {
		switch query.ID {
		case "q 0":
			return nil, errors.New("timed out")
		case "q 1":
			return nil, nil
		}
		return query.Candidates, nil
	}
	report, err := experiment.Run(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"q 0: timed out"}, report.Problems.Of(failedSearch).Names)
	assert.Equal(t, 7, report.Counts.Queries, "finding nothing is a result")
	assert.NoError(t, report.View().WriteHTML(io.Discard))
}

func TestLonePairsAreJudgedByF1(t *testing.T) {
	set := randomSet(5, 80)
	set.Pairs = true
	for i, query := range set.Queries {
		first := query.Candidates[0].ID
		set.Queries[i].Candidates, set.Queries[i].Grades = query.Candidates[:1],
			map[string]int{first: query.Grades[first]}
	}
	report, text := compared(t, set, skilled("good", 0.6), skilled("blind", 0))
	assert.Equal(t, f1, report.Metric)
	assert.Nil(t, report.Arms[0].Ranking)
	assert.Contains(t, text, "good is better than blind")
}

func TestWithoutLabelsItShowsDisagreements(t *testing.T) {
	set := randomSet(6, 6)
	set.Labelled = false
	set.Queries[3].Text = "odd \x1b[2J one"
	byLength := func(name string, sign float64) Arm {
		return armOf(name, func(query string, candidate reranker.Candidate) (float64, error) {
			if strings.HasPrefix(query, "odd") {
				return 0.5 + sign*float64(crc32.ChecksumIEEE([]byte(candidate.Question))%100)/200, nil
			}
			return 0.5, nil
		})
	}
	report, text := compared(t, set, byLength("a", 1), byLength("b", -1))
	require.Len(t, report.Disagreements, 1)
	assert.Contains(t, text, `odd \u001b[2J one (q 3)`)
	assert.Empty(t, report.Comparisons)
}

func TestBreakdowns(t *testing.T) {
	query := labels.Query{ID: "q", Text: "stop a job", Grades: map[string]int{"b": 1}, Candidates: []labels.Candidate{
		{ID: "a", Candidate: reranker.Candidate{Question: "start a job"}},
		{ID: "b", Candidate: reranker.Candidate{Question: "kill the process", Answer: "Use kill."}},
	}}
	report, _ := compared(t, labels.Set{Labelled: true, Queries: []labels.Query{query}}, Arm{Name: Search})
	counts := func(g Group) []int { return []int{g.Queries, g.Duplicates, g.Others} }
	assert.Equal(t, [][]int{{1, 1, 0}, {0, 0, 1}}, [][]int{counts(report.ByOverlap[0]), counts(report.ByOverlap[4])})
	assert.Equal(t, [][]int{{0, 0, 1}, {1, 1, 0}}, [][]int{counts(report.ByAnswer[0]), counts(report.ByAnswer[1])})
	assert.InDelta(t, 1/math.Log2(3), *report.ByOverlap[0].Arms[Search].NDCG, 1e-12)
}

func TestOnlyALocalArmIsCalledAgainForItsTimes(t *testing.T) {
	const queries = 30
	calls := map[bool]int{}
	counted := func(name string, local bool) Arm {
		arm := Arm{Name: name, Local: local}
		arm.Score = func(_ context.Context, request reranker.Request) (reranker.Result, error) {
			calls[local]++
			scores := make([]reranker.Score, len(request.Candidates))
			return reranker.Result{Scores: scores, Stats: reranker.Stats{CachedTexts: 1}}, nil
		}
		return arm
	}
	report, _ := compared(t, randomSet(7, queries), counted("local", true), counted("service", false),
		Arm{Name: Search})
	local, service := report.Arms[0].Latency, report.Arms[1].Latency
	assert.Equal(t, []int{3, 3, queries}, []int{local[uncached].Calls, local[cached].Calls, service[served].Calls})
	assert.Equal(t, map[bool]int{true: queries + 2*3, false: queries}, calls)
	assert.Empty(t, report.Arms[2].Latency)
}
