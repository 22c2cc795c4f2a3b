package store

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/reranker"
)

var forum = Owner{Scope: reranker.Scope{Collection: "Forum"}, Model: "m"}

func keyOf(number int) Key { return sha256.Sum256(fmt.Append(nil, number)) }

func valueOf(number int) []byte {
	value := make([]byte, 300+number*997%20_000)
	_, _ = rand.NewChaCha8(keyOf(number)).Read(value)
	return value
}

// numbered returns the candidates from first up to end. Each has the encoding of its number.
func numbered(first, end int) (candidates []Candidate) {
	for i := first; i < end; i++ {
		candidates = append(candidates, Candidate{int64(i), map[Key][]byte{keyOf(i): valueOf(i)}})
	}
	return candidates
}

type fixture struct {
	*Store
	folder   string
	warnings chan error
}

func openIn(t *testing.T, folder string, size uint64) fixture {
	warnings := make(chan error, 10)
	s := Open(Config{Folder: folder, Bytes: size, Warn: func(err error) { warnings <- err }}, 1)
	t.Cleanup(s.Close)
	return fixture{s, folder, warnings}
}

func filled(t *testing.T, count int) fixture {
	s := openIn(t, filepath.Join(t.TempDir(), "a store?#%"), 256<<20)
	require.NoError(t, s.Put(forum, numbered(0, count)))
	return s
}

// readable counts the values under a number that can be read, and fails on a wrong one.
func (s fixture) readable(t *testing.T, end int) (count int) {
	keys := make([]Key, end)
	for i := range keys {
		keys[i] = keyOf(i)
	}
	for i, value := range s.Get(keys) {
		if value != nil {
			assert.True(t, bytes.Equal(valueOf(i), value), "value %d", i)
			count++
		}
	}
	return count
}

func (s fixture) ids(t *testing.T) (ids []int64, full bool) {
	byModel, full, err := s.Candidates(forum.Scope, math.MinInt64, math.MaxInt64)
	require.NoError(t, err)
	return byModel[forum.Model], full
}

func (s fixture) files(t *testing.T) (content []byte) {
	files, err := os.ReadDir(s.folder)
	require.NoError(t, err)
	for _, file := range files {
		own, err := os.ReadFile(filepath.Join(s.folder, file.Name()))
		require.NoError(t, err)
		content = append(content, own...)
	}
	return content
}

func TestAnEncodingStaysUntilItsLastUseIsDropped(t *testing.T) {
	for _, folder := range []string{t.TempDir(), ""} {
		s, shop := openIn(t, folder, 64<<20), Owner{reranker.Scope{Collection: "Shop", Tenant: "acme"}, "m"}
		require.NoError(t, s.Put(forum, append(numbered(0, 3), Candidate{ID: math.MinInt64})))
		require.NoError(t, s.Put(shop, numbered(2, 4)))
		assert.EqualValues(t, 4, s.Stats().Written)
		ids, _ := s.ids(t)
		assert.Equal(t, []int64{math.MinInt64, 0, 1, 2}, ids, "one without encodings is stored too")

		require.NoError(t, s.Drop(t.Context(), forum, ids))
		assert.Equal(t, 2, s.readable(t, 4))
		scopes, err := s.Scopes("")
		require.NoError(t, err)
		assert.Equal(t, []reranker.Scope{shop.Scope}, scopes)
		scopes, err = s.Scopes("another cluster")
		require.NoError(t, err)
		assert.Empty(t, scopes)
	}
}

func TestDroppedValuesLeaveTheFiles(t *testing.T) {
	const count = 400
	s := filled(t, count)
	var dropped []int64
	var pieces [][]byte
	for i := 0; i < count; i += 2 {
		var name, sealed sql.RawBytes
		require.NoError(t, each(s.db.reader, "SELECT name, value FROM encodings WHERE name = ?", []any{keyOf(i).name()},
			[]any{&name, &sealed}, func() {
				pieces = append(pieces, bytes.Clone(sealed[:32]), bytes.Clone(sealed[len(sealed)-32:]))
			}))
		dropped = append(dropped, int64(i))
	}
	found := func(content []byte) (count int) {
		for _, piece := range pieces {
			if bytes.Contains(content, piece) {
				count++
			}
		}
		return count
	}
	before := s.files(t)
	require.Greater(t, found(before), count*9/10, "a few pieces cross a page")
	assert.False(t, bytes.Contains(before, valueOf(1)[:32]), "values are encrypted")

	require.NoError(t, s.Drop(t.Context(), forum, dropped))
	after := s.files(t)
	assert.Zero(t, found(after))
	assert.Less(t, len(after), len(before)*3/4)
	assert.Equal(t, count/2, s.readable(t, count))
}

func TestAFullStoreKeepsItsSizeAndWhatItHas(t *testing.T) {
	const size = 1 << 20
	s := openIn(t, t.TempDir(), size)
	require.ErrorIs(t, s.Put(forum, numbered(0, 200)), reranker.ErrFull)
	ids, full := s.ids(t)
	assert.True(t, full)
	assert.Greater(t, len(ids), 10)
	assert.Equal(t, len(ids), s.readable(t, 200))
	assert.Less(t, len(s.files(t)), size/2, "the log has the other half")

	require.NoError(t, s.Drop(t.Context(), forum, ids))
	_, full = s.ids(t)
	assert.False(t, full)
	require.NoError(t, s.Put(forum, numbered(0, 10)))
}

func TestAFullDiskStopsGrowthAndErasesNothing(t *testing.T) {
	s := filled(t, 50)
	s.config.DiskPercent = -1 // No disk has that much free space.
	s.ids(t)
	require.ErrorIs(t, s.Put(forum, numbered(50, 60)), reranker.ErrFull)
	ids, full := s.ids(t)
	assert.True(t, full)
	assert.Len(t, ids, 50)
	assert.Equal(t, 50, s.readable(t, 60))

	s.config.DiskPercent = 100
	s.ids(t)
	_, full = s.ids(t)
	assert.False(t, full)
	require.NoError(t, s.Put(forum, numbered(50, 60)))
}

func TestADiskIsAsFullAsDfSays(t *testing.T) {
	assert.EqualValues(t, 25, spareBlocks(60, 40, 85))
	assert.Zero(t, spareBlocks(86, 14, 85))
	assert.EqualValues(t, 14, spareBlocks(86, 14, 0), "0 means 100")
}

func TestADamagedValueIsMissingAndIsStoredAgain(t *testing.T) {
	s := filled(t, 20)
	_, err := s.db.writer.Exec("UPDATE encodings SET value = zeroblob(100) WHERE name = ?", keyOf(7).name())
	require.NoError(t, err)
	assert.Equal(t, 19, s.readable(t, 20))
	assert.EqualValues(t, 1, s.Stats().Damaged)
	ids, _ := s.ids(t)
	assert.Len(t, ids, 19)
	require.NoError(t, s.Put(forum, numbered(7, 8)))
	assert.Equal(t, 20, s.readable(t, 20))
}

func TestTheStoreRecoversFromDamagedFiles(t *testing.T) {
	overwrite := func(offset int64, length int) func(string) error {
		return func(path string) error {
			file, err := os.OpenFile(path, os.O_WRONLY, 0)
			if err == nil {
				defer file.Close()
				_, err = file.WriteAt(bytes.Repeat(valueOf(1), 200)[:length], offset)
			}
			return err
		}
	}
	for name, damage := range map[string]func(path string) error{
		"header":    overwrite(0, 100),
		"tables":    overwrite(2*pageBytes, 8*pageBytes),
		"values":    overwrite(20*pageBytes, 10*pageBytes),
		"truncated": func(path string) error { return os.Truncate(path, 10*pageBytes+5) },
		"emptied":   func(path string) error { return os.Truncate(path, 0) },
		"deleted":   func(path string) error { return os.RemoveAll(filepath.Dir(path)) },
	} {
		for _, running := range []bool{true, false} {
			t.Run(fmt.Sprint(name, running), func(t *testing.T) {
				s := filled(t, 100)
				if !running {
					s.Close()
				}
				require.NoError(t, damage(filepath.Join(s.folder, fileName)))
				if !running {
					s = openIn(t, s.folder, 256<<20)
				}
				for range 3 { // as queries and sweeps would
					s.readable(t, 100)
					_ = s.Put(forum, numbered(0, 101))
				}
				assert.Equal(t, 101, s.readable(t, 101))
			})
		}
	}
}

func TestOpening(t *testing.T) {
	s := filled(t, 300)
	s.Close()
	for _, name := range []string{"lock.match2", "index.v1-0a1b2c3d.match2", "notes.txt"} {
		require.NoError(t, os.WriteFile(filepath.Join(s.folder, name), nil, 0o600))
	}
	s = openIn(t, s.folder, 256<<20)
	assert.Equal(t, 300, s.readable(t, 300))
	assert.NoFileExists(t, filepath.Join(s.folder, "index.v1-0a1b2c3d.match2"), "the old store is deleted")
	assert.FileExists(t, filepath.Join(s.folder, "notes.txt"))
	s.Close()

	s = openIn(t, s.folder, 1<<20)
	assert.Less(t, len(s.files(t)), 1<<20, "a smaller size holds at once")
	require.NoError(t, s.Put(forum, numbered(0, 3)))
	s.Close()
	s.Store = Open(s.config, 2)
	defer s.Close()
	assert.Zero(t, s.readable(t, 3), "another version")
}

func TestAFolderThatCannotBeMadeIsTriedAgain(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "store")
	require.NoError(t, os.WriteFile(folder, nil, 0o600))
	s := openIn(t, folder, 1<<20)
	assert.Len(t, s.warnings, 1)
	assert.Zero(t, s.readable(t, 3))
	require.Error(t, s.Put(forum, numbered(0, 3)))
	require.NoError(t, os.Remove(folder))
	require.NoError(t, s.Put(forum, numbered(0, 3)))
	assert.Equal(t, 3, s.readable(t, 3))
}

func TestReadsDuringWrites(t *testing.T) {
	s := filled(t, 40)
	var running sync.WaitGroup
	for range 3 {
		running.Go(func() {
			for range 20 {
				assert.GreaterOrEqual(t, s.readable(t, 50), 40)
			}
		})
	}
	for range 10 {
		require.NoError(t, s.Put(forum, numbered(40, 43)))
		require.NoError(t, s.Drop(t.Context(), forum, []int64{40, 41, 42}))
	}
	running.Wait()
	assert.Empty(t, s.warnings)
}

func TestAKilledWriterLeavesWhatItStoredAndFreesItsFolder(t *testing.T) {
	const variable = "STORE_TEST_WRITES_TO"
	if folder := os.Getenv(variable); folder != "" {
		for s, i := openIn(t, folder, 256<<20), 0; s.Put(forum, numbered(i, i+10)) == nil; i += 10 {
			fmt.Println("stored")
		}
		time.Sleep(time.Hour) // It must still hold the folder, however slow the parent is.
		return
	}
	folder := filepath.Join(t.TempDir(), "store")
	writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	writer.Env = append(os.Environ(), variable+"="+folder)
	out, err := writer.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, writer.Start())
	lines := bufio.NewScanner(out)
	for range 5 {
		require.True(t, lines.Scan())
	}
	assert.Equal(t, folder+"-2", openIn(t, folder, 1<<20).Stats().Folder, "while the other process has it")
	require.NoError(t, writer.Process.Kill())
	require.Error(t, writer.Wait())

	s := openIn(t, folder, 256<<20)
	ids, _ := s.ids(t)
	assert.GreaterOrEqual(t, len(ids), 50)
	assert.Equal(t, len(ids), s.readable(t, len(ids)+10))
	assert.Empty(t, s.warnings)
}
