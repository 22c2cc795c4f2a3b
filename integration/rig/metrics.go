package rig

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Metric sums the samples of a Prometheus metric that have all the given labels, written as name="value".
func Metric(t testing.TB, url, name string, labels ...string) (sum float64) {
	t.Helper()
	for line := range strings.Lines(Client{Address: url}.Do(t, http.MethodGet, "", nil)) {
		lacks := func(label string) bool { return !strings.Contains(line, label) }
		if (strings.HasPrefix(line, name+"{") || strings.HasPrefix(line, name+" ")) &&
			!slices.ContainsFunc(labels, lacks) {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndex(line, " "):]), 64)
			require.NoError(t, err)
			sum += value
		}
	}
	return sum
}
