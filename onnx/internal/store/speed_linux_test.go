//go:build amd64 || arm64

package store

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	listLength, listCount = 50, 200
)

var (
	questions   = flag.Int("questions", 23_000, "questions in the smaller store; the larger has ten times as many")
	titleBytes  = flag.Int("title", 1_000, "bytes in a title's encoding")
	answerBytes = flag.Int("answer", 4_000, "bytes in an answer's encoding")
)

// BenchmarkStore reads lists of random candidates from a store and from one ten times as large, with no cache in front.
func BenchmarkStore(b *testing.B) {
	small, large := measureStore(b, *questions), measureStore(b, 10**questions)
	fmt.Printf("| Questions | %d | %d |\n|---|---|---|\n", *questions, 10**questions)
	for i, row := range small {
		fmt.Printf("| %s | %.1f | %.1f |\n", row.name, row.value, large[i].value)
	}
	b.ReportMetric(0, "ns/op")
}

type figure struct {
	name  string
	value float64
}

func measureStore(b *testing.B, count int) []figure {
	config := generateStore(b, count)
	defer os.RemoveAll(config.Folder)
	debug.FreeOSMemory()
	started := time.Now()
	s := Open(config, 1)
	defer s.Close()
	opening := millisecondsSince(started)

	lists := make([][]int, listCount)
	for i := range lists {
		for range listLength {
			title := 2 * rand.IntN(count)
			lists[i] = append(lists[i], title, title+1)
		}
	}
	var resident float64
	pass := func(fromDisk bool) (times []float64) {
		for _, list := range lists {
			if fromDisk {
				dropFromKernelCache(b, config.Folder)
			}
			times = append(times, readList(b, s, list))
			resident = max(resident, megabytes(b, "VmRSS"))
		}
		return slices.Sorted(slices.Values(times))
	}
	cold := pass(true)
	pass(false) // The kernel may not cache the whole store, but does cache these lists.
	warm := pass(false)
	const p50, p99 = listCount / 2, listCount * 99 / 100
	return []figure{
		{"50 candidates from the kernel's cache, p50, ms", warm[p50]}, {"The same, p99, ms", warm[p99]},
		{"50 candidates from the disk, p50, ms", cold[p50]}, {"The same, p99, ms", cold[p99]},
		{"Opening, ms", opening},
		{"Most resident memory, MB", resident},
		{"On disk for each question, KB", float64(s.Stats().Bytes) / 1e3 / float64(count)},
	}
}

func generateStore(b *testing.B, count int) Config {
	folder, needed := b.TempDir(), int64(count*(*titleBytes+*answerBytes))
	if spare, _ := spareDiskBytes(folder, 100); spare < 2*needed {
		b.Skipf("needs %d MB free in TMPDIR", 2*needed/1e6)
	}
	config := Config{Folder: folder, Bytes: uint64(2*needed + logBytes), Warn: func(err error) { b.Error(err) }}
	s := Open(config, 1)
	defer s.Close()
	var batch []Candidate
	for i := range count {
		title, answer := make([]byte, *titleBytes), make([]byte, *answerBytes)
		binary.LittleEndian.PutUint64(title, uint64(2*i))
		binary.LittleEndian.PutUint64(answer, uint64(2*i+1))
		batch = append(batch, Candidate{rand.Int64(), map[Key][]byte{keyOf(2 * i): title, keyOf(2*i + 1): answer}})
		if len(batch) == 2000 || i == count-1 {
			require.NoError(b, s.Put(forum, batch))
			batch = nil
		}
	}
	return config
}

// readList returns the milliseconds that the numbered values took.
func readList(b *testing.B, s *Store, numbers []int) float64 {
	var keys []Key
	for _, number := range numbers {
		keys = append(keys, keyOf(number))
	}
	started := time.Now()
	for i, value := range s.Get(keys) {
		if value == nil || binary.LittleEndian.Uint64(value) != uint64(numbers[i]) {
			b.Fatalf("value %d is missing or wrong", numbers[i])
		}
	}
	return millisecondsSince(started)
}

// dropFromKernelCache takes the database out of the kernel's cache, as if the store were far larger than memory.
func dropFromKernelCache(b *testing.B, folder string) {
	const dontNeed = 4
	names, _ := filepath.Glob(filepath.Join(folder, fileName))
	for _, name := range names {
		file, err := os.Open(name)
		require.NoError(b, err)
		_, _, errno := syscall.Syscall6(syscall.SYS_FADVISE64, file.Fd(), 0, 0, dontNeed, 0, 0)
		require.Zero(b, errno)
		file.Close()
	}
}

func millisecondsSince(start time.Time) float64 { return time.Since(start).Seconds() * 1000 }

func megabytes(b *testing.B, field string) float64 {
	status, err := os.ReadFile("/proc/self/status")
	require.NoError(b, err)
	_, rest, _ := strings.Cut(string(status), field+":")
	var kibibytes float64
	_, err = fmt.Sscan(rest, &kibibytes)
	require.NoError(b, err)
	return kibibytes * 1024 / 1e6
}
