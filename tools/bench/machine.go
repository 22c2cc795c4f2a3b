package bench

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

const cpu = "cpu"

// deviceName drops what follows the name in an engine's description.
func deviceName(description string) string {
	name, _, _ := strings.Cut(description, ",")
	return name
}

func hardware(ctx context.Context, device string) string {
	text := fmt.Sprintf("%s, %d logical cores", cmp.Or(procField("cpuinfo", "model name"), runtime.GOARCH), runtime.NumCPU())
	if total := procBytes("meminfo", "MemTotal"); total > 0 {
		text += ", " + humanize.IBytes(total)
	}
	if index, isCUDA := strings.CutPrefix(device, "cuda:"); isCUDA {
		// nvidia-smi ignores CUDA_VISIBLE_DEVICES.
		if n, _ := strconv.Atoi(index); os.Getenv("CUDA_VISIBLE_DEVICES") != "" {
			visible := strings.Split(os.Getenv("CUDA_VISIBLE_DEVICES"), ",")
			index = visible[min(n, len(visible)-1)]
		}
		if name, err := exec.CommandContext(ctx, "nvidia-smi", "--id="+index, "--query-gpu=name", "--format=csv,noheader").Output(); err == nil {
			text += ", " + strings.TrimSpace(string(name))
		}
	}
	return text
}

// peakMemory returns the most that a process has had resident, or 0 where there is no /proc.
func peakMemory(pid int) uint64 { return procBytes(fmt.Sprintf("%d/status", pid), "VmHWM") }

func procBytes(file, field string) uint64 {
	kibibytes, _ := strconv.ParseUint(strings.TrimSuffix(procField(file, field), " kB"), 10, 64)
	return kibibytes << 10
}

func procField(file, field string) string {
	content, _ := os.ReadFile("/proc/" + file)
	for line := range strings.Lines(string(content)) {
		if name, value, _ := strings.Cut(line, ":"); strings.TrimSpace(name) == field {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
