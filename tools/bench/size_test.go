package bench

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/bundle"
	"match2/internal/config"
	"match2/onnx"
	"match2/reranker"
	"match2/reranker/remote"
)

// BenchmarkStore fills a new store on disk, as a sweep does.
func BenchmarkStore(b *testing.B) {
	titles := answeredTitles(b)
	b.Run("titles", func(b *testing.B) { fillStore(b, titles[:1000]) })
	b.Run("tickets", func(b *testing.B) { fillStore(b, asTickets(titles, 100)) })
}

func fillStore(b *testing.B, candidates []reranker.Candidate) {
	for b.Loop() {
		engine := openEngine(b, *model, func(config *onnx.Config) {
			config.Threads, config.Store = 1, onnx.StoreConfig{Folder: b.TempDir(), Bytes: 1 << 30}
		})
		empty, started := engine.StoreStats().Bytes, time.Now()
		require.NoError(b, engine.Encode(b.Context(), reranker.EncodeRequest{
			Scope: reranker.Scope{Collection: "Question"}, Models: []string{*model}, Candidates: candidates,
		}))
		count := float64(len(candidates))
		report(b, count/time.Since(started).Seconds(), "encoded/core-s")
		report(b, float64(engine.StoreStats().Bytes-empty)/count, "stored-B")
	}
}

// BenchmarkMemory reads the resident memory of a match2 serve that has scored with a model, besides the default one.
func BenchmarkMemory(b *testing.B) {
	for _, name := range slices.Compact([]string{*model, "match2-large"}) {
		b.Run(name, func(b *testing.B) {
			if home, err := config.Home(); err != nil || !slices.Contains(bundle.Home(home).Wanted(), name) {
				b.Skip("needs match2 fetch", name)
			}
			for b.Loop() {
				service := rig.StartService(b)
				request := rig.JSON{"model": name, "query": "Why?", "documents": []string{"How come?"}}
				rig.Client{Address: service.URL()}.Do(b, http.MethodPost, "/v2/rerank", request)
				peak, steady := mebibytes(b, service.PID(), "VmHWM:"), mebibytes(b, service.PID(), "VmRSS:")
				report(b, peak, "peak-MiB")
				report(b, steady, "steady-MiB")
				report(b, peak/steady, "peak/steady")
			}
		})
	}
}

func mebibytes(b *testing.B, pid int, label string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		b.Skip("needs Linux:", err)
	}
	var kibibytes float64
	_, rest, _ := strings.Cut(string(status), label)
	_, err = fmt.Sscan(rest, &kibibytes)
	require.NoError(b, err)
	return kibibytes / 1024
}

// BenchmarkReplicas counts how evenly replicas divide the candidates. The last one's share is what moved to it.
func BenchmarkReplicas(b *testing.B) {
	request := withoutAnswers(listsOf(b, answeredTitles(b), 1, 1000))[0]
	for b.Loop() {
		var urls []string
		for count := 1; count <= 3; count++ {
			urls = append(urls, rig.StartService(b).URL())
			if count == 1 {
				continue
			}
			before := textsOf(b, urls)
			scorer, err := remote.New(urls, "")
			require.NoError(b, err)
			_, err = scorer.Score(b.Context(), request)
			scorer.Close()
			require.NoError(b, err)
			var shares []float64
			for i, texts := range textsOf(b, urls) {
				shares = append(shares, 100*(texts-before[i]-1)/float64(len(request.Candidates))) // One is the query.
			}
			report(b, slices.Max(shares), fmt.Sprintf("fullest-of-%d-%%", count))
			report(b, shares[count-1], fmt.Sprintf("last-of-%d-%%", count))
		}
	}
}

// textsOf returns how many texts each replica has scored.
func textsOf(b *testing.B, urls []string) (texts []float64) {
	for _, url := range urls {
		texts = append(texts, rig.Metric(b, url+"/metrics", "match2_texts_total"))
	}
	return texts
}
