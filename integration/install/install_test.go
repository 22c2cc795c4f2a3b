package install_test

import (
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/bundle"
	"match2/internal/demo/localnode"
	"match2/tools/testenv"
)

// user has an empty home, no network and nothing on PATH.
type user struct{ home string }

func (u user) run(t *testing.T, variables []string, program string, args ...string) rig.Outcome {
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Env = u.home, append(append(noNetwork(t), "PATH=", "HOME="+u.home), variables...)
	return rig.Run(t, command)
}

func TestTheArchiveRunsTheDemoAnywhere(t *testing.T) {
	t.Parallel()
	c, output := newClone(t).withPrograms(t), t.TempDir()
	c.make(t, []string{"MATCH2_FETCH_FROM=" + runtimeByHand(t)}, "dist", "DIST="+output).OK(t)
	require.NoError(t, os.RemoveAll(c.folder))
	require.NoError(t, os.RemoveAll(c.home))
	written := filesUnder(output)
	require.Len(t, written, 2)
	archive := filepath.Join(output, written[0])
	assert.Equal(t, fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(t, archive))), written[0]),
		read(t, archive+".sha256"))

	elsewhere, u := filepath.Join(t.TempDir(), "some where"), user{t.TempDir()}
	require.NoError(t, os.Mkdir(elsewhere, 0o700))
	rig.Run(t, exec.Command("tar", "-xzf", archive, "-C", elsewhere)).OK(t)
	folder, link := filepath.Join(elsewhere, strings.TrimSuffix(written[0], ".tar.gz")), filepath.Join(u.home, "link")
	assertLicensed(t, folder)
	assertLinksLeadSomewhere(t, folder)
	assertPipInstallsTheTrainer(t, filepath.Join(folder, "train"))
	require.NoError(t, os.Symlink(filepath.Join(folder, "match2"), link))

	withoutWeights := u.run(t, nil, link, "demo")
	assert.Equal(t, 1, withoutWeights.Code)
	assert.Contains(t, withoutWeights.Stderr, "match2 fetch --from FOLDER")
	assert.Equal(t, []string{"link"}, filesUnder(u.home))

	printed := u.run(t, []string{"MATCH2_FETCH_FROM=" + fetched(t, "pretrained")}, link, "demo",
		"--report=").OK(t).Stdout
	assert.Regexp(t, `search  ✗ .*\n  Match²  ✓ .*\(\S+, or \S+ without its answer\)\n  answer +\w`, printed)
	for _, next := range []string{"examples/helpdesk/run", "docs/guides/own-collection.md"} {
		assert.Contains(t, printed, filepath.Join(folder, next))
		assert.FileExists(t, filepath.Join(folder, next))
	}
	for _, script := range []string{"run", "servers"} {
		_, err := exec.LookPath(filepath.Join(folder, "examples", "helpdesk", script))
		assert.NoError(t, err)
	}
	assert.NotContains(t, strings.Join(filesUnder(u.home), "\n"), "libonnxruntime",
		"both programs load the archive's library")
}

func assertLinksLeadSomewhere(t *testing.T, folder string) {
	relativeLink := regexp.MustCompile(`\]\(([^:#)]+)[#)]`)
	for _, page := range filesUnder(folder) {
		if filepath.Ext(page) != ".md" || strings.HasPrefix(page, "licenses/") {
			continue
		}
		for _, link := range relativeLink.FindAllStringSubmatch(read(t, filepath.Join(folder, page)), -1) {
			_, err := os.Stat(filepath.Join(folder, filepath.Dir(page), link[1]))
			assert.NoError(t, err, page)
		}
	}
}

func assertLicensed(t *testing.T, folder string) {
	onnxRuntime := "licenses/onnxruntime@" + bundle.RuntimeVersion
	for file, part := range map[string]string{
		"LICENSE": "Apache License", "THIRD_PARTY_NOTICES.md": "Weaviate B.V.", "licenses/go/LICENSE": "The Go Authors",
		onnxRuntime + "/LICENSE": "Microsoft", onnxRuntime + "/ThirdPartyNotices.txt": "protobuf",
	} {
		assert.Contains(t, read(t, filepath.Join(folder, file)), part)
	}
	for _, program := range []string{"match2", "weaviate"} {
		info, err := buildinfo.ReadFile(filepath.Join(folder, program))
		require.NoError(t, err)
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path != "match2" {
				assert.NotEmpty(t, filesUnder(filepath.Join(folder, "licenses", module.Path+"@"+module.Version)),
					module.Path)
			}
		}
	}
}

func TestAStagedInstallationRunsOnceMovedAndUninstalls(t *testing.T) {
	t.Parallel()
	c, staging, prefix := newClone(t).withPrograms(t), t.TempDir(), filepath.Join(t.TempDir(), "my programs")
	// The library alone is enough here, though not for an archive, which others may get.
	byHand := []string{"MATCH2_FETCH_FROM=" + fetched(t, "runtime")}
	printed := c.make(t, byHand, "install", "PREFIX="+prefix, "DESTDIR="+staging).OK(t).Stdout
	assert.Contains(t, printed, "without ONNX Runtime's notices")
	assert.NoDirExists(t, prefix)
	require.NoError(t, os.Rename(filepath.Join(staging, prefix), prefix))

	u := user{t.TempDir()}
	home := []string{"MATCH2_HOME=" + u.home}
	u.run(t, home, filepath.Join(prefix, "bin", "match2"), "fetch", "match2", "--from", fetched(t, "pretrained")).OK(t)
	assert.NoDirExists(t, filepath.Join(u.home, "runtime"))
	node := localnode.Weaviate{
		Binary: filepath.Join(prefix, "bin", "weaviate"), Folder: t.TempDir(),
		Env: append(home, "ENABLE_MODULES=reranker-match2", "PATH=", "MATCH2_ONNXRUNTIME="),
	}
	require.NoError(t, node.Start(t.Context()))
	t.Cleanup(node.Kill)
	u.run(t, home, filepath.Join(prefix, "bin", "match2"), "import", "--url", node.URL(),
		testenv.Path(t, "examples/helpdesk/sample/tickets.jsonl")).OK(t)
	hits := rig.NodeOf(&node).Get(t, `{ Get { Question(bm25: {query: "reset my password"}, `+
		`limit: 3) { _additional { rerank { score } } } } }`)
	require.NotEmpty(t, hits)
	assert.Positive(t, hits[0].Score)

	c.make(t, nil, "uninstall", "PREFIX="+prefix).OK(t)
	assert.Empty(t, filesUnder(prefix))
}

func TestPipInstallsTheTrainerFromAGitURL(t *testing.T) {
	t.Parallel()
	assertPipInstallsTheTrainer(t, "git+"+repositoryURL(t)+"#subdirectory=train")
}

func assertPipInstallsTheTrainer(t *testing.T, source string) {
	target := t.TempDir()
	// The dependencies, and setuptools for the build, are those that make trainer has installed.
	pip := exec.CommandContext(t.Context(), testenv.Built(t, ".venv/bin/python"), "-m", "pip", "install", "--no-deps",
		"--no-build-isolation", "--no-cache-dir", "--no-compile", "--target", target, source)
	pip.Env = append(os.Environ(), noNetwork(t)...)
	rig.Run(t, pip).OK(t)

	for _, file := range filesUnder(testenv.Path(t, "train/match2_train")) {
		if !strings.Contains(file, "__pycache__") {
			assert.FileExists(t, filepath.Join(target, "match2_train", file))
		}
	}
	assert.Contains(t, read(t, filepath.Join(target, "bin", "match2-train")), "from match2_train.")
	licences, _ := filepath.Glob(filepath.Join(target, "*.dist-info", "licenses", "LICENSE"))
	require.Len(t, licences, 1)
	assert.Equal(t, read(t, testenv.Path(t, "LICENSE")), read(t, licences[0]))
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}
