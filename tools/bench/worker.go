package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"match2/internal/bundle"
)

const (
	workerCommand = "worker"
	python        = ".venv/bin/python"
)

// worker is a contender in a process of its own, so that its memory can be told apart. It reads lines of
// JSON: a setup, which it answers with a greeting, then rounds, which it times itself and answers with outcomes.
type worker struct {
	greeting
	command *exec.Cmd
	input   io.WriteCloser
	replies *json.Decoder
}

type setup struct {
	workload
	Tickets    workload `json:"tickets"`
	Titles     []string `json:"titles"` // for unseen queries
	Model      string   `json:"model"`
	Device     string   `json:"device"`
	Threads    int      `json:"threads"`
	PairTokens int      `json:"pair_tokens"`
	Profile    string   `json:"profile"`
}

type greeting struct {
	RunsOn string `json:"runs_on"`
}

func (b *bench) startWorker(ctx context.Context, c contender) (*worker, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, self, workerCommand)
	if c.host == inPython {
		command = exec.CommandContext(ctx, python, "-m", "match2_train.bench_worker")
	}
	threads := strconv.Itoa(b.threads)
	command.Env = slices.Concat(os.Environ(), b.variables(c),
		[]string{"OMP_NUM_THREADS=" + threads, "RAYON_NUM_THREADS=" + threads, "HF_HUB_DISABLE_PROGRESS_BARS=1"})
	command.Stderr = b.progress
	w := &worker{command: command}
	if w.input, err = command.StdinPipe(); err != nil {
		return nil, err
	}
	output, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	w.replies = json.NewDecoder(output)
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("%w; run `make bench`", err)
	}
	s := setup{
		workload: b.workload, Tickets: b.tickets, Titles: b.titles,
		Model: c.model, Device: b.device, Threads: b.threads, PairTokens: b.pairTokens,
	}
	if c.tickets && c.host == inPython {
		s.workload, s.PairTokens = s.Tickets, 2*ticketTokens
	}
	if c.questionOnly {
		s.workload = s.withoutAnswers()
	}
	if b.profiles != "" {
		s.Profile = filepath.Join(b.profiles, c.processName()+".pprof")
	}
	if err := w.ask(s, &w.greeting); err != nil {
		w.stop()
		return nil, err
	}
	return w, nil
}

// variables configure the engine of a contender, in a worker or in Weaviate.
func (b *bench) variables(c contender) []string {
	device, precision := b.device, c.precision
	if precision == "" {
		precision = b.env.Precision
	}
	if precision == bundle.Int8 {
		device = cpu
	}
	variables := []string{"MATCH2_DEVICE=" + device, "MATCH2_PRECISION=" + precision, "MATCH2_THREADS=" + strconv.Itoa(b.threads)}
	if c.caching != inMemory {
		variables = append(variables, "MATCH2_CACHE_SIZE=0")
	}
	if c.caching == nowhere {
		return append(variables, "MATCH2_STORE_SIZE=0")
	}
	// The store outlasts the run, so the next one warms up quickly.
	return append(variables, "MATCH2_STORE="+filepath.Join(b.folder, "store-"+c.processName()))
}

func (w *worker) ask(message, reply any) error {
	err := json.NewEncoder(w.input).Encode(message)
	if err == nil {
		err = w.replies.Decode(reply)
	}
	if err != nil {
		return fmt.Errorf("its process ended; see its messages above (%w)", err)
	}
	return nil
}

func (w *worker) play(_ context.Context, r round) (o outcome, err error) {
	err = w.ask(r, &o)
	return o, err
}

func (w *worker) pid() int { return w.command.Process.Pid }

func (w *worker) stop() {
	w.input.Close()
	_ = w.command.Wait() // a worker reports its own failure
}
