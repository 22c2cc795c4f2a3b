package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"match2/internal/weaviate/collection"
)

// rankingFlags are shared by search and dedupe.
type rankingFlags struct {
	connection connectionFlags
	candidates int
	minScore   float64
	model      string
	bodies     bool
}

func (r *rankingFlags) register(command *cobra.Command, defaultMinScore string) {
	r.connection.register(command)
	flags := command.Flags()
	flags.IntVar(&r.candidates, "candidates", collection.DefaultCandidates, "hits of the hybrid search to rerank")
	flags.Float64Var(&r.minScore, "min-score", 0, "lowest score to report, from 0 to 1 (default "+defaultMinScore+")")
	flags.StringVar(&r.model, "model", "", "model that reranks (default the collection's)")
	flags.BoolVar(&r.bodies, "bodies", false,
		"read each archived question's body after its title (default as the collection's settings say)")
}

func (r *rankingFlags) open(ctx context.Context, status *statusLine) (*collection.Searcher, error) {
	if err := atLeastOne("--candidates", r.candidates); err != nil {
		return nil, err
	}
	if inRange := r.minScore >= 0 && r.minScore <= 1; !inRange {
		return nil, withExitCode(exitUsage, fmt.Errorf("--min-score is %v; give a number from 0 to 1", r.minScore))
	}
	searcher, err := openSearcher(ctx, &r.connection, r.bodies)
	if err == nil && searcher.KeywordsOnly() {
		status.note(r.connection.collection + " has no vectorizer, so candidates are found by keywords only")
	}
	return searcher, err
}

func openSearcher(ctx context.Context, connection *connectionFlags, bodies bool) (*collection.Searcher, error) {
	client, err := connection.client()
	if err != nil {
		return nil, err
	}
	searcher, err := collection.Open(ctx, client, connection.collection)
	if err == nil && bodies {
		err = searcher.AddBodies()
	}
	return searcher, err
}

func atLeastOne(flag string, value int) error {
	if value < 1 {
		return withExitCode(exitUsage, fmt.Errorf("%s is %d; give 1 or more", flag, value))
	}
	return nil
}
