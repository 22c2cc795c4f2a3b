package rig

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	_ "github.com/mattn/go-sqlite3"
	"github.com/stretchr/testify/require"
)

// Store is the pattern of a running process's store folder.
type Store string

func (s Store) read(t testing.TB, pattern string) (content []byte) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(string(s), pattern))
	require.NoError(t, err)
	require.NotEmpty(t, files, "no store in %s", s)
	for _, file := range files {
		own, err := os.ReadFile(file)
		require.NoError(t, err)
		content = append(content, own...)
	}
	return content
}

// Pieces returns the first bytes of each stored encoding. Call it while no sweep has anything to write.
func (s Store) Pieces(t testing.TB) map[string]bool {
	t.Helper()
	// The process has locked the file.
	duplicate := filepath.Join(t.TempDir(), "copy.sqlite")
	require.NoError(t, os.WriteFile(duplicate, s.read(t, "*.sqlite"), 0o600))
	db, err := sql.Open("sqlite3", duplicate)
	require.NoError(t, err)
	defer db.Close()
	rows, err := db.QueryContext(t.Context(), "SELECT substr(value, 1, 24) FROM encodings")
	require.NoError(t, err)
	defer rows.Close()
	pieces := map[string]bool{}
	for rows.Next() {
		var piece string
		require.NoError(t, rows.Scan(&piece))
		pieces[piece] = true
	}
	require.NoError(t, rows.Err())
	return pieces
}

// Holds counts the pieces that are anywhere in the store's files.
func (s Store) Holds(t testing.TB, pieces map[string]bool) (count int) {
	t.Helper()
	content := s.read(t, "*")
	for piece := range pieces {
		if bytes.Contains(content, []byte(piece)) {
			count++
		}
	}
	return count
}
