package onnx_test

import (
	"slices"
	"testing"
	"time"

	"match2/internal/testenv"
	"match2/reranker"
)

// BenchmarkSpeed scores the same real lists of 50 with each contender in turn, tokenizing included.
func BenchmarkSpeed(b *testing.B) {
	const lists, size = 30, 50
	archive := testenv.Rows[reranker.Candidate](b, testenv.Data(b, "stackexchange-top/archive.jsonl.gz"))
	archive = slices.DeleteFunc(archive, func(c reranker.Candidate) bool { return c.Answer == "" })
	queries := testenv.Rows[reranker.Candidate](b, testenv.Data(b, "stackexchange-top/queries.jsonl.gz"))
	contenders := []struct{ name, model string }{{"cross-encoder", "cross-encoder"}, {"uncached", "match2"}, {"cached", "match2"}}

	times := map[string][]float64{}
	for b.Loop() {
		engine := open(b, fetched(b))
		for i := range lists + 1 {
			for _, c := range contenders {
				started := time.Now()
				score(b, engine, reranker.Request{Model: c.model, Query: queries[i].Question, Candidates: archive[i*size:][:size]})
				if i > 0 { // the first list warms up
					times[c.name] = append(times[c.name], time.Since(started).Seconds()*1000)
				}
			}
		}
	}
	median := map[string]float64{}
	for name, all := range times {
		slices.Sort(all)
		median[name] = all[len(all)/2]
		b.ReportMetric(median[name], name+"-ms")
	}
	b.ReportMetric(median["cross-encoder"]/median["cached"], "cached-speedup")
	b.ReportMetric(median["uncached"]/median["cross-encoder"], "uncached/cross-encoder")
	b.ReportMetric(0, "ns/op")
}
