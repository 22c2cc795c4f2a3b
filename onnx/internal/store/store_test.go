package store

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	valueBytes = 10_000
	day        = 24 * time.Hour
)

func keyOf(i int) Key { return sha256.Sum256(fmt.Append(nil, i)) }

func valueOf(i int) []byte { return bytes.Repeat(fmt.Appendf(nil, "<%08d>", i), valueBytes/10) }

// fixture is a store that can be restarted, with a clock that the test sets.
type fixture struct {
	*Store
	t        *testing.T
	settings Config
	ahead    atomic.Int64

	mutex    sync.Mutex
	warnings []string
}

func start(t *testing.T, config Config) *fixture {
	f := &fixture{t: t, settings: config}
	if config.Folder == "" {
		f.settings.Folder = filepath.Join(t.TempDir(), "store")
	}
	if config.Bytes == 0 {
		f.settings.Bytes = 64 << 20
	}
	f.settings.Warn = func(err error) {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		f.warnings = append(f.warnings, err.Error())
	}
	f.restart()
	t.Cleanup(func() { f.Close() })
	return f
}

func (f *fixture) restart() {
	if f.Store != nil {
		f.Close()
	}
	f.Store = open(f.settings, func() time.Time { return time.Now().Add(time.Duration(f.ahead.Load())) }, 10*time.Millisecond)
}

func (f *fixture) fill(from, to int) {
	for i := from; i < to; i++ {
		require.True(f.t, f.Put(keyOf(i), valueOf(i)))
	}
	require.NoError(f.t, f.Flush(f.t.Context()))
}

// holds counts the values that can be read, and fails on a wrong one.
func (f *fixture) holds(from, to int) (count int) {
	var keys []Key
	for i := from; i < to; i++ {
		keys = append(keys, keyOf(i))
	}
	for i, value := range f.GetAll(keys) {
		if value != nil {
			assert.True(f.t, bytes.Equal(valueOf(from+i), value), "value %d is wrong", from+i)
			count++
		}
	}
	return count
}

func (f *fixture) eventually(condition func() bool) {
	f.t.Helper()
	require.Eventually(f.t, condition, time.Minute, 5*time.Millisecond)
}

// recovers waits until the store takes values again, and checks that they reach the disk.
func (f *fixture) recovers() {
	f.t.Helper()
	f.eventually(func() bool {
		f.fill(9000, 9020)
		return f.holds(9000, 9020) == 20
	})
}

func (f *fixture) warned() []string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return append([]string(nil), f.warnings...)
}

func (f *fixture) warnedOnceOf(text string) {
	f.t.Helper()
	require.Len(f.t, f.warned(), 1)
	assert.Contains(f.t, f.warned()[0], text)
}

func (f *fixture) files(pattern string) []string {
	names, err := filepath.Glob(filepath.Join(f.settings.Folder, pattern))
	require.NoError(f.t, err)
	return names
}

// bytesOnDisk counts blocks, as du does, and holes too.
func bytesOnDisk(folder string) (total uint64) {
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		if info, err := file.Info(); err == nil {
			total += uint64(max(info.Size(), 512*info.Sys().(*syscall.Stat_t).Blocks))
		}
	}
	return total
}

func TestClosingWritesWhatIsQueuedToAPrivateFolder(t *testing.T) {
	f := start(t, Config{})
	for i := range 100 {
		f.Put(keyOf(i), valueOf(i))
	}
	assert.Equal(t, 100, f.holds(0, 200), "a queued value can be read")
	f.restart()
	assert.Equal(t, 100, f.holds(0, 200))
	f.fill(100, 200)
	f.restart()
	assert.Equal(t, 200, f.holds(0, 300))
	assert.Len(t, f.files("0*"), 1, "a restart goes on in the same segment")
	assert.Empty(t, f.warned())
	for _, name := range append(f.files("*"), f.settings.Folder) {
		info, err := os.Stat(name)
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, name)
	}
}

func TestTheSizeIsBoundedAndWhatIsUsedStays(t *testing.T) {
	f := start(t, Config{Bytes: 2 << 20})
	const read, kept, unused = 0, 1, 2
	for i := 0; i < 700; i += 10 {
		f.fill(i, i+10)
		require.Equal(t, 1, f.holds(read, read+1), "after %d", i)
		require.True(t, f.Keep(keyOf(kept), valueOf(kept)))
		require.NoError(t, f.Flush(t.Context()))
		require.LessOrEqual(t, bytesOnDisk(f.settings.Folder), f.settings.Bytes)
	}
	assert.Less(t, f.Stats().Written, uint64(712), "they are copied once for each turn of the store")
	assert.Equal(t, 2, f.holds(0, unused+100))
	fitting := int(f.Stats().Room) / (valueBytes + trailerBytes)
	assert.Equal(t, fitting, f.holds(700-fitting, 700))
	x := f.disk.Load().index
	f.eventually(func() bool { _, indexed := x.get(keyOf(unused)); return !indexed })

	f.settings.Bytes = MinBytes
	f.restart()
	assert.LessOrEqual(t, bytesOnDisk(f.settings.Folder), f.settings.Bytes)
	assert.Positive(t, f.holds(600, 700), "a smaller store keeps the newest")
	assert.Empty(t, f.warned())
}

func TestAnUnusedValueLeavesTheFilesWhenItExpires(t *testing.T) {
	f := start(t, Config{Expiry: 30 * day})
	f.fill(0, 2)
	epoch := f.Epoch()
	f.ahead.Store(int64(20 * day))
	f.eventually(func() bool { return f.Epoch() != epoch })
	require.Equal(t, 1, f.holds(0, 1))
	require.NoError(t, f.Flush(t.Context()))

	f.ahead.Store(int64(31 * day))
	f.eventually(func() bool { return len(f.files("0*")) == 1 })
	for _, name := range f.files("*") {
		content, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.False(t, bytes.Contains(content, valueOf(1)[:10]), name)
	}
	assert.Equal(t, 1, f.holds(0, 2))

	f.Close()
	f.ahead.Store(int64(60 * day))
	f.restart()
	assert.Empty(t, f.files("0*"))
	f.recovers()
	assert.Empty(t, f.warned())
}

func TestAFullQueueRefusesRatherThanWaits(t *testing.T) {
	s := &Store{queue: newQueue()} // Its writer never runs, as on a disk that hangs.
	value := make([]byte, 1<<20)
	for i := range 100 {
		assert.Equal(t, i < QueueBytes>>20-1, s.Put(keyOf(i), value), i)
	}
	assert.EqualValues(t, 69, s.Stats().Overflowed)
}

func TestProcessesThatAskForOneFolderGetOneEach(t *testing.T) {
	first := start(t, Config{})
	second := start(t, Config{Folder: first.settings.Folder})
	first.fill(0, 10)
	second.fill(10, 30)
	second.restart()
	first.restart()
	assert.Equal(t, []int{10, 20}, []int{first.holds(0, 30), second.holds(0, 30)})
	assert.Equal(t, first.Stats().Folder+"-2", second.Stats().Folder)
}

func TestAnotherVersionStartsEmptyAndLeavesOthersFilesAlone(t *testing.T) {
	f := start(t, Config{Version: "one"})
	f.fill(0, 10)
	others := []string{"index", "notes.match2", "0000000000000000-1", "index.v1-00000000.match2.bak"}
	for _, name := range others {
		require.NoError(t, os.WriteFile(filepath.Join(f.settings.Folder, name), []byte("mine"), 0o600))
	}
	f.settings.Version = "two"
	f.restart()
	assert.Zero(t, f.holds(0, 10))
	assert.Len(t, f.files("*"), len(others)+2, "the lock and a new index")
	for _, name := range others {
		assert.FileExists(t, filepath.Join(f.settings.Folder, name))
	}
}

func TestDamageCostsOnlyValues(t *testing.T) {
	garbage := func(size int64) []byte {
		content := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(content)
		return content
	}
	write := func(file *os.File, content []byte, at int64) error { _, err := file.WriteAt(content, at); return err }
	for name, damage := range map[string]func(file *os.File, size int64) error{
		"emptied":   func(file *os.File, _ int64) error { return file.Truncate(0) },
		"truncated": func(file *os.File, _ int64) error { return file.Truncate(2*blockBytes + 100) },
		"garbage":   func(file *os.File, size int64) error { return write(file, garbage(size), 0) },
		"zeroed":    func(file *os.File, size int64) error { return write(file, make([]byte, size), 2*blockBytes) },
		"deleted":   func(file *os.File, _ int64) error { return os.Remove(file.Name()) },
		"pages torn behind their headers": func(file *os.File, size int64) (err error) {
			for at := int64(2 * blockBytes); at < size && err == nil; at += blockBytes {
				err = write(file, garbage(512), at+16)
			}
			return err
		},
	} {
		for _, pattern := range []string{"index.*", "0*"} {
			for _, running := range []bool{true, false} {
				t.Run(fmt.Sprintf("%s %s, running %t", pattern, name, running), func(t *testing.T) {
					t.Parallel()
					f := start(t, Config{Bytes: 256 << 20})
					f.fill(0, 150)
					if !running {
						f.Close()
					}
					file, err := os.OpenFile(f.files(pattern)[0], os.O_RDWR, 0)
					require.NoError(t, err)
					defer file.Close()
					info, err := file.Stat()
					require.NoError(t, err)
					require.NoError(t, damage(file, info.Size()))
					if !running {
						f.restart()
					}
					f.eventually(func() bool { return f.holds(0, 150) < 150 })
					f.recovers()
					f.fill(0, 150)
					f.restart()
					assert.Equal(t, 150, f.holds(0, 150), "writing a value again mends it")
					assert.LessOrEqual(t, len(f.warned()), 1, f.warned())
				})
			}
		}
	}
}

func TestOneWrongBitCostsOneValue(t *testing.T) {
	f := start(t, Config{})
	f.fill(0, 10)
	content, err := os.ReadFile(f.files("0*")[0])
	require.NoError(t, err)
	content[3*valueBytes+valueBytes/2] ^= 1
	require.NoError(t, os.WriteFile(f.files("0*")[0], content, 0o600))
	assert.Equal(t, []int{9, 9}, []int{f.holds(0, 10), f.holds(0, 10)})
	f.warnedOnceOf("damaged entry")

	twin := keyOf(0)
	twin[prefixBytes]++
	_, found := f.Get(twin)
	assert.False(t, found, "the index cannot tell them apart")
}

func TestDeletingTheFolderPurgesARunningStore(t *testing.T) {
	f := start(t, Config{})
	f.fill(0, 10)
	epoch := f.Epoch()
	require.NoError(t, os.Rename(f.settings.Folder, f.settings.Folder+".gone")) // at once, whatever the scheduler does
	require.NoError(t, os.RemoveAll(f.settings.Folder+".gone"))
	f.eventually(func() bool { return f.Epoch() != epoch })
	assert.Zero(t, f.holds(0, 10))
	f.recovers()
	assert.Len(t, f.files("0*"), 1)
	assert.Contains(t, fmt.Sprint(f.warned()), "starts empty")
}

func TestAFolderThatCannotBeMadeIsTriedAgain(t *testing.T) {
	obstacle := filepath.Join(t.TempDir(), "file") // A mode would not stop root.
	require.NoError(t, os.WriteFile(obstacle, nil, 0o600))
	f := start(t, Config{Folder: filepath.Join(obstacle, "store")})
	f.fill(0, 5)
	f.fill(5, 10)
	assert.Zero(t, f.holds(0, 10))
	assert.EqualValues(t, 10, f.Stats().Failed)
	require.NoError(t, os.Remove(obstacle))
	f.recovers()
	f.warnedOnceOf("set MATCH2_STORE")
}

func TestAFullDiskLeavesWhatWasWrittenReadable(t *testing.T) {
	f := start(t, Config{Bytes: 256 << 20})
	f.fill(0, 100)
	var unlimited syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &unlimited))
	lift := func() { require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &unlimited)) }
	defer lift()
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100*valueBytes + valueBytes/2, Max: unlimited.Max}))
	epoch := f.Epoch()
	f.fill(100, 110)
	f.fill(110, 120)
	lift()
	assert.Equal(t, 100, f.holds(0, 120))
	assert.NotEqual(t, epoch, f.Epoch(), "those who hold the lost values must offer them again")
	f.recovers()
	f.warnedOnceOf("cannot write")
}

func TestTheStoreGivesWayOnADiskThatIsTooFull(t *testing.T) {
	f := start(t, Config{})
	f.fill(0, 10)
	total, free, known := diskSpace(f.disk.Load().folder.lock)
	require.True(t, known)
	if f.settings.DiskPercent = int(100*(total-free)/total) - 2; f.settings.DiskPercent < 1 {
		t.Skip("the disk is too empty")
	}
	f.restart()
	f.fill(10, 20)
	assert.Empty(t, f.files("0*"))
	f.warnedOnceOf("MATCH2_STORE_DISK_PERCENT")
}

func TestReadersDuringEvictionAndClosing(t *testing.T) {
	f := start(t, Config{Bytes: MinBytes})
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for range 30 {
				f.holds(0, 300)
				time.Sleep(time.Millisecond)
			}
		})
	}
	for i := 0; i < 300; i += 50 {
		f.fill(i, i+50)
	}
	f.Close()
	readers.Wait()
	assert.Empty(t, f.warned())
}
