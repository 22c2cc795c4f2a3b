package bench

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	"match2/reranker"
)

// metrics maps each of the module's Prometheus series, labels included, to its value.
type metrics map[string]float64

func (s *server) metrics(ctx context.Context) (metrics, error) {
	text, err := s.send(ctx, http.MethodGet, s.node.MetricsURL(), nil)
	return parseMetrics(string(text)), err
}

func parseMetrics(text string) metrics {
	m := metrics{}
	for line := range strings.Lines(text) {
		if end := strings.LastIndexByte(line, ' '); end > 0 && strings.HasPrefix(line, "match2_") {
			if value, err := strconv.ParseFloat(strings.TrimSpace(line[end:]), 64); err == nil {
				m[line[:end]] = value
			}
		}
	}
	return m
}

// since returns the module's work between two readings.
func (m metrics) since(before metrics) outcome {
	growth := func(name, label string) (sum float64) {
		for series, value := range m {
			if found, labels, _ := strings.Cut(series, "{"); found == name && strings.Contains(labels, label) {
				sum += value - before[series]
			}
		}
		return sum
	}
	stats := reranker.Stats{
		CachedTexts:   int(growth("match2_texts_total", `source="cache"`)),
		EncodedTexts:  int(growth("match2_texts_total", `source="encoder"`)),
		Tokens:        int(growth("match2_tokens_total", "")),
		EncodeSeconds: growth("match2_stage_seconds_sum", `stage="encode"`),
		MatchSeconds:  growth("match2_stage_seconds_sum", `stage="match"`),
	}
	return outcome{
		Stats:       stats,
		DiskReads:   int(growth("match2_store_entries_total", `event="read"`)),
		ReadSeconds: growth("match2_read_answers_seconds_sum", ""),
	}
}
