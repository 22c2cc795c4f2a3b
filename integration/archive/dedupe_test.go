package archive_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/tools/testenv"
)

type pair struct {
	Group       int
	Score       float64
	ID          string
	DuplicateID string `json:"duplicate_id"`
	OriginalID  string `json:"original_id"`
}

func (p pair) unordered() [2]string {
	return [2]string{min(p.ID, p.DuplicateID), max(p.ID, p.DuplicateID)}
}

func scoresOf(t *testing.T, written string) map[[2]string]float64 {
	t.Helper()
	scores := map[[2]string]float64{}
	for _, found := range jsonLines[pair](t, written) {
		require.NotEqual(t, found.ID, found.DuplicateID)
		require.NotContains(t, scores, found.unordered())
		scores[found.unordered()] = found.Score
	}
	return scores
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

// sampleLinks returns the pairs that the sample marks as duplicates.
func sampleLinks(t *testing.T, c collection) (links [][2]string) {
	t.Helper()
	for _, question := range stored(t, c.node.Client, "Question") {
		if originals, closed := question["duplicateOf"].([]any); closed {
			links = append(links,
				pair{ID: fmt.Sprint(question["sourceId"]), DuplicateID: fmt.Sprint(originals[0])}.unordered())
		}
	}
	return links
}

func TestDedupeScoresTheSamplesLinksAboveOtherPairs(t *testing.T) {
	c := sample(t)
	outcome := c.run(t, "dedupe", "--candidates", "10", "--min-score", "0").OK(t)
	assert.Contains(t, outcome.Stderr, "went through 72 of 72 questions")
	others := scoresOf(t, outcome.Stdout)
	var links []float64
	for _, link := range sampleLinks(t, c) {
		links = append(links, others[link]) // 0 if the search missed it.
		delete(others, link)
	}
	slices.Sort(links)
	rest := slices.Sorted(maps.Values(others))
	t.Logf("the links score %.2f", links)
	assert.Greater(t, links[len(links)/2], rest[len(rest)*9/10], "the median link beats nine in ten other pairs")
}

// The bounds are wide, so that they hold for any useful model.
func TestDedupeFindsLinksAtTheDefaultThreshold(t *testing.T) {
	c := sample(t)
	pairs, links := scoresOf(t, c.run(t, "dedupe", "--candidates", "10").OK(t).Stdout), sampleLinks(t, c)
	found := 0
	for _, link := range links {
		if _, written := pairs[link]; written {
			found++
		}
	}
	t.Logf("%d pairs hold %d of the %d links", len(pairs), found, len(links))
	assert.Positive(t, found)
	assert.GreaterOrEqual(t, 10*found, len(pairs), "at least one pair in ten is a link")
}

func TestDedupeLosesNothingThatItsOutputHolds(t *testing.T) {
	c, output := newCollection(t, "Nightly"), filepath.Join(t.TempDir(), "pairs.csv")
	t.Setenv("MATCH2_HOME", rig.EmptyHome(t)) // After the shared node has started, which other tests use too.
	night := func(rows ...string) string {
		c.run(t, "import", file(t, "a.csv", append([]string{"id,question"}, rows...)...)).OK(t)
		c.run(t, "dedupe", "--new", "--format", "review", "--output", output).OK(t)
		return read(t, output)
	}
	const sky, bread = "Why is the sky blue?", "Which flour is best for bread?"
	first := night("007,"+sky, "008,"+sky)
	require.Contains(t, first, sky)
	assert.Equal(t, first, night("007,"+sky))

	assert.Contains(t, night("3,"+bread, "4,"+bread), sky)
	review(t, output, map[string]string{"3 4": "no"})
	c.run(t, "apply", output).OK(t)
	assert.Equal(t, first, night("007,"+sky))

	windows1251 := file(t, "marked.csv", "id,duplicate_id,decision,note", "007,008,yes,\xe4\xf3\xe1\xeb\xfc")
	requireFailure(t, c.run(t, "dedupe", "--output", windows1251), 1, "decisions that would be lost")
}

func TestDedupeGroupsWhatReachesTheThreshold(t *testing.T) {
	c := newCollection(t, "Grouped")
	c.run(t, "import", file(t, "a.csv", "id,question",
		"a1,How do I reset my password?", "a2,How can I reset my password?", "a3,How to reset my password",
		"b1,Why is the sky blue?", "b2,Why is the sky blue?", "c1,Which flour is best for bread?")).OK(t)
	groups := map[int][]string{}
	for _, found := range jsonLines[pair](t, c.run(t, "dedupe").OK(t).Stdout) {
		members := append([]string{found.ID, found.DuplicateID}, groups[found.Group]...)
		slices.Sort(members)
		groups[found.Group] = slices.Compact(members)
	}
	assert.ElementsMatch(t, [][]string{{"a1", "a2", "a3"}, {"b1", "b2"}}, slices.Collect(maps.Values(groups)))
}

// interruptedAt runs match2 through a proxy, which interrupts it at its nth rerank, or never if n is 0.
func interruptedAt(t *testing.T, c collection, n int32, args ...string) (outcome rig.Outcome, reranks int32) {
	t.Helper()
	address, err := url.Parse(c.node.URL())
	require.NoError(t, err)
	var seen atomic.Int32
	var process atomic.Pointer[os.Process]
	forward := httputil.NewSingleHostReverseProxy(address)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte("rerank(")) && seen.Add(1) == n {
			assert.NoError(t, process.Load().Signal(os.Interrupt))
			<-r.Context().Done()
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		forward.ServeHTTP(w, r)
	}))
	defer proxy.Close()

	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), testenv.Built(t, rig.Match2Binary),
		append(c.args("dedupe", args...), "--url", proxy.URL)...)
	command.Stderr = &stderr
	require.NoError(t, command.Start())
	process.Store(command.Process)
	_ = command.Wait() // The exit code tells.
	return rig.Outcome{Stderr: stderr.String(), Code: command.ProcessState.ExitCode()}, seen.Load()
}

func TestAnInterruptedDedupeGoesOn(t *testing.T) {
	c := sample(t).with("--candidates", "3", "--min-score", "0", "--parallel", "1")
	whole := c.run(t, "dedupe").OK(t).Stdout

	output := file(t, "pairs.jsonl", "an earlier list")
	first, _ := interruptedAt(t, c, 51, "--output", output)
	requireFailure(t, first, 130, "run the same command to resume")
	assert.Contains(t, first.Stderr, "went through 50 of 72 questions")
	assert.Equal(t, "an earlier list\n", read(t, output))
	assert.NotEmpty(t, scoresOf(t, read(t, output+".partial")))
	requireFailure(t, c.run(t, "dedupe", "--output", output, "--candidates", "4"), 1, "other settings")

	second, reranks := interruptedAt(t, c, 0, "--output", output)
	second.OK(t)
	assert.EqualValues(t, sampleQuestions-50, reranks)
	assert.InDeltaMapValues(t, scoresOf(t, whole), scoresOf(t, read(t, output)), 1e-4)
	left, err := filepath.Glob(output + "*")
	require.NoError(t, err)
	assert.Equal(t, []string{output}, left)
}

func TestDecisionsThatAreSavedDuringARunAreNotLost(t *testing.T) {
	c, output := newCollection(t, "Meanwhile"), filepath.Join(t.TempDir(), "pairs.csv")
	c.run(t, "import", file(t, "a.csv", "id,question", "1,Why is the sky blue?", "2,Why is the sky blue?")).OK(t)
	const marked = "id,duplicate_id,decision\n1,2,yes\n"
	address, err := url.Parse(c.node.URL())
	require.NoError(t, err)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte("rerank(")) {
			assert.NoError(t, os.WriteFile(output, []byte(marked), 0o600))
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		httputil.NewSingleHostReverseProxy(address).ServeHTTP(w, r)
	}))
	defer proxy.Close()

	args := []string{"--format", "review", "--output", output, "--parallel", "1"}
	requireFailure(t, c.run(t, "dedupe", append(args, "--url", proxy.URL)...), 1, "was changed during the run")
	assert.Equal(t, marked, read(t, output))
	requireFailure(t, c.run(t, "dedupe", args...), 1, "1 decision that would be lost")
	c.run(t, "apply", output).OK(t)
	assert.Contains(t, c.run(t, "dedupe", args...).OK(t).Stderr, "resuming from")
}

func TestDedupeScoresAsSearchDoesAndWritesCellsAsText(t *testing.T) {
	c := newCollection(t, "Sheet")
	c.run(t, "import",
		file(t, "a.tsv", "id\tquestion\tanswer", "007\t=SUM(A1) gives 0\tIt is text.", "1e5\t@sum gives zero\t")).OK(t)
	output := filepath.Join(t.TempDir(), "pairs.CSV")
	c.run(t, "dedupe", "--min-score", "0", "--output", output).OK(t)
	rows, err := csv.NewReader(strings.NewReader(read(t, output))).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 2)
	assert.ElementsMatch(t, []string{"'007", "'=SUM(A1) gives 0", "'1e5", "'@sum gives zero"}, rows[1][2:])
	better := max(c.search(t, "--id", "007")[0].Score, c.search(t, "--id", "1e5")[0].Score)
	assert.InDelta(t, better, rig.Decode[float64](t, rows[1][1]), 1e-4)
	assert.InDelta(t, better, c.search(t, "--id", rows[1][2][1:])[0].Score, 1e-4,
		"id is the question that was searched for")

	requireFailure(t, c.run(t, "dedupe", "--output", filepath.Join(t.TempDir(), "absent", "pairs.csv")), 1, "--output")
}
