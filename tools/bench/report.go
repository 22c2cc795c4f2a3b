package bench

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"match2/internal/render"
)

func (b *bench) report(ctx context.Context, w io.Writer, stored storage, took time.Duration) {
	fmt.Fprintf(w, "## Benchmark\n\n- Hardware: %s. Device: %s. Threads for each contender: %d.\n", hardware(ctx, b.device), b.device, b.threads)
	fmt.Fprintf(w, "- Lists: %d queries of %s, with their hybrid hits among %d questions; %d distinct answered candidates.\n",
		b.queries, questionSet, len(b.questions), len(b.workload.Pool))
	bridge := b.model.Encoders[len(b.model.Encoders)-1]
	fmt.Fprintf(w, "- Tokens: Match², here `%s`, reads %d of a question and %d of its answer, the cross-encoder %d of the pair. Tokenizing is timed.\n",
		b.modelName, bridge.Questions.Tokens, bridge.Answers.Tokens, b.pairTokens)
	fmt.Fprintf(w, "- Queries: Match² gets a title of the set that it has not seen for each request. A ticket is a title and %d words of answers.\n", ticketTokens)
	fmt.Fprintf(w, "- The run took %s.\n", took.Round(time.Second))
	writeMarkdown(w, b.contendersTable())
	for _, size := range b.sizes {
		if table := b.sizeTable(size); len(table.Rows) > 0 {
			writeMarkdown(w, table)
		}
	}
	if b.fleet != nil {
		writeMarkdown(w, b.fleet.shares)
	}
	writeMarkdown(w, aimsTable(b.results, stored))
}

func (b *bench) contendersTable() render.Table {
	table := render.Table{
		Title: "Contenders", Head: []string{"Name", "What", "Runs on", "Tokens encoded per candidate", "Peak MiB"},
		Note: "Tokens include the query's, and no padding. Memory is the most that the contender's process had resident in any " +
			"of its cells, without a GPU's. Every engine loads Match², also to run the cross-encoder. Match² on tickets shares its process " +
			"with Match² on titles, and the contenders with another client beside them share one. Of replicas, the first is given.",
	}
	for _, e := range b.entrants {
		tokens, candidates := 0, 0
		for c, r := range b.results {
			if c.name == e.name {
				tokens, candidates = tokens+r.Stats.Tokens, candidates+c.size*len(r.Milliseconds)
			}
		}
		peak := figure(float64(e.peakBytes) / humanize.MiByte)
		if e.host == inWeaviate {
			peak = figure(float64(peakMemory(e.pid()))/humanize.MiByte) + " (shared node)"
		}
		table.Add("`"+e.name+"`", e.title, e.runsOn, figure(float64(tokens)/float64(max(1, candidates))), peak)
	}
	if slices.ContainsFunc(b.entrants, func(e *entrant) bool { return e.host == inWeaviate }) {
		table.Note += fmt.Sprintf(" The queries in Weaviate share one node; its vectorizer, `match2 serve`, took %s MiB more.",
			figure(float64(peakMemory(b.server.vectorizer.PID()))/humanize.MiByte))
	}
	return table
}

func (b *bench) sizeTable(size int) render.Table {
	table := render.Table{
		Title: humanize.Comma(int64(size)) + " candidates",
		Head:  []string{"Contender", "Clients", "p50 ms", "p99 ms", "Samples", "Lists/s", "Read answers ms", "Encode ms", "Match ms", "Remark"},
	}
	if size == b.sizes[0] {
		table.Note = "Below 100 samples, p99 is the slowest one. Stages are means, and include the wait for a thread. " +
			"For Match², encoding covers the query and the look-ups in the cache."
	}
	for _, clients := range slices.Compact(append([]int{1}, b.clients...)) {
		for _, e := range b.entrants {
			r := b.results[cell{e.name, size, clients}]
			if r == nil {
				continue
			}
			cells := append(slices.Repeat([]string{render.None}, 7), r.missing)
			if r.missing == "" {
				latency := r.latency()
				requests := float64(latency.Calls)
				mean := func(seconds float64) string { return figure(1000 * seconds / requests) }
				cells = []string{
					figure(latency.P50), figure(latency.P99), strconv.Itoa(latency.Calls), figure(requests / r.Seconds),
					mean(r.ReadSeconds), mean(r.Stats.EncodeSeconds), mean(r.Stats.MatchSeconds), render.None,
				}
				if r.NeighbourLists > 0 {
					cells[len(cells)-1] = fmt.Sprintf("the other client got %s lists/s", figure(r.NeighbourLists))
				}
			}
			table.Add("`"+e.name+"`", append([]string{strconv.Itoa(clients)}, cells...)...)
		}
	}
	return table.WithoutEmptyColumns()
}

// figure keeps about three digits. Nothing that is measured is 0.
func figure(value float64) string {
	switch {
	case value == 0:
		return render.None
	case value < 10:
		return fmt.Sprintf("%.2f", value)
	case value < 100:
		return fmt.Sprintf("%.1f", value)
	default:
		return humanize.Comma(int64(value + 0.5))
	}
}

func writeMarkdown(w io.Writer, table render.Table) {
	fmt.Fprintf(w, "\n### %s\n\n| %s |\n|%s\n", table.Title, strings.Join(table.Head, " | "), strings.Repeat("---|", len(table.Head)))
	for _, row := range table.Rows {
		fmt.Fprintf(w, "| %s |\n", strings.ReplaceAll(strings.Join(row, " | "), "\n", " "))
	}
	if table.Note != "" {
		fmt.Fprintf(w, "\n%s\n", table.Note)
	}
}
