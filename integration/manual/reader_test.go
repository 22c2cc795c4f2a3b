package manual_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"match2/internal/config"
	"match2/internal/demo/localnode"
	"match2/tools/testenv"
)

// reader has an empty home folder, the weights, and ports that are free.
type reader struct {
	home, folder                     string // folder is the current one, at first the checkout
	env                              []string
	weaviate, grpc, service, appPort int
}

func newReader(t *testing.T) reader {
	r := reader{home: t.TempDir(), folder: testenv.Path(t, ".")}
	require.NoError(t, localnode.FreePorts(&r.weaviate, &r.grpc, &r.service, &r.appPort))
	weights, err := config.Home()
	require.NoError(t, err)
	packages, _ := filepath.Glob(testenv.Built(t, ".venv/lib") + "/*/site-packages")
	r.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + r.home, "MATCH2_HOME=" + weights,
		"MATCH2_WEAVIATE_URL=" + r.url(r.weaviate),
		fmt.Sprint("GRPC_PORT=", r.grpc), fmt.Sprint("SERVICE_PORT=", r.service),
		// pip finds that the packages of make's .venv satisfy it, and downloads nothing.
		"PYTHONPATH=" + strings.Join(append(packages, filepath.SplitList(os.Getenv("PYTHONPATH"))...), ":"),
		"PIP_NO_INDEX=1",
		// A nearly full disk must not stop the servers, which need a few megabytes.
		"DISK_USE_READONLY_PERCENTAGE=0", "MATCH2_STORE_DISK_PERCENT=100",
	}
	for _, name := range []string{
		"CLUSTER_GOSSIP_BIND_PORT", "CLUSTER_DATA_BIND_PORT", "RAFT_PORT", "RAFT_INTERNAL_RPC_PORT",
	} {
		port := 0
		require.NoError(t, localnode.FreePorts(&port))
		r.env = append(r.env, fmt.Sprint(name, "=", port))
	}
	return r
}

func (r reader) url(port int) string { return "http://127.0.0.1:" + strconv.Itoa(port) }

// withOwnPorts puts the reader's ports in the place of those that the guides name.
func (r reader) withOwnPorts(text string) string {
	return strings.NewReplacer(
		r.url(8080), r.url(r.weaviate),
		r.url(8000), r.url(r.appPort),
		"127.0.0.1:8090", fmt.Sprint("127.0.0.1:", r.service),
		"python app.py", fmt.Sprint("python app.py --port ", r.appPort),
		// The client's checks at start include asking PyPI for its newest version.
		"connect_to_local()",
		fmt.Sprintf("connect_to_local('127.0.0.1', %d, %d, skip_init_checks=True)", r.weaviate, r.grpc),
	).Replace(text)
}

// start runs a program, and returns the file that it prints to. All that it starts ends with the test.
func (r reader) start(t *testing.T, program string, args ...string) (command *exec.Cmd, printed string) {
	output, err := os.Create(filepath.Join(t.TempDir(), "printed"))
	require.NoError(t, err)
	defer output.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 15*time.Minute)
	command = exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env, command.Stdout, command.Stderr = r.folder, r.env, output, output
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	t.Cleanup(cancel)
	require.NoError(t, command.Start())
	t.Cleanup(func() { _ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }) // It fails if all have ended.
	return command, output.Name()
}
