package manual_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/demo/localnode"
	"match2/tools/testenv"
)

const firstGuide = "own-collection.md"

// The reader starts on stock Weaviate, with a collection that an application has filled. The guide has a heading for
// each route, and the reader skips the blocks under the other one.
func TestTheFirstGuideWorksOnEachBuild(t *testing.T) {
	t.Parallel()
	for _, route := range []struct{ name, skipped, binary string }{
		{"ours", "Stock Weaviate", rig.WeaviateBinary},
		{"stock", "Our build", rig.StockBinary},
	} {
		t.Run(route.name, func(t *testing.T) {
			t.Parallel()
			r := newReader(t)
			r.folder = r.home
			path := []string{testenv.Path(t, "bin"), testenv.Built(t, ".venv/bin"), os.Getenv("PATH")}
			r.env = append(r.env, "PATH="+strings.Join(path, ":"), "MATCH2_STORE="+filepath.Join(r.home, "store"))
			node := &localnode.Weaviate{
				Binary: testenv.Built(t, rig.StockBinary),
				Folder: r.home,
				Ports:  localnode.Ports{HTTP: r.weaviate, GRPC: r.grpc},
				// With its hosted rerankers, as by default, Weaviate has no rerank until a collection names one.
				Env: []string{"API_BASED_MODULES_DISABLED=false"},
			}
			require.NoError(t, node.Start(t.Context()))
			t.Cleanup(func() { node.Kill() })
			r.run(t, "python3", testenv.Path(t, "examples/helpdesk/existing.py"))

			for _, step := range blocks(t, testenv.Path(t, "docs/guides/"+firstGuide)) {
				if step.heading() == route.skipped {
					continue
				}
				switch text := r.withOwnPorts(step.text); step.language {
				case "sh":
					r.assertPrints(t, step, r.run(t, "bash", "-e", "-c", text))
				case "python":
					r.assertPrints(t, step, r.run(t, "python3", "-c", text))
				case "ini": // Weaviate's variables
					node.Stop()
					node.Binary, node.Env = testenv.Built(t, route.binary), append(node.Env, strings.Fields(text)...)
					require.NoError(t, node.Start(t.Context()))
				}
			}
		})
	}
}

// run runs a program that must succeed, and returns what it printed. What it left in the background goes on.
func (r reader) run(t *testing.T, program string, args ...string) string {
	t.Helper()
	// env looks on the reader's PATH.
	command, printed := r.start(t, "env", append([]string{program}, args...)...)
	err := command.Wait()
	require.NoError(t, err, "%s\n%s", args, read(t, printed))
	return read(t, printed)
}

// heading returns the last heading before the block.
func (s *snippet) heading() string {
	found := heading.FindAllStringSubmatch(fenced.ReplaceAllString(s.before, ""), -1)
	return found[len(found)-1][1]
}
