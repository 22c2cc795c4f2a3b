package bench

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"match2/internal/bundle"
	"match2/internal/config"
	"match2/internal/dataset/archive"
)

const keptFolder = ".build/bench"

// bench is one run.
type bench struct {
	options
	env        config.Env
	model      *bundle.Bundle
	pairTokens int
	threads    int
	device     string
	folder     string // what is kept between runs
	progress   io.Writer

	questions []archive.Question
	titles    []string
	workload  workload
	tickets   workload
	server    *server
	fleet     *fleet
	workers   map[string]*worker // by process
	entrants  []*entrant
	stops     []func()

	results  map[cell]*result
	failures []error
}

func run(ctx context.Context, o options, output, progress io.Writer) error {
	started := time.Now()
	b := &bench{options: o, progress: progress, workers: map[string]*worker{}, results: map[cell]*result{}}
	defer func() {
		for _, stop := range slices.Backward(b.stops) {
			stop()
		}
	}()
	if err := b.prepare(ctx); err != nil {
		return err
	}
	stored, err := b.measureStorage(ctx)
	if err != nil {
		return err
	}
	for _, c := range b.choose(b.device) {
		if err := b.enter(ctx, c); err != nil {
			return fmt.Errorf("starting %s: %w", c.name, err)
		}
	}
	if b.measure(ctx); ctx.Err() != nil {
		return ctx.Err()
	}
	b.report(ctx, output, stored, time.Since(started))
	return errors.Join(b.failures...)
}

func (b *bench) prepare(ctx context.Context) (err error) {
	var queries []archive.Question
	if b.questions, queries, b.titles, err = readSet(b.options); err != nil {
		return err
	}
	if b.env, err = config.Load(); err != nil {
		return err
	}
	home := bundle.Home(b.env.Home)
	if b.model, err = home.Open(b.modelName); err != nil {
		return err
	}
	rival, err := home.Open(crossEncoder)
	if err != nil {
		return err
	}
	b.pairTokens, b.threads = rival.Encoders[0].Questions.Tokens, cmp.Or(b.env.Threads, runtime.GOMAXPROCS(0))
	if err := b.chooseDevice(ctx); err != nil {
		return err
	}
	name := digest(b.questions)
	if b.folder, err = filepath.Abs(filepath.Join(keptFolder, name)); err != nil {
		return err
	}
	if err := os.MkdirAll(b.folder, 0o750); err != nil {
		return err
	}
	if b.workload, err = b.loadWorkload(ctx, queries); err == nil {
		b.tickets = b.workload.asTickets(b.specialSize())
	}
	return err
}

// chooseDevice has the engine resolve MATCH2_DEVICE, so that Python does not take a GPU that the engine lacks.
func (b *bench) chooseDevice(ctx context.Context) error {
	if b.device = b.env.Device; b.device == cpu {
		return nil
	}
	probe, err := b.startWorker(ctx, contender{model: match2})
	if err != nil {
		return fmt.Errorf("opening the engine: %w", err)
	}
	probe.stop()
	b.device = deviceName(probe.RunsOn)
	return nil
}

func (b *bench) enter(ctx context.Context, c contender) (err error) {
	e := &entrant{contender: c, warmSizes: map[int]bool{}}
	b.entrants = append(b.entrants, e)
	if c.host == inWeaviate {
		server, err := b.weaviate(ctx)
		if err != nil {
			return err
		}
		e.player = searcher{server, c, b.workload.Lists}
		e.runsOn, err = describeEngine(b.env, b.device, b.modelName)
		return err
	}
	fmt.Fprintln(b.progress, "Starting", c.name)
	if c.host == inReplicas {
		if e.player, err = b.replicate(ctx, c, b.specialSize()); err == nil {
			e.runsOn, err = describeEngine(b.env, b.device, c.model)
		}
		return err
	}
	w := b.workers[c.processName()]
	if w == nil {
		if w, err = b.startWorker(ctx, c); err != nil {
			return err
		}
		b.workers[c.processName()], b.stops = w, append(b.stops, w.stop)
	}
	e.player, e.runsOn = w, w.RunsOn
	return nil
}

// digest names what is kept after what it was made from.
func digest(source any) string {
	hash := sha256.New()
	fmt.Fprint(hash, source)
	return fmt.Sprintf("%x", hash.Sum(nil)[:6])
}
