// Package testenv finds what tests need outside their own package. make test prepares all of it but the data.
package testenv

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Path returns the absolute form of a path in the repository.
func Path(t testing.TB, name string) string {
	t.Helper()
	folder, err := os.Getwd()
	require.NoError(t, err)
	for {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			return filepath.Join(folder, name)
		}
		require.NotEqual(t, folder, filepath.Dir(folder), "tests run inside the repository")
		folder = filepath.Dir(folder)
	}
}

// Built returns the path of something that make builds, such as bin/weaviate or .venv/bin/python.
func Built(t testing.TB, name string) string {
	t.Helper()
	path := Path(t, name)
	_, err := os.Stat(path)
	require.NoError(t, err, "run the tests with make, which builds %s", name)
	return path
}

// Slow leaves a test that takes more than a few seconds out of make check.
func Slow(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("too slow for -short; make test runs it")
	}
}

// Data returns a path in the folder of public question sets, and skips the test where that is absent, or with -short.
func Data(t testing.TB, name string) string {
	t.Helper()
	Slow(t)
	path := filepath.Join(cmp.Or(os.Getenv("MATCH2_TEST_DATA"), Path(t, "data")), name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("needs the question sets; set MATCH2_TEST_DATA to their folder (%v)", err)
	}
	return path
}
