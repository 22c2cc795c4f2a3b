package cli

import (
	"github.com/spf13/cobra"

	"match2/internal/weaviate/collection"
)

// rankingFlags are shared by search and dedupe.
type rankingFlags struct {
	connection connectionFlags
	searching  collection.Options
	candidates int
	minScore   float64
	model      string
}

func (r *rankingFlags) register(command *cobra.Command, defaultMinScore string) {
	r.connection.register(command)
	flags := command.Flags()
	addCountFlag(command, &r.candidates, "candidates", collection.DefaultCandidates,
		"hits of the hybrid search to rerank")
	flags.Float64Var(&r.minScore, "min-score", 0, "lowest score to report, from 0 to 1 (default "+defaultMinScore+")")
	restrictFlag(command, "min-score", "a number from 0 to 1",
		func() bool { return r.minScore >= 0 && r.minScore <= 1 })
	flags.StringVar(&r.model, "model", "", "model that reranks (default the collection's)")
	flags.BoolVar(&r.searching.Bodies, "bodies", false,
		"read each archived question's body after its title (default as the collection's settings say)")
}

func (r *rankingFlags) open(c *invocation) (*collection.Searcher, error) {
	searcher, err := r.connection.open(c.ctx, r.searching)
	if err == nil && searcher.KeywordsOnly() {
		c.status.Note(r.connection.collection + " has no vectorizer, so candidates are found by keywords only")
	}
	return searcher, err
}
