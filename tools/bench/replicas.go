package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"match2/internal/demo/localnode"
	"match2/internal/render"
	"match2/reranker"
	"match2/reranker/remote"
)

// fleet is replicas of match2 serve. A contender uses the first few, so each with more is the last one with replicas added.
type fleet struct {
	folder   string
	replicas []*localnode.Service
	queries  unseen
	shares   render.Table
}

// replicated is a contender that scores on replicas.
type replicated struct {
	*fleet
	workload
	model  string
	scorer reranker.Scorer
}

// replicate starts the replicas that are missing, and warms each with its share of the lists of the given size.
func (b *bench) replicate(ctx context.Context, c contender, size int) (p replicated, err error) {
	if b.fleet == nil {
		// New ports make new shares, so the stores are not kept.
		folder, err := os.MkdirTemp(b.folder, "replicas-")
		if err != nil {
			return p, err
		}
		b.fleet, b.stops = &fleet{folder: folder, queries: unseen{titles: b.titles}}, append(b.stops, func() { os.RemoveAll(folder) })
	}
	f := b.fleet
	for len(f.replicas) < c.replicas {
		replica := &localnode.Service{Binary: "bin/match2", Folder: f.folder, Env: append(b.variables(c), "MATCH2_STORE="+f.folder)}
		if err := replica.Start(ctx); err != nil {
			return p, err
		}
		f.replicas, b.stops = append(f.replicas, replica), append(b.stops, func() { replica.Stop() })
	}
	var urls []string
	for _, replica := range f.replicas {
		urls = append(urls, replica.URL())
	}
	p = replicated{fleet: f, workload: b.workload, model: c.model}
	if p.scorer, err = remote.New(urls, ""); err != nil {
		return p, err
	}
	reports, err := warmFully(ctx, p.scorer.(reranker.Warmer), reranker.WarmRequest{Models: []string{c.model}, Candidates: b.workload.candidates(size)})
	if err == nil {
		f.addShares(reports)
	}
	return p, err
}

// warmFully repeats a request until it is finished. Its reports count what all the tries encoded.
func warmFully(ctx context.Context, warmer reranker.Warmer, request reranker.WarmRequest) ([]reranker.WarmReport, error) {
	encoded := map[string]int{}
	for {
		reports, err := warmer.Warm(ctx, request)
		if err != nil {
			return nil, err
		}
		for i, report := range reports {
			if report.Error != "" {
				return nil, errors.New(report.Error)
			}
			encoded[report.Replica] += report.Encoded
			reports[i].Encoded = encoded[report.Replica]
		}
		if !slices.ContainsFunc(reports, func(report reranker.WarmReport) bool { return report.Unfinished }) {
			return reports, nil
		}
	}
}

func (f *fleet) addShares(reports []reranker.WarmReport) {
	f.shares.Title, f.shares.Head = "Replicas", []string{"Replicas", "Texts", "Fullest replica", "Capacity, in replicas", "Encoded", "Of those, on the last replica"}
	f.shares.Note = "The fullest replica's part of all bytes decides the capacity. Each row's replicas are those of the row above and one more, " +
		"so it encodes only the texts that moved. The replicas share this machine's cores, and each encodes the query."
	var texts, encoded int
	var bytes, most uint64
	for _, report := range reports {
		texts, encoded, bytes, most = texts+report.Texts, encoded+report.Encoded, bytes+report.Bytes, max(most, report.Bytes)
	}
	percent := func(part, whole int) string { return render.Points(float64(part)/float64(max(1, whole))) + "%" }
	f.shares.Add(strconv.Itoa(len(reports)), strconv.Itoa(texts), percent(int(most), int(bytes)), fmt.Sprintf("%.2f", float64(bytes)/float64(most)),
		percent(encoded, texts), percent(reports[len(reports)-1].Encoded, encoded))
}

func (p replicated) pid() int { return p.replicas[0].PID() }

func (p replicated) play(ctx context.Context, r round) (outcome, error) {
	return drive(ctx, r, p.requests(p.model, r.Size), askingAnew(p.scorer, &p.queries, r))
}
