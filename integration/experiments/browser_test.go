package experiments

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
)

const markup = `</title></svg><b id=injected><img src=/asked onerror=alert(1)><script>alert(1)</script>{{.}}&amp;`

// rendered is what testdata/inspect.html finds in a page, after it has opened every folded part.
type rendered struct {
	MapsAtFirst, Maps, Charts, Foreign, Overflow, SmallestLabel int
	Labels                                                      []string
	Text                                                        string
}

func TestPagesInChromium(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("needs chromium on the PATH")
	}
	files := map[string]string{
		"/": "testdata/inspect.html", "/compare": filepath.Join(t.TempDir(), "c.html"),
		"/explain": filepath.Join(t.TempDir(), "e.html"),
	}
	// The search's order is right for one label and wrong for the other, so any model has a win or a loss.
	query, answer := "my script dies at logout "+markup+strings.Repeat("w", 90), "Start it with nohup. "+markup
	queries := write(t, "<img src=x>.csv", "id,question,duplicates,candidates\n"+
		markup+","+query+",nohup,nohup|kill\nb,"+query+",nohup,kill|nohup\n"+markup+"2,no label,,kill\n")
	archive := write(t, "archive.csv", "id,question,answer\nnohup,Keep a job running "+markup+","+
		answer+"\nkill,Stop a job,Use kill.\n")
	require.Equal(t, 3, rig.Match2(t, "compare", queries, "--archive", archive, "--arm", "match2", "--arm", "search",
		"--html", files["/compare"]).Code)
	rig.Match2(t, "explain", query, "--question", "Keep a job running "+markup, "--answer", answer, "--html",
		files["/explain"]).OK(t)

	files["/report"] = filepath.Join(t.TempDir(), "r.html")
	record := `{"format": 1, "queryId": "%s", "collection": "Q", "experiment": "` + markup +
		`", "arm": "%[2]s", "unit": "%[1]s", ` +
		`"shares": {"control": 0.5, "` + markup + `": 0.5}, "results": [{"id": "` + rig.ID("nohup") + `"}]}` + "\n"
	log := write(t, "log.jsonl", fmt.Sprintf(record, "a", "control")+fmt.Sprintf(record, "b", markup))
	rig.Match2(t, "report", log, "--outcomes", write(t, "clicks.csv", "query_id,result_id\nb,"+rig.ID("nohup")+"\n"),
		"--html", files["/report"]).OK(t)

	pages := render(t, chromium, files)
	require.Len(t, pages, 6)
	for i, page := range pages {
		assert.Zero(t, page.Foreign, "page %d: users' text became elements", i)
		assert.Zero(t, page.Overflow, "page %d is wider than its window", i)
		assert.GreaterOrEqual(t, page.SmallestLabel, 12, "page %d", i)
	}
	for _, page := range pages[:4] {
		assert.Contains(t, page.Text, query)
		assert.Contains(t, page.Text, "without the answer")
		assert.Contains(t, page.Text, answer)
		assert.Subset(t, page.Labels, []string{"script", "job", "</title>"})
	}
	comparison, explanation, report := pages[0], pages[2], pages[4]
	assert.Contains(t, comparison.Text, "match2 against search: too few queries to tell")
	assert.Contains(t, comparison.Text, markup+"2", "the query that was left out")
	assert.Contains(t, comparison.Text, "match2: no minScore is safe")
	assert.Equal(t, 3, comparison.Charts)
	assert.Zero(t, comparison.MapsAtFirst)
	assert.GreaterOrEqual(t, comparison.Maps, 3, "a click on a win or a loss explains it")
	assert.Equal(t, 3, explanation.MapsAtFirst)
	assert.Contains(t, report.Text, markup+" against control: too few queries to tell")
	assert.Equal(t, 1, report.Charts)
}

func render(t *testing.T, chromium string, files map[string]string) []rendered {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/favicon.ico" && assert.Contains(t, files, r.URL.Path, "a page must ask for nothing") {
			http.ServeFile(w, r, files[r.URL.Path])
		}
	}))
	defer server.Close()
	args := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking " +
		"--disable-component-update --disable-sync --dump-dom")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium does not start as root without it.
	}
	dom := rig.Run(t, exec.CommandContext(t.Context(), chromium,
		append(args, "--user-data-dir="+t.TempDir(), server.URL)...)).OK(t).Stdout
	found := regexp.MustCompile(`<pre>(.+)</pre>`).FindStringSubmatch(dom)
	require.NotNil(t, found, dom)
	text, err := url.PathUnescape(found[1])
	require.NoError(t, err)
	return rig.Decode[[]rendered](t, text)
}
