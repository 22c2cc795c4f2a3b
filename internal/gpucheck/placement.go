package gpucheck

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"match2/internal/render"
)

// heavyOperator matches the nodes that do an encoder's work. ONNX Runtime keeps sums of shapes on the CPU by design.
var heavyOperator = regexp.MustCompile(`Attention|MatMul|Gemm|Softmax|Rotary|Norm|Gelu`)

// runs counts the runs of nodes in ONNX Runtime's profiles.
type runs struct {
	onDevice  int
	elsewhere []string // the distinct operators
}

// placement reads the profiles in folder, whose names start with their precision.
func (c *check) placement(folder string, precisions []string) render.Table {
	table := render.Table{
		Title: "Where the encoders' nodes ran",
		Head:  []string{"", "Encoders", "Runs on " + c.Engine.Device, "Elsewhere", ""},
		Note:  "No attention, matrix product, normalization or activation may run elsewhere.",
	}
	provider := "CUDAExecutionProvider"
	if c.Engine.Device == cpu {
		provider = "CPUExecutionProvider"
	}
	for _, precision := range precisions {
		profiles, _ := fs.Glob(os.DirFS(folder), precision+"*") // fails only on a bad pattern
		counted, fault := countRuns(os.DirFS(folder), profiles, provider)
		elsewhere := cmp.Or(strings.Join(counted.elsewhere, " "), render.None)
		table.Add(precision, strconv.Itoa(len(profiles)), strconv.Itoa(counted.onDevice), elsewhere, c.verdict(fault))
	}
	return table
}

func countRuns(folder fs.FS, profiles []string, provider string) (counted runs, _ error) {
	worked := false
	for _, profile := range profiles {
		var events []struct {
			Args struct {
				Operator string `json:"op_name"`
				Provider string
			}
		}
		content, err := fs.ReadFile(folder, profile)
		if err == nil {
			err = json.Unmarshal(content, &events)
		}
		if err != nil {
			return counted, fmt.Errorf("a profile cannot be read: %w", err)
		}
		for _, event := range events {
			if node := event.Args; node.Provider == provider {
				counted.onDevice++
				worked = worked || heavyOperator.MatchString(node.Operator)
			} else if node.Provider != "" && !slices.Contains(counted.elsewhere, node.Operator) {
				counted.elsewhere = append(counted.elsewhere, node.Operator)
			}
		}
	}
	if i := slices.IndexFunc(counted.elsewhere, heavyOperator.MatchString); i >= 0 {
		return counted, fmt.Errorf("%s ran elsewhere", counted.elsewhere[i])
	}
	if !worked {
		return counted, errors.New("the profiles show no work on the device")
	}
	return counted, nil
}
