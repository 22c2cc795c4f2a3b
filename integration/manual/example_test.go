package manual_test

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/eval/compare"
	"match2/internal/weaviate/importer"
	"match2/tools/testenv"
)

func listens(port int) bool {
	connection, err := net.Dial("tcp", "127.0.0.1:"+strconv.Itoa(port))
	return err == nil && connection.Close() == nil
}

// visit is what testdata/visit.py saw.
type visit struct {
	Suggestions, Weak, Unrelated  []string
	Passage, Marked, Answer, Link string
	QueryIDs                      []string `json:"query_ids"`
	Hostile                       []string
	HostileLinks                  int `json:"hostile_links"`
	Foreign, Overflow             int
	Unavailable                   string
	Statuses                      []int
	Problems                      []string
}

// MATCH2_TEST_SCREENSHOTS names a folder that keeps the screenshots, one of which the guide shows.
func TestOneCommandStartsTheExampleAndItWorksInChromium(t *testing.T) {
	t.Parallel()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("needs chromium on the PATH")
	}
	r := newReader(t)
	run, printed := r.start(t, testenv.Path(t, "examples/helpdesk/run"), "--port", strconv.Itoa(r.appPort))
	ended := make(chan error, 1)
	go func() { ended <- run.Wait() }()
	for !listens(r.appPort) {
		select {
		case err := <-ended:
			t.Fatalf("it ended with %v:\n%s", err, read(t, printed))
		case <-time.After(200 * time.Millisecond):
		}
	}

	second, refusal := r.start(t, testenv.Path(t, "examples/helpdesk/run"))
	require.Error(t, second.Wait())
	assert.Contains(t, read(t, refusal), "already running")

	checkThatCompareCountsTheBotsReplies(t, r)

	work := filepath.Join(r.home, ".cache", "match2-helpdesk")
	const markup = `Tea cosy <b>sizes</b> ` +
		`<img src=x onerror=alert(1)></summary><script>alert(1)</script> &amp; {{7*7}} `
	hostile := markup + strings.Repeat("w", 90)
	export := filepath.Join(t.TempDir(), "hostile.csv")
	rows := "id,question,answer,url\nh," + hostile + "," + hostile + ",javascript:alert(1)\n"
	require.NoError(t, os.WriteFile(export, []byte(rows), 0o600))
	rig.Match2(t, "import", export, "--url", r.url(r.weaviate), "--html", "never", "--keep", "url").OK(t)

	browser := exec.CommandContext(t.Context(), testenv.Built(t, ".venv/bin/python"), "testdata/visit.py",
		chromium, r.url(r.appPort), hostile, cmp.Or(os.Getenv("MATCH2_TEST_SCREENSHOTS"), t.TempDir()))
	seen := rig.Decode[visit](t, rig.Run(t, browser).OK(t).Stdout)
	assert.NotContains(t, seen.Suggestions, "Move to a bigger plan", "a closed duplicate without an answer")
	assert.NotEmpty(t, seen.Weak)
	assert.Empty(t, seen.Unrelated, "no sure match")
	assert.NotEmpty(t, seen.Passage)
	assert.Equal(t, seen.Passage, seen.Marked)
	assert.Contains(t, seen.Answer, "Choose a larger one")
	assert.Regexp(t, `^https://help.example.com/tickets/\d+$`, seen.Link)
	assert.Equal(t, []string{seen.QueryIDs[0], seen.QueryIDs[0]}, seen.QueryIDs, "one id, and no search for a space")
	assert.Equal(t, []string{hostile, hostile}, seen.Hostile, "a ticket's title and answer stay text")
	assert.Zero(t, seen.HostileLinks)
	assert.Zero(t, seen.Foreign, "users' text became elements")
	assert.Zero(t, seen.Overflow, "the page is wider than a phone")
	assert.Contains(t, seen.Unavailable, "The search is down")
	assert.Equal(t, []int{400, 400, 413}, seen.Statuses, "a formula as a click, no text, and too much")
	assert.Empty(t, seen.Problems)

	clicks := strings.Fields(read(t, filepath.Join(work, "clicks.csv")))
	require.Len(t, clicks, 3, "a header, and each suggestion once, however often it was opened")
	assert.Contains(t, clicks[1], importer.QuestionUUID(filepath.Base(seen.Link)))
	report := rig.Match2(t, "report", filepath.Join(work, "local", "exposure.jsonl"),
		"--outcomes", filepath.Join(work, "clicks.csv"), "--json", "-").OK(t).Stdout
	assert.Equal(t, 6, rig.Decode[struct{ Queries int }](t, report).Queries, "one for each question")

	weaviate, err := strconv.Atoi(strings.TrimSpace(read(t, filepath.Join(work, "local", "weaviate.pid"))))
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(weaviate, syscall.SIGKILL))
	down, err := http.PostForm(r.url(r.appPort)+"/suggest", url.Values{"text": {"refund"}})
	require.NoError(t, err)
	require.NoError(t, down.Body.Close())
	assert.Equal(t, http.StatusServiceUnavailable, down.StatusCode)

	require.NoError(t, syscall.Kill(-run.Process.Pid, syscall.SIGINT)) // Ctrl-C
	assert.NoError(t, <-ended, read(t, printed))
	assert.NoFileExists(t, filepath.Join(work, "local", "service.pid"), "the servers are stopped")
}

func checkThatCompareCountsTheBotsReplies(t *testing.T, r reader) {
	example := testenv.Path(t, "examples/helpdesk")
	report := rig.Match2(t, "compare", filepath.Join(example, "sample", "new-tickets.csv"), "--url", r.url(r.weaviate),
		"--bodies", "--assume-no-duplicate", "--candidates", "20", "--arm", "match2", "--json", "-").OK(t).Stdout
	curve := rig.Decode[compare.Report](t, report).Arms[0].Replies.Curve
	// The threshold lies in the widest gap of the lower half, where no rounding error can move a reply.
	gap := func(i int) float64 { return curve[i].MinScore - curve[i+1].MinScore }
	at := len(curve) / 2
	for i := at; i < len(curve)-1; i++ {
		if gap(i) > gap(at) {
			at = i
		}
	}
	bot := exec.CommandContext(t.Context(), testenv.Built(t, ".venv/bin/python"), "-B", "testdata/bot.py", example,
		fmt.Sprint(curve[at].MinScore-gap(at)/2))
	bot.Env = r.env
	assert.Equal(t, []int{curve[at].Replies, curve[at].Right}, rig.Decode[[]int](t, rig.Run(t, bot).OK(t).Stdout))
}

func TestTheExampleSaysWhenWeaviateIsNotRunning(t *testing.T) {
	r := newReader(t)
	reply := exec.CommandContext(t.Context(), testenv.Built(t, ".venv/bin/python"),
		testenv.Path(t, "examples/helpdesk/reply.py"), "--min-score=0", "Hello")
	reply.Env = r.env
	outcome := rig.Run(t, reply)
	assert.Equal(t, 1, outcome.Code)
	assert.Contains(t, outcome.Stderr, "No Weaviate answers at "+r.url(r.weaviate))
	assert.NotContains(t, outcome.Stderr, "Traceback")
}

func TestTheExampleLeavesAnotherServerAlone(t *testing.T) {
	r := newReader(t)
	for variable, message := range map[string]string{
		"SERVICE_PORT=" + strconv.Itoa(rig.SharedService(t).Port):           "another program answers",
		"MATCH2_WEAVIATE_URL=https://127.0.0.1:" + strconv.Itoa(r.weaviate): "unset it",
	} {
		servers := exec.CommandContext(t.Context(), testenv.Path(t, "examples/helpdesk/servers"), "start")
		servers.Dir = r.home
		servers.Env = append(slices.Clone(r.env), variable, "PATH="+testenv.Path(t, "bin")+":"+os.Getenv("PATH"))
		outcome := rig.Run(t, servers)
		assert.Equal(t, 1, outcome.Code)
		assert.Contains(t, outcome.Stderr, message)
	}
}
