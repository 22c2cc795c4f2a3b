package gpucheck

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"match2/internal/render"
	"match2/onnx"
	"match2/reranker"
)

// listsPerSize give a median, and show a device that is slow on each new shape.
const listsPerSize = 3

// timing is a model's milliseconds on the lists of one size, fastest first.
type timing struct {
	uncached, cached []float64
	err              error
}

func (c *check) time(ctx context.Context) ([]render.Table, error) {
	lists := map[int][]reranker.Request{}
	for _, size := range c.Sizes {
		for range listsPerSize {
			lists[size] = append(lists[size], c.texts.list(size))
		}
	}
	var timings [2][]timing // of the device and of the CPU, by row
	for i, device := range []string{c.Engine.Device, cpu} {
		c.OnStep("Timing on " + device)
		err := c.using(device, "", "", func(engine *onnx.Engine) {
			for _, model := range c.Models {
				for _, size := range c.Sizes {
					timings[i] = append(timings[i], timeLists(ctx, engine, model, lists[size]))
				}
			}
		})
		if err != nil {
			return nil, err
		}
	}
	table := render.Table{
		Title: "Milliseconds for a list",
		Head:  []string{"", "Candidates", "Uncached: " + c.Engine.Device, "slowest", "cpu", "Cached: " + c.Engine.Device, "cpu", ""},
		Note: fmt.Sprintf("Medians of %d lists, each device in its default precision. Texts have from %d to %d words, so nearly every batch "+
			"has a new shape. A cached list has a new query.", listsPerSize, fewestWords, mostWords),
	}
	for row, device := range timings[0] {
		onCPU := timings[1][row]
		cells := []string{strconv.Itoa(c.Sizes[row%len(c.Sizes)])}
		for _, column := range [][]float64{device.uncached, device.uncached[max(0, len(device.uncached)-1):], onCPU.uncached, device.cached, onCPU.cached} {
			cells = append(cells, median(column))
		}
		table.Add(c.Models[row/len(c.Sizes)], append(cells, c.verdict(cmp.Or(device.err, onCPU.err)))...)
	}
	return []render.Table{table}, nil
}

func median(sorted []float64) string {
	if len(sorted) == 0 {
		return render.None
	}
	return fmt.Sprintf("%.1f", sorted[len(sorted)/2])
}

func timeLists(ctx context.Context, engine *onnx.Engine, model string, lists []reranker.Request) (t timing) {
	if err := engine.Load(model); err != nil {
		return timing{err: err}
	}
	timed := func(request reranker.Request) (milliseconds float64, cachedTexts int) {
		started := time.Now()
		result, err := engine.Score(ctx, request)
		t.err = cmp.Or(t.err, err)
		return 1000 * time.Since(started).Seconds(), result.Stats.CachedTexts
	}
	for i, request := range lists {
		// Models may share an encoder, but tenants share nothing.
		request.Model, request.Tenant = model, fmt.Sprint(model, len(request.Candidates), i)
		took, _ := timed(request)
		t.uncached = append(t.uncached, took)
		// A model that has shown that it keeps nothing is not asked again.
		if i == 0 || len(t.cached) > 0 {
			request.Query += " again"
			if took, cachedTexts := timed(request); cachedTexts > 0 {
				t.cached = append(t.cached, took)
			}
		}
	}
	slices.Sort(t.uncached)
	slices.Sort(t.cached)
	return t
}
