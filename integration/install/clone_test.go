// Package install_test installs from a clone as a user would, with no network, and runs what was installed.
package install_test

import (
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/config"
	"match2/tools/testenv"
)

func TestMain(m *testing.M) { rig.Main(m) }

// repositoryURL commits the working tree to a repository of its own, so that what is tested is what would be committed.
func repositoryURL(t *testing.T) string {
	repository := filepath.Join(t.TempDir(), "match2.git")
	git(t, "init", "--bare", repository)
	place := []string{
		"--git-dir", repository, "--work-tree", ".", "-c", "user.name=test", "-c", "user.email=test@example.org",
		"-c", "maintenance.auto=false", // It would go on in the background, while the repository is cloned.
	}
	git(t, append(place, "add", "--all")...)
	git(t, append(place, "commit", "--message", "The working tree")...)
	return "file://" + repository
}

func git(t *testing.T, args ...string) {
	command := exec.Command("git", args...)
	command.Dir = testenv.Path(t, ".")
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	rig.Run(t, command).OK(t)
}

// clone is a checkout with an empty MATCH2_HOME.
type clone struct{ folder, home string }

func newClone(t *testing.T) clone {
	c := clone{filepath.Join(t.TempDir(), "a clone"), filepath.Join(t.TempDir(), "home")}
	git(t, "clone", repositoryURL(t), c.folder)
	return c
}

// withPrograms saves linking them again.
func (c clone) withPrograms(t *testing.T) clone {
	require.NoError(t, os.Symlink(filepath.Dir(testenv.Built(t, rig.WeaviateBinary)), filepath.Join(c.folder, "bin")))
	return c
}

// make takes the programs as they are, if the clone has them.
func (c clone) make(t *testing.T, variables []string, args ...string) rig.Outcome {
	command := exec.CommandContext(t.Context(), "make", args...)
	if _, err := os.Stat(filepath.Join(c.folder, "bin")); err == nil {
		command.Args = append(command.Args, "-o", rig.Match2Binary, "-o", rig.WeaviateBinary)
	}
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "MATCH2_") || strings.HasPrefix(variable, "MAKE") ||
			strings.HasPrefix(variable, "DESTDIR=")
	})
	command.Dir, command.Env = c.folder, slices.Concat(inherited, noNetwork(t), []string{"MATCH2_HOME=" + c.home},
		variables)
	return rig.Run(t, command)
}

// noNetwork sends every download to a proxy that hangs up.
func noNetwork(t *testing.T) (variables []string) {
	proxy, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { proxy.Close() })
	go func() {
		for {
			connection, err := proxy.Accept()
			if err != nil {
				return
			}
			connection.Close()
		}
	}()
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		variables = append(variables, name+"=http://"+proxy.Addr().String())
	}
	return append(variables, "NO_PROXY=", "no_proxy=", "GOPROXY=off", "PIP_NO_INDEX=1", "PIP_FIND_LINKS=",
		"PIP_CONFIG_FILE="+os.DevNull)
}

// fetched is a folder of this machine's MATCH2_HOME, which stands for files copied in by hand.
func fetched(t *testing.T, name string) string {
	env, err := config.Load()
	require.NoError(t, err)
	return filepath.Join(env.Home, name)
}

// runtimeByHand gathers the library, and its notices from the trainer's copy of the same wheel.
func runtimeByHand(t *testing.T) string {
	folder := t.TempDir()
	for _, pattern := range []string{
		filepath.Join(fetched(t, "runtime"), "*"),
		filepath.Join(sitePackages(t), "onnxruntime", "LICENSE"),
		filepath.Join(sitePackages(t), "onnxruntime", "ThirdPartyNotices.txt"),
	} {
		files, _ := filepath.Glob(pattern)
		require.NotEmpty(t, files, pattern)
		for _, file := range files {
			require.NoError(t, os.Symlink(file, filepath.Join(folder, filepath.Base(file))))
		}
	}
	return folder
}

func sitePackages(t *testing.T) string {
	folders, _ := filepath.Glob(filepath.Join(testenv.Built(t, ".venv"), "lib", "python*", "site-packages"))
	require.Len(t, folders, 1)
	return folders[0]
}

// filesUnder lists all but folders, and nothing if there is no such folder.
func filesUnder(folder string) (files []string) {
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, name)
		}
		return err
	})
	return files
}
