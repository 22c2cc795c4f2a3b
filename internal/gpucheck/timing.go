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
	lists []reranker.Request
	times [2]timing.Times // on the device, and on the CPU
	err   error
}

func (c *check) time(ctx context.Context) ([]render.Table, error) {
	var rows []*timedRow
	for _, model := range c.Models {
		for _, size := range c.Sizes {
			rows = append(rows, &timedRow{lists: listsOf(c.words, model, size)})
		}
	}
	for i, device := range []string{c.Engine.Device, cpu} {
		c.OnStep("Timing on " + device)
		err := c.using(device, "", "", func(engine *onnx.Engine) {
			for _, row := range rows {
				if row.err = cmp.Or(row.err, engine.Load(row.lists[0].Model)); row.err == nil {
					row.times[i], row.err = timing.Lists(ctx, engine.Score, row.lists)
				}
			}
		})
		if err != nil {
			return nil, err
		}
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
		onDevice, onCPU := row.times[0], row.times[1]
		table.Add(row.lists[0].Model, strconv.Itoa(len(row.lists[0].Candidates)),
			cell(onDevice.Uncached.P50), cell(onDevice.Uncached.P99), cell(onCPU.Uncached.P50),
			cell(onDevice.Cached.P50), cell(onCPU.Cached.P50), c.verdict(row.err))
	}
	return []render.Table{table}, nil
}

func cell(milliseconds float64) string {
	if milliseconds == 0 {
		return render.None
	}
	return fmt.Sprintf("%.1f", milliseconds)
}
