package gpucheck

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"match2/internal/eval/timing"
	"match2/internal/render"
	"match2/onnx"
	"match2/reranker"
)

// listsPerSize give a median, and show a device that is slow on each new shape.
const listsPerSize = 3

// timedRow is one model on the lists of one size.
type timedRow struct {
	lists         []reranker.Request
	device, onCPU timing.Times
	err           error
}

func (c *check) time(ctx context.Context) ([]render.Table, error) {
	var rows []*timedRow
	for _, model := range c.Models {
		for _, size := range c.Sizes {
			rows = append(rows, &timedRow{lists: c.texts.lists(model, size, listsPerSize)})
		}
	}
	timeOn := func(device string, keep func(*timedRow, timing.Times)) error {
		c.OnStep("Timing on " + device)
		return c.using(device, "", "", func(engine *onnx.Engine) {
			for _, row := range rows {
				loadErr := engine.Load(row.lists[0].Model)
				times, err := timing.Lists(ctx, engine.Score, row.lists)
				row.err = cmp.Or(row.err, loadErr, err)
				keep(row, times)
			}
		})
	}
	if err := timeOn(c.Engine.Device, func(row *timedRow, times timing.Times) { row.device = times }); err != nil {
		return nil, err
	}
	if err := timeOn(cpu, func(row *timedRow, times timing.Times) { row.onCPU = times }); err != nil {
		return nil, err
	}
	device := c.Engine.Device
	table := render.Table{
		Title: "Milliseconds for a list",
		Head:  []string{"", "Candidates", "Uncached: " + device, "slowest", "cpu", "Cached: " + device, "cpu", ""},
		Note: fmt.Sprintf("Medians of %d lists, each device in its default precision. Texts have from %d to %d words, "+
			"so nearly every batch has a new shape. A cached list has a new query.", listsPerSize, fewestWords,
			mostWords),
	}
	for _, row := range rows {
		table.Add(row.lists[0].Model, strconv.Itoa(len(row.lists[0].Candidates)),
			cell(row.device.Uncached.P50), cell(row.device.Uncached.P99), cell(row.onCPU.Uncached.P50),
			cell(row.device.Cached.P50), cell(row.onCPU.Cached.P50), c.verdict(row.err))
	}
	return []render.Table{table}, nil
}

func cell(milliseconds float64) string {
	if milliseconds == 0 {
		return render.None
	}
	return fmt.Sprintf("%.1f", milliseconds)
}
