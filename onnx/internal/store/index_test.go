package store

import (
	"encoding/binary"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnIndexWhosePagesLoopIsReplaced(t *testing.T) {
	f := start(t, Config{Bytes: 256 << 20})
	f.fill(0, 300)
	x := f.disk.Load().index
	x.mutex.Lock()
	root, pageBytes := uint64(x.snapshot.RootPage()), uint64(x.db.Info().PageSize)
	x.mutex.Unlock()
	f.Close()

	name := f.files("index.*")[0]
	content, err := os.ReadFile(name)
	require.NoError(t, err)
	page := content[root*pageBytes:][:pageBytes]
	if children, _ := childrenOf(page, root); len(children) == 0 {
		t.Skip("this machine's pages are so large that one holds all keys")
	}
	binary.NativeEndian.PutUint64(page[pageHeaderBytes+8:], root)
	require.NoError(t, os.WriteFile(name, content, 0o600))
	f.restart()
	assert.Zero(t, f.holds(0, 300))
	f.warnedOnceOf("is damaged")
}

func TestALargeIndexIsNotLeftResident(t *testing.T) {
	f := start(t, Config{Bytes: 256 << 20})
	f.fill(0, 300)
	resident := func() string {
		mappings, err := os.ReadFile("/proc/self/smaps")
		if err != nil {
			t.Skip("needs Linux's /proc")
		}
		return string(regexp.MustCompile(`(?s)` + regexp.QuoteMeta(f.files("index.*")[0]) + `.*?Rss: +(\d+)`).FindSubmatch(mappings)[1])
	}
	require.Equal(t, 300, f.holds(0, 300))
	require.NotEqual(t, "0", resident())

	x := f.disk.Load().index
	x.mutex.Lock()
	x.maxResident = blockBytes
	x.mutex.Unlock()
	assert.Equal(t, 300, f.holds(0, 300))
	assert.Equal(t, "0", resident())
}
