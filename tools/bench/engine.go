package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/pprof"

	"match2/internal/bundle"
	"match2/internal/config"
	"match2/onnx"
)

// serveRounds is a worker's side, for the contenders that run in our engine.
func serveRounds(ctx context.Context, input io.Reader, output io.Writer) error {
	messages, replies := json.NewDecoder(input), json.NewEncoder(output)
	var s setup
	if err := messages.Decode(&s); err != nil {
		return err
	}
	env, err := config.Load()
	if err != nil {
		return err
	}
	warn := func(err error) { fmt.Fprintln(os.Stderr, "bench:", err) }
	settings, err := onnx.ConfigFromEnv()
	if err != nil {
		return err
	}
	settings.Warn, settings.Store = warn, onnx.StoreConfig(env.StoreOf(workerCommand, warn))
	engine, err := onnx.Open(settings)
	if err != nil {
		return err
	}
	defer engine.Close()
	runsOn, err := describeEngine(env, engine.Device(), s.Model)
	if err == nil {
		err = replies.Encode(greeting{runsOn})
	}
	if err != nil {
		return err
	}
	queries := &unseen{titles: s.Titles}
	defer pprof.StopCPUProfile()
	for {
		var r round
		if err := messages.Decode(&r); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if s.Profile != "" && !r.WarmUp {
			if err := startProfile(s.Profile); err != nil {
				return err
			}
			s.Profile = ""
		}
		reads := engine.StoreStats().Read
		o, err := s.play(ctx, r, askingAnew(engine, queries, r))
		if err == nil {
			o.DiskReads = int(engine.StoreStats().Read - reads)
			err = replies.Encode(o)
		}
		if err != nil {
			return err
		}
	}
}

func (s setup) play(ctx context.Context, r round, score scoring) (outcome, error) {
	lists := s.workload
	if r.Tickets {
		lists = s.Tickets
	}
	if r.Beside != (neighbour{}) {
		return r.Beside.beside(ctx, lists.requests(s.Model, r.Size), lists.requests(r.Beside.Model, min(r.Beside.Size, r.Size)), score)
	}
	return drive(ctx, r, lists.requests(s.Model, r.Size), score)
}

// describeEngine gives the device and the precision that a model is really served in.
func describeEngine(env config.Env, device, model string) (string, error) {
	b, err := bundle.Home(env.Home).Open(model)
	if err != nil {
		return "", err
	}
	precision, err := bundle.PrecisionFor(env.Precision, deviceName(device) != cpu)
	if err != nil {
		return "", err
	}
	return device + ", " + b.In(precision).Precision, nil
}

// startProfile leaves its file open until the worker ends.
func startProfile(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return pprof.StartCPUProfile(file)
}
