// Package localnode runs Weaviate and match2 serve as child processes on loopback, for the demo and the tests.
package localnode

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	startTimeout = 3 * time.Minute
	stopTimeout  = 40 * time.Second
	quotedLines  = 5
)

// Process is a running server.
type Process struct {
	LogFile string
	command *exec.Cmd
	ended   chan struct{}
}

// passedOn are the only variables that a child inherits, so that none meant for another Weaviate reaches it.
var passedOn = []string{
	"PATH", "HOME", "TMPDIR", "XDG_CACHE_HOME", "LD_LIBRARY_PATH",
	"MATCH2_HOME", "MATCH2_ONNXRUNTIME", "MATCH2_DEVICE", "MATCH2_THREADS", "MATCH2_CACHE_SIZE",
	"MATCH2_PRECISION", "MATCH2_GPU_MEMORY", "MATCH2_STORE_SIZE",
}

// launch returns once readyURL answers. After an error, the process has ended.
func launch(ctx context.Context, binary string, args, env []string, logFile, readyURL string) (*Process, error) {
	log, err := os.OpenFile(logFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains(passedOn, name)
	})
	command := exec.Command(binary, args...)
	// The store lies beside the log, so that it starts empty and is deleted with it.
	ownStore := []string{
		"MATCH2_STORE=" + filepath.Join(filepath.Dir(logFile), "store"), "MATCH2_STORE_DISK_PERCENT=100",
	}
	command.Env = slices.Concat(inherited, ownStore, env, []string{"DISABLE_TELEMETRY=true", "ORT_DISABLE_TELEMETRY=1"})
	command.Stdout, command.Stderr, command.SysProcAttr = log, log, diesWithParent()
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("%w; run `make build`", err)
	}
	p := &Process{logFile, command, make(chan struct{})}
	go func() {
		_ = command.Wait() // ExitCode tells how it ended
		close(p.ended)
	}()
	return p, p.await(ctx, readyURL)
}

func (p *Process) await(ctx context.Context, url string) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for !answers(ctx, url) {
		select {
		case <-p.ended:
			return fmt.Errorf("%s ended before it was ready:\n%s", p.command.Path, p.lastLines())
		case <-ctx.Done():
			p.Kill()
			return fmt.Errorf("%s did not become ready: %w\n%s", p.command.Path, ctx.Err(), p.lastLines())
		case <-time.After(100 * time.Millisecond):
		}
	}
	return nil
}

func answers(ctx context.Context, url string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return false
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	response.Body.Close()
	return response.StatusCode/100 == 2
}

func (p *Process) lastLines() string {
	content, _ := os.ReadFile(p.LogFile) // Without a log, there is nothing to quote.
	lines := strings.Split(strings.TrimSpace(string(content)), "\n")
	return strings.Join(lines[max(0, len(lines)-quotedLines):], "\n")
}

// PID returns the process's id.
func (p *Process) PID() int { return p.command.Process.Pid }

// Ended is closed once the process is gone.
func (p *Process) Ended() <-chan struct{} { return p.ended }

// Stop sends SIGTERM, waits, and returns the exit code. A process that does not end in time is killed.
func (p *Process) Stop() int {
	_ = p.command.Process.Signal(syscall.SIGTERM) // fails only if it has ended
	select {
	case <-p.ended:
	case <-time.After(stopTimeout):
		p.Kill()
	}
	return p.command.ProcessState.ExitCode()
}

// Kill ends the process at once.
func (p *Process) Kill() {
	_ = p.command.Process.Kill() // fails only if it has ended
	<-p.ended
}
