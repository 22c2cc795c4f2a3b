package bench

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"match2/onnx"
	"match2/reranker"
)

// BenchmarkClients counts the cached lists that are scored in a second, each for a new query.
func BenchmarkClients(b *testing.B) {
	const period = 4 * time.Second
	titles, engine := answeredTitles(b), openEngine(b, *model)
	list := listsOf(b, titles, 1, listSize)[0]
	timeScore(b, engine, list)
	renew := withQueries(titles)
	for _, clients := range []int{1, 32} {
		b.Run(fmt.Sprint(clients), func(b *testing.B) {
			for b.Loop() {
				stop := keepBusy(b, engine, clients, list, renew)
				time.Sleep(period)
				report(b, float64(stop())/period.Seconds(), "queries/s")
			}
		})
	}
}

// BenchmarkBeside times a cached list of titles while 16 connections keep the engine full with other work.
func BenchmarkBeside(b *testing.B) {
	const connections, queries = 16, 30
	titles, engine := answeredTitles(b), openEngine(b, crossEncoder)
	tickets, nextQuery := asTickets(titles, 100), newQueries(titles)
	listOf := func(questions []reranker.Candidate, size int) reranker.Request {
		return listsOf(b, questions, 1, size)[0]
	}
	list := listOf(titles, listSize)
	timeList := func() float64 {
		timeScore(b, engine, list)
		var times []float64
		for range queries {
			// The other client takes every thread again, which is the worst case.
			time.Sleep(100 * time.Millisecond)
			list.Query = nextQuery()
			times = append(times, timeScore(b, engine, list))
		}
		return median(times)
	}
	uncached := func(request *reranker.Request) { request.Tenant = rand.Text() }
	alone, newTitle := timeList(), withQueries(titles)
	for _, other := range []struct {
		name  string
		list  reranker.Request
		renew func(*reranker.Request)
	}{
		{"cached-tickets", listOf(tickets, 10), withQueries(tickets)},
		{"cached-500", withoutAnswers([]reranker.Request{listOf(titles, 500)})[0], newTitle},
		{"cached-titles", list, newTitle},
		{"uncached-10", listOf(titles, 10), uncached},
		{"uncached-1", listOf(titles, 1), uncached},
		{"cross-encoder-5", listOf(titles, 5), func(request *reranker.Request) { request.Model = crossEncoder }},
	} {
		b.Run(other.name, func(b *testing.B) {
			timeScore(b, engine, other.list)
			defer keepBusy(b, engine, connections, other.list, other.renew)()
			for b.Loop() {
				beside := timeList()
				report(b, beside, "cached-ms")
				report(b, beside/alone, "beside/alone")
			}
		})
	}
}

// withQueries takes the questions in turn. By the time that one comes again, its number makes it a new query.
func withQueries(questions []reranker.Candidate) func(*reranker.Request) {
	var used atomic.Int64
	return func(request *reranker.Request) {
		i := int(used.Add(1))
		if request.Query = questions[i%len(questions)].Question; i >= len(questions) {
			request.Query = fmt.Sprint(i/len(questions), " ", request.Query)
		}
	}
}

// keepBusy has each connection renew and send the list again and again. stop returns how many were scored.
func keepBusy(
	b *testing.B, engine *onnx.Engine, connections int, list reranker.Request, renew func(*reranker.Request),
) (stop func() int64) {
	ctx, cancel := context.WithCancel(b.Context())
	var clients sync.WaitGroup
	var scored atomic.Int64
	for range connections {
		clients.Go(func() {
			for request := list; ; scored.Add(1) {
				renew(&request)
				if _, err := engine.Score(ctx, request); ctx.Err() != nil {
					return
				} else if err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	return func() int64 {
		cancel()
		clients.Wait()
		return scored.Load()
	}
}
