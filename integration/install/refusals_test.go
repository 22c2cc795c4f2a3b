package install_test

import (
	"cmp"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pathWith returns a PATH whose first programs are these shell scripts.
func pathWith(t *testing.T, scripts map[string]string) string {
	folder := t.TempDir()
	for name, script := range scripts {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	}
	return "PATH=" + folder + string(os.PathListSeparator) + os.Getenv("PATH")
}

// pathOf returns a PATH with only these programs.
func pathOf(t *testing.T, programs ...string) string {
	folder := t.TempDir()
	for _, name := range programs {
		path, err := exec.LookPath(name)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(path, filepath.Join(folder, name)))
	}
	return "PATH=" + folder
}

func TestMakeNamesTheFixBeforeItBuildsAndLeavesNothing(t *testing.T) {
	c, prefix, taken := newClone(t), filepath.Join(t.TempDir(), "prefix"), t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(taken, "bin"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(taken, "bin", "weaviate"), []byte("stock"), 0o700))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	noPip := pathWith(t, map[string]string{"python3": `case "$*" in *pip*) echo No module named pip >&2; exit 1; esac`})

	for name, test := range map[string]struct {
		variable string
		args     []string
		message  string
	}{
		"another system":  {pathWith(t, map[string]string{"uname": "echo FreeBSD"}), []string{"demo"}, "FreeBSD is not supported; use Linux"},
		"no Go":           {pathOf(t, "uname"), []string{"install"}, "Go is missing; install Go 1."},
		"an old Go":       {pathWith(t, map[string]string{"go": "echo invalid go version >&2; exit 1"}), []string{"build"}, "invalid go version; install Go 1."},
		"no compiler":     {pathOf(t, "uname", "go"), []string{"build"}, "apt install build-essential"},
		"a bad compiler":  {"CC=false", []string{"-j4", "dist"}, "compiler false is missing or does not work"},
		"no cgo":          {"CGO_ENABLED=0", []string{"install"}, "unset CGO_ENABLED"},
		"no modules":      {"GOMODCACHE=" + t.TempDir(), []string{"build"}, "check the network and GOPROXY"},
		"no pip to fetch": {noPip, []string{"demo"}, "apt install python3-pip"},
		"no pip to ship":  {noPip, []string{"install"}, "apt install python3-pip"},
		"no pip to train": {noPip, []string{"test"}, "apt install python3-venv"},
		"no download":     {"", []string{"-j4", "install"}, "MATCH2_FETCH_FROM"},
		"no PyTorch":      {"", []string{"trainer"}, "the trainer was not installed. Check the network"},
		"a port in use":   {"", []string{"demo", "PORT=" + port}, "stop what listens there, or choose another"},
		"no port":         {"", []string{"demo", "PORT=http"}, "give a number, such as 8080"},
		"no data":         {"", []string{"demo", "DATA=nowhere"}, "set DATA to a Stack Exchange dump"},
		"stock Weaviate":  {"", []string{"install", "PREFIX=" + taken}, "move it away, or choose another PREFIX"},
	} {
		t.Run(name, func(t *testing.T) {
			outcome := c.make(t, []string{"PREFIX=" + prefix, cmp.Or(test.variable, "NOTHING=")}, test.args...)
			assert.NotZero(t, outcome.Code)
			assert.Contains(t, outcome.Stderr, test.message)
			for _, folder := range []string{"bin", ".build", ".venv", "dist"} {
				require.NoDirExists(t, filepath.Join(c.folder, folder))
			}
			assert.NoDirExists(t, prefix)
			assert.NoDirExists(t, c.home)
		})
	}
	assert.Equal(t, []string{"bin/weaviate"}, filesUnder(taken))

	outcome := c.make(t, []string{"MATCH2_FETCH_FROM=" + fetched(t, "runtime")}, "dist")
	assert.Contains(t, outcome.Stderr, "LICENSE of ONNX Runtime's wheel")
	assert.NoDirExists(t, filepath.Join(c.folder, "bin"))
}
