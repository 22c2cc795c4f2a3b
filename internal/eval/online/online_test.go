package online

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/eval/stats"
	"match2/internal/serving/exposure"
	"match2/internal/weaviate/importer"
)

// files are a log and a table of outcomes, as a test builds them up.
type files struct {
	log     string
	records int
	clicks  string
}

// record is a query in an even experiment, which returned the questions 1, 2 and 3 in the given order.
func record(queryID, arm, key string, order ...string) exposure.Record {
	r := exposure.Record{
		Format: exposure.Format, QueryID: queryID, Collection: "Question", Model: arm + "-model", Milliseconds: 5,
		Experiment: "trial", Arm: arm, Unit: key, Shares: map[string]float64{"control": 0.5, "bridge": 0.5},
	}
	if order == nil {
		order = []string{"1", "2", "3"}
	}
	for i, id := range order {
		r.Results = append(r.Results, exposure.Result{ID: importer.QuestionUUID(id), Rank: i + 1, Score: 0.5})
	}
	return r
}

func (f *files) write(records ...exposure.Record) {
	for _, r := range records {
		f.records++
		r.Time = time.Unix(int64(f.records), 0)
		line, _ := json.Marshal(r)
		f.log += string(line) + "\n"
	}
}

// traffic adds keys with one query each, of which the first few have a click.
func (f *files) traffic(arm string, keys, clicks int) {
	for i := range keys {
		id := fmt.Sprint(arm, i)
		if f.write(record(id, arm, id)); i < clicks {
			f.clicks += id + ",1\n"
		}
	}
}

func (f *files) try(t *testing.T, header string, options Options) (*Report, error) {
	t.Helper()
	log := filepath.Join(t.TempDir(), "log.jsonl")
	require.NoError(t, os.WriteFile(log, []byte(f.log), 0o600))
	if header != "" {
		options.Outcomes = log + ".csv"
		require.NoError(t, os.WriteFile(options.Outcomes, []byte(header+f.clicks), 0o600))
	}
	return Join(t.Context(), []string{log}, options)
}

const header = "query_id,result_id\n"

func (f *files) join(t *testing.T) *Report {
	t.Helper()
	report, err := f.try(t, header, Options{})
	require.NoError(t, err)
	return report
}

func textOf(t *testing.T, report *Report) string {
	t.Helper()
	var text strings.Builder
	require.NoError(t, report.View().WriteText(&text))
	return text.String()
}

func TestRatesCountFallbacksAndBothKindsOfID(t *testing.T) {
	var f files
	fallback := record("c", "bridge", "k2")
	for i := range fallback.Results {
		fallback.Results[i].Score = -1
	}
	f.write(record("a", "bridge", "k1"), record("b", "bridge", "k1"), fallback, record("d", "bridge", "k3"),
		record("e", "control", "k4"))
	f.clicks = "a,3\na,1\nc," + strings.ToUpper(importer.QuestionUUID("2")) + "\n"

	report := f.join(t)
	arm := report.Groups[0].Arms[0]
	assert.Equal(t, []int{4, 3, 1, 3}, []int{arm.Queries, arm.Keys, arm.Fallbacks, *report.Outcomes})
	assert.Equal(t, []float64{0.5, 0.25, 1.5 / 4}, []float64{
		arm.Rates[chosen].Value, arm.Rates[firstChosen].Value, arm.Rates[mrr].Value,
	})
	assert.Equal(t, sharesTooFew, report.Groups[0].Shares.Result)
	assert.Contains(t, textOf(t, report), "bridge against control: too few queries to tell")
}

func TestVerdictAndBaseline(t *testing.T) {
	var f files
	f.traffic("control", 200, 40)
	f.traffic("bridge", 200, 80)
	report := f.join(t)
	comparison := report.Groups[0].Comparisons[0]
	assert.Equal(t, stats.Better, comparison.Verdict)
	assert.InDelta(t, 0.2, comparison.Differences[chosen].Value, 1e-12)
	assert.Contains(t, textOf(t, report), "bridge is better than control")
	assert.Contains(t, textOf(t, report), "15.0 to 26.1", "Wilson's interval of 40 in 200")

	report, err := f.try(t, header, Options{Baseline: "bridge"})
	require.NoError(t, err)
	assert.Equal(t, stats.Worse, report.Groups[0].Comparisons[0].Verdict)
	_, err = f.try(t, header, Options{Baseline: "old"})
	assert.ErrorContains(t, err, "--baseline")
}

func TestBusyUsersDoNotMakeEqualArmsDifferent(t *testing.T) {
	random, different := rand.New(rand.NewPCG(1, 2)), 0
	const trials = 40
	for range trials {
		var f files
		for user := range 16 {
			arm, eagerness := []string{"control", "bridge"}[user%2], random.Float64()
			for query := range 12 {
				id := fmt.Sprint(user, "-", query)
				if f.write(record(id, arm, fmt.Sprint(user))); random.Float64() < eagerness {
					f.clicks += id + ",1\n"
				}
			}
		}
		if f.join(t).Groups[0].Comparisons[0].Verdict != stats.TooFew {
			different++
		}
	}
	assert.LessOrEqual(t, different, trials/10)
}

func TestUnfitSharesWithholdTheVerdict(t *testing.T) {
	var f files
	f.traffic("control", 200, 40)
	f.traffic("bridge", 100, 80)
	report := f.join(t)
	assert.Equal(t, Withheld, report.Groups[0].Comparisons[0].Verdict)
	assert.Contains(t, textOf(t, report), "did not get their planned shares")

	f = files{}
	f.traffic("control", 40, 4)
	group := f.join(t).Groups[0]
	assert.Equal(t, sharesOff, group.Shares.Result, "an arm that got nothing")
	assert.Empty(t, group.Comparisons)

	f = files{clicks: "a,1\n"}
	f.write(record("a", "control", "key"), record("b", "bridge", "key"))
	assert.Contains(t, textOf(t, f.join(t)), "1 user came in more than one arm")
}

func TestWeightsAndPlainQueriesAreKeptApart(t *testing.T) {
	var f files
	later, plain := record("b", "bridge", "key"), record("c", "", "")
	later.Shares = map[string]float64{"control": 0.1, "bridge": 0.9}
	plain.Experiment, plain.Shares, plain.Model = "", nil, "match2\x1b[2J"
	f.write(record("a", "control", "key"), later, plain)
	report, err := f.try(t, "", Options{})
	require.NoError(t, err)
	require.Len(t, report.Groups, 3)
	assert.Zero(t, report.Groups[1].Shares.KeysInSeveralArms)
	assert.Nil(t, report.Groups[2].Shares)
	assert.Nil(t, report.Groups[2].Arms[0].Rates, "there are no outcomes")
	assert.Contains(t, textOf(t, report), `match2\u001b[2J`)
}

func TestShadowsAreNotShownQueries(t *testing.T) {
	shadow := func(queryID string, order ...string) exposure.Record {
		r := record(queryID, "control", queryID, order...)
		r.Shadow, r.Model = true, "next"
		return r
	}
	f := files{clicks: "a,2\nb,4\n"}
	f.write(shadow("a", "2", "1", "3"), record("a", "control", "a"), record("b", "control", "b"),
		shadow("b", "1", "2", "4"), shadow("lone"))
	report := f.join(t)
	assert.Equal(t, 2, report.Queries)
	s := report.Shadows[0]
	assert.Equal(t, []float64{2, 1, 0.5, 0.5}, []float64{
		float64(s.Queries), float64(s.Chosen), s.SameFirst.Value, s.MRRChange.Value,
	})
	assert.InDelta(t, (2.0/3+8.0/9)/2, s.Overlap.Value, 1e-12)
	assert.Equal(t, map[string]int{"not_shown": 1, "lone_shadow": 1}, report.Problems.Counts())
}

func TestBadInputIsCountedAndNamed(t *testing.T) {
	f := files{clicks: "a,1\na,1\na,9\ngone,1\n,2\nb,\n"}
	f.write(record("a", "control", "k"), record("a", "control", "other"), record("b", "wrong arm", "k"))
	f.log += "{}\n" + `{"format":1,"queryId":"cut off`
	report := f.join(t)
	assert.Equal(t, map[string]int{
		"repeated_outcome": 1, "not_shown": 1, "unknown_query": 1, "bad_outcome": 1, "nothing_chosen": 1,
		"repeated_record": 1, "bad_record": 3,
	}, report.Problems.Counts())
	assert.Equal(t, []string{"line 5: gone"}, report.Problems.Of(unknownQuery).Names)
	assert.Equal(t, 1, report.Queries)
}

func TestSearchesWhileTypingAreOneQuery(t *testing.T) {
	f := files{clicks: "a,2\n"}
	f.write(record("a", "control", "k", "1"), record("a", "control", "k", "1", "2"), record("a", "control", "k", "3"))
	report := f.join(t)
	arm := report.Groups[0].Arms[1]
	assert.Equal(t, []int{1, 1, 1}, []int{report.Queries, arm.Queries, arm.Chosen})
	assert.Equal(t, 0.5, arm.Rates[mrr].Value)
	assert.Empty(t, report.Problems)

	f = files{}
	f.write(record("a", "control", "k"))
	f.log += f.log
	assert.Equal(t, map[string]int{"repeated_record": 1}, f.join(t).Problems.Counts())
}

func TestThereIsAReportBeforeTheFirstClick(t *testing.T) {
	var f files
	f.traffic("control", 200, 0)
	f.traffic("bridge", 200, 0)
	empty := filepath.Join(t.TempDir(), "clicks.csv")
	require.NoError(t, os.WriteFile(empty, nil, 0o600))
	ofEmpty, err := f.try(t, "", Options{Outcomes: empty})
	require.NoError(t, err)
	for _, report := range []*Report{f.join(t), ofEmpty} {
		assert.Equal(t, stats.TooFew, report.Groups[0].Comparisons[0].Verdict)
		assert.Contains(t, pageOf(t, report), "Nobody has clicked")
	}
}

func TestMarkedRows(t *testing.T) {
	f := files{clicks: "a;1;0\na;2;\na;3;Yes\na;1;perhaps\n"}
	f.write(record("a", "bridge", "k", "site:1", "site:2", "site:3"))
	report, err := f.try(t, "Query ID;Object ID;Clicked\n", Options{IDPrefix: "site:"})
	require.NoError(t, err)
	assert.Equal(t, 1.0/3, report.Groups[0].Arms[0].Rates[mrr].Value)
	assert.Contains(t, report.Problems.Of(badOutcome).Examples(), `line 5: the label is "perhaps"`)
}

func TestFilesThatCannotJoinAreRefused(t *testing.T) {
	var good files
	good.write(record("a", "control", "k"))
	for wanted, f := range map[string]files{
		`none of its query ids, such as "z"`: {log: good.log, clicks: "z,1\n"},
		`none of its results, such as "9"`:   {log: good.log, clicks: "a,9\n"},
		"no row can be used":                 {log: good.log, clicks: ",9\n"},
		"holds no query":                     {log: "id,title\n"},
		"has format 2":                       {log: `{"format": 2}`},
	} {
		_, err := f.try(t, header, Options{})
		assert.ErrorContains(t, err, wanted)
	}
}
