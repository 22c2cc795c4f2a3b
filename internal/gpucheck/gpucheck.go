// Package gpucheck shows whether the models work on a machine's GPU: their scores, where their nodes ran,
// and their speed.
package gpucheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"match2/internal/bundle"
	"match2/internal/config"
	"match2/internal/render"
	"match2/onnx"
	"match2/reranker"
)

const (
	cpu = "cpu"
	// logitTolerance is a fifth of what int8 may cost on the CPU. It moves a score by at most 0.025.
	logitTolerance  = 0.1
	vectorTolerance = 1e-3
	// cacheBytes hold one list of the greatest size.
	cacheBytes = 1 << 30
)

// Options say what to check.
type Options struct {
	Engine onnx.Config // its Device is checked; "cpu" puts the CPU in the GPU's place
	Models []string
	Sizes  []int // of the lists
	OnStep func(string)
}

type check struct {
	Options
	words  []string // of the sample
	faults int
}

// Run writes each part of the report as it ends, so that a crash in a driver leaves what came before.
func Run(ctx context.Context, options Options, out io.Writer) (err error) {
	c := &check{Options: options}
	if c.words, err = sampleWords(ctx); err != nil {
		return err
	}
	c.Engine.CacheBytes, c.Engine.Store = cacheBytes, onnx.StoreConfig{}
	fmt.Fprintf(out, "match2 %s on %s\n", config.Release, c.describeDevice(ctx))
	for _, part := range []func(context.Context) ([]render.Table, error){c.compare, c.time} {
		tables, err := part(ctx)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		for _, table := range tables {
			table.WriteText(out)
		}
	}
	switch {
	case c.faults > 0:
		return fmt.Errorf("the check failed in %s", render.Count(c.faults, "row", "rows"))
	case c.Engine.Device == cpu:
		fmt.Fprintln(out, "\nPassed, with the CPU in the GPU's place. That says nothing about a GPU.")
	default:
		fmt.Fprintln(out, "\nPassed.")
	}
	return nil
}

func (c *check) describeDevice(ctx context.Context) string {
	if c.Engine.Device == cpu {
		return cpu
	}
	// A container may lack this program, and the check does not need it.
	found, _ := exec.CommandContext(ctx, "nvidia-smi", "--query-gpu=name,driver_version",
		"--format=csv,noheader").Output()
	return fmt.Sprintf("%s. GPUs and drivers: %s", c.Engine.Device,
		cmp.Or(render.Line(strings.TrimSpace(string(found))), "none listed by nvidia-smi"))
}

// using opens an engine for as long as use runs, so that one set of models is in memory at a time.
func (c *check) using(device, precision, profile string, use func(*onnx.Engine)) error {
	settings := c.Engine
	settings.Device, settings.Precision, settings.Profile = device, precision, profile
	engine, err := onnx.Open(settings)
	if err != nil {
		return err
	}
	use(engine)
	return engine.Close()
}

// verdict is the last cell of a row.
func (c *check) verdict(fault error) string {
	if fault == nil {
		return "ok"
	}
	c.faults++
	return "FAILED: " + fault.Error()
}

// output is a model's logits, or the values of sentence vectors.
type output struct {
	values []float64
	err    error
}

// outputs returns one for each model, and last that of the sentence vectors.
func (c *check) outputs(
	ctx context.Context, device, precision, profile string, request reranker.Request,
) (all []output, err error) {
	c.OnStep(fmt.Sprintf("Scoring on %s in %s", device, precision))
	err = c.using(device, precision, profile, func(engine *onnx.Engine) {
		for _, request.Model = range c.Models {
			result, err := engine.Score(ctx, request)
			logits := output{err: err}
			// The sigmoid would hide an error in a score near 0 or 1.
			for _, score := range result.Scores {
				logits.values = append(logits.values, math.Log(max(score.Value, 1e-15)/max(1-score.Value, 1e-15)))
			}
			all = append(all, logits)
		}
		vectors, err := engine.Embed(ctx, []string{request.Query, request.Candidates[0].Question})
		values := output{err: err}
		for _, value := range slices.Concat(vectors...) {
			values.values = append(values.values, float64(value))
		}
		all = append(all, values)
	})
	return all, err
}

func (c *check) compare(ctx context.Context) ([]render.Table, error) {
	folder, err := os.MkdirTemp("", "match2-gpu-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	request, precisions := listsOf(c.words, "", slices.Max(c.Sizes))[0], []string{bundle.Float16, bundle.Float32}
	// The GPU comes first, because a process keeps the first runtime library that it loads.
	got := map[string][]output{}
	for _, precision := range precisions {
		got[precision], err = c.outputs(ctx, c.Engine.Device, precision, filepath.Join(folder, precision), request)
		if err != nil {
			return nil, err
		}
	}
	exact, err := c.outputs(ctx, cpu, bundle.Float32, "", request)
	if err != nil {
		return nil, err
	}
	scores := render.Table{
		Title: "Scores, against the CPU's in fp32",
		Head:  []string{"", "Precision", "Largest difference", "Allowed", ""},
		Note: fmt.Sprintf("The differences are of the logits of %s.",
			render.Count(len(request.Candidates), "candidate", "candidates")),
	}
	add := func(name, precision string, row int, tolerance float64) {
		difference, fault := differenceOf(exact[row], got[precision][row], tolerance)
		scores.Add(name, precision, fmt.Sprintf("%.2g", difference), fmt.Sprint(tolerance), c.verdict(fault))
	}
	for row, model := range c.Models {
		for _, precision := range precisions {
			add(model, precision, row, logitTolerance)
		}
	}
	add("Sentence vectors", bundle.Float32, len(c.Models), vectorTolerance)
	return []render.Table{scores, c.placement(folder, precisions)}, nil
}

func differenceOf(exact, got output, tolerance float64) (largest float64, fault error) {
	if err := cmp.Or(got.err, exact.err); err != nil {
		return math.NaN(), err
	}
	for i, value := range exact.values {
		largest = max(largest, math.Abs(got.values[i]-value))
	}
	if largest > tolerance || math.IsNaN(largest) {
		return largest, errors.New("too far")
	}
	return largest, nil
}
