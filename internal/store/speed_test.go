package store

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	titleBytes, answerBytes = 4_500, 25_000
	listLength, lists       = 50, 2000
)

var questions = flag.Int("questions", 23_000, "questions in BenchmarkStore's smaller store; the larger has ten times as many")

// BenchmarkStore reads lists of random candidates from a store and from one ten times as large, with no cache in front.
// The files are in the kernel's cache as far as they fit there.
func BenchmarkStore(b *testing.B) {
	small, large := measureStore(b, *questions), measureStore(b, 10**questions)
	fmt.Printf("%-24s %10d %10d %7s\n", "questions", *questions, 10**questions, "ratio")
	for i, name := range []string{"list of 50, p50 (ms)", "list of 50, p99 (ms)", "resident (MB)", "  of it anonymous (MB)", "on disk (MB)", "  a question (KB)"} {
		fmt.Printf("%-24s %10.2f %10.2f %7.2f\n", name, small[i], large[i], large[i]/small[i])
	}
	b.ReportMetric(0, "ns/op")
}

func measureStore(b *testing.B, count int) []float64 {
	folder := b.TempDir()
	defer os.RemoveAll(folder)
	needed := int64(count) * (titleBytes + answerBytes)
	handle, err := os.Open(folder)
	require.NoError(b, err)
	defer handle.Close()
	if _, free, _ := diskSpace(handle); free < 2*needed {
		b.Skipf("needs %d MB free in TMPDIR", 2*needed/1e6)
	}
	config := Config{Folder: folder, Bytes: uint64(needed * 3 / 2), Expiry: 30 * day, Warn: func(err error) { b.Error(err) }}
	s, noise := Open(config), rand.NewChaCha8([32]byte{})
	for i := range 2 * count {
		value := make([]byte, []int{titleBytes, answerBytes}[i%2])
		_, _ = noise.Read(value)
		binary.LittleEndian.PutUint64(value, uint64(i))
		for !s.Put(keyOf(i), value) {
			require.NoError(b, s.Flush(b.Context()))
		}
	}
	s.Close()

	debug.FreeOSMemory()
	s = Open(config)
	defer s.Close()
	var resident, anonymous []float64
	times := make([]float64, lists)
	for list := range times {
		var numbers [2 * listLength]int
		var keys [2 * listLength]Key
		for i, question := 0, 0; i < len(keys); i++ {
			if i%2 == 0 {
				question = rand.IntN(count)
			}
			numbers[i] = 2*question + i%2
			keys[i] = keyOf(numbers[i])
		}
		started := time.Now()
		for i, key := range keys {
			if value, found := s.Get(key); !found || binary.LittleEndian.Uint64(value) != uint64(numbers[i]) {
				b.Fatalf("value %d is missing or wrong", numbers[i])
			}
		}
		times[list] = time.Since(started).Seconds() * 1000
		if list%20 == 0 {
			resident, anonymous = append(resident, megabytes(b, "VmRSS")), append(anonymous, megabytes(b, "RssAnon"))
		}
	}
	slices.Sort(times)
	onDisk := float64(bytesOnDisk(folder))
	return []float64{times[lists/2], times[lists*99/100], slices.Max(resident), slices.Max(anonymous), onDisk / 1e6, onDisk / 1e3 / float64(count)}
}

func megabytes(b *testing.B, field string) float64 {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		b.Skip("needs Linux's /proc")
	}
	_, rest, _ := strings.Cut(string(status), field+":")
	var kibibytes float64
	_, err = fmt.Sscan(rest, &kibibytes)
	require.NoError(b, err)
	return kibibytes * 1024 / 1e6
}
