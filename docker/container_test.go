package docker_test

import (
	"fmt"
	"net"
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
)

const (
	imageUser = 10001
	subnet    = "10.99.0."
	patience  = 5 * time.Minute
)

func run(t *testing.T, words ...string) string {
	t.Helper()
	// It has no context, because it also runs during clean-up.
	return strings.TrimSpace(rig.Run(t, exec.Command(words[0], words[1:]...)).OK(t).Stdout)
}

// isolate gives the test a bridge that leads nowhere, as the images listen on every interface.
func isolate(t *testing.T) {
	t.Helper()
	if os.Getenv("MATCH2_TEST_IMAGES") == "" {
		t.Skip("needs buildah, root and the images; make test-images runs it")
	}
	addresses, err := net.InterfaceAddrs()
	require.NoError(t, err)
	require.Empty(t, addresses, "run it in a new network namespace, as make test-images does")
	run(t, "ip", "link", "add", "name", "bridge0", "up", "type", "bridge")
	t.Cleanup(func() { run(t, "ip", "link", "delete", "bridge0") })
	run(t, "ip", "address", "add", subnet+"1/24", "dev", "bridge0")
}

// container is a compose service under buildah, in a network namespace of its own.
type container struct {
	service
	name, address, namespace, id, root string
	mounts                             []string
	image                              imageConfig
	log                                string
	ended                              chan int
}

type imageConfig struct {
	Entrypoint, Cmd []string
	Healthcheck     struct{ Test []string }
}

// create makes the containers of one compose file, and starts none.
func create(t *testing.T, definitions map[string]service) map[string]*container {
	t.Helper()
	containers := map[string]*container{}
	hosts := "127.0.0.1 localhost\n"
	for name, definition := range definitions {
		c := &container{service: definition, name: name, address: fmt.Sprint(subnet, len(containers)+2)}
		containers[name], hosts = c, hosts+c.address+" "+name+"\n"
		c.id = run(t, "buildah", "from", "--pull-never", c.Image)
		t.Cleanup(func() { run(t, "buildah", "rm", c.id) })
		c.root = run(t, "buildah", "mount", c.id)
		config := run(t, "buildah", "inspect", "--format", "{{printf \"%s\" .Config}}", c.id)
		c.image = rig.Decode[struct{ Config imageConfig }](t, config).Config
		c.connect(t)
		c.mountVolumes(t)
	}
	// buildah's own hosts file is a mount, which the end of a health check would take away from the main process.
	for _, c := range containers {
		require.NoError(t, os.WriteFile(filepath.Join(c.root, "etc/hosts"), []byte(hosts), 0o644))
	}
	return containers
}

func (c *container) connect(t *testing.T) {
	t.Helper()
	c.namespace = fmt.Sprintf("match2-%d-%s", os.Getpid(), c.name)
	run(t, "ip", "netns", "add", c.namespace)
	run(t, "ip", "link", "add", "name", c.name, "master", "bridge0", "up",
		"type", "veth", "peer", "name", "eth0", "netns", c.namespace)
	t.Cleanup(func() {
		for _, process := range c.processes(t) {
			_ = syscall.Kill(process, syscall.SIGKILL) // It may have ended since.
		}
		run(t, "ip", "link", "delete", c.name)
		run(t, "ip", "netns", "delete", c.namespace)
	})
	run(t, "ip", "-n", c.namespace, "address", "add", c.address+"/24", "dev", "eth0")
	run(t, "ip", "-n", c.namespace, "link", "set", "lo", "up")
	run(t, "ip", "-n", c.namespace, "link", "set", "eth0", "up")
	run(t, "ip", "-n", c.namespace, "route", "add", "default", "via", subnet+"1")
}

func (c *container) mountVolumes(t *testing.T) {
	t.Helper()
	for _, volume := range c.Volumes {
		_, target, _ := strings.Cut(volume, ":")
		// A new volume takes the owner and mode of the image's folder.
		folder := filepath.Join(t.TempDir(), "volume")
		run(t, "cp", "-a", filepath.Join(c.root, target), folder)
		c.mounts = append(c.mounts, folder+":"+target)
	}
	if c.ReadOnly {
		// buildah has no read-only root, but these are all the other folders that the user may write.
		for _, target := range []string{"/tmp", "/var/tmp", "/home/match2", "/var/lib/weaviate"} {
			c.mounts = append(c.mounts, t.TempDir()+":"+target+":ro")
		}
	}
}

func (c *container) processes(t *testing.T) (ids []int) {
	t.Helper()
	for word := range strings.FieldsSeq(run(t, "ip", "netns", "pids", c.namespace)) {
		id, err := strconv.Atoi(word)
		require.NoError(t, err)
		ids = append(ids, id)
	}
	return ids
}

// command runs words in the container, as the image's user.
func (c *container) command(words ...string) *exec.Cmd {
	args := []string{"netns", "exec", c.namespace,
		"buildah", "run", "--isolation", "chroot", "--no-hosts", "--cap-drop", "all"}
	for name, value := range c.Environment {
		args = append(args, "--env", name+"="+value)
	}
	for _, mount := range c.mounts {
		args = append(args, "--volume", mount)
	}
	return exec.Command("ip", slices.Concat(args, []string{c.id, "--"}, words)...)
}

// main returns the image's entry point, with the service's command or else the image's.
func (c *container) main() *exec.Cmd {
	arguments := c.Command
	if arguments == nil {
		arguments = c.image.Cmd
	}
	return c.command(slices.Concat(c.image.Entrypoint, arguments)...)
}

// start returns once the image's own health check passes.
func (c *container) start(t *testing.T) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer log.Close()
	command := c.main()
	command.Stdout, command.Stderr = log, log
	require.NoError(t, command.Start())
	c.log, c.ended = log.Name(), make(chan int, 1)
	go func() {
		_ = command.Wait() // The exit code tells.
		c.ended <- command.ProcessState.ExitCode()
	}()
	require.Equal(t, "CMD", c.image.Healthcheck.Test[0])
	for deadline := time.Now().Add(patience); c.command(c.image.Healthcheck.Test[1:]...).Run() != nil; {
		require.True(t, len(c.ended) == 0 && time.Now().Before(deadline),
			"%s did not start:\n%s", c.name, read(t, c.log))
		time.Sleep(time.Second)
	}
}

// stop checks that the program is not root, and that it ends well within the service's grace period.
func (c *container) stop(t *testing.T) {
	t.Helper()
	processes := c.processes(t)
	at := slices.IndexFunc(processes, func(id int) bool {
		return strings.HasPrefix(read(t, fmt.Sprintf("/proc/%d/cmdline", id)), c.image.Entrypoint[0]+"\x00")
	})
	require.NotEqual(t, -1, at, "%s is not running:\n%s", c.name, read(t, c.log))
	assert.Contains(t, read(t, fmt.Sprintf("/proc/%d/status", processes[at])), fmt.Sprintf("\nUid:\t%d\t", imageUser))
	require.NoError(t, syscall.Kill(processes[at], syscall.SIGTERM))
	select {
	case code := <-c.ended:
		assert.Zero(t, code, "%s:\n%s", c.name, read(t, c.log))
	case <-time.After(c.StopGrace):
		t.Errorf("%s did not stop:\n%s", c.name, read(t, c.log))
	}
}
