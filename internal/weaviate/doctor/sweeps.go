package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/sweep"
	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
	"match2/reranker"
	"match2/reranker/remote"
)

func (e *examination) checkNodeSweeps(ctx context.Context, class *models.Class, layout collection.Layout) {
	if len(layout.Settings().QuestionProperties) == 0 {
		e.add(Warning, "cache", class.Class, "is not encoded ahead of queries, because its settings name no question",
			"match2 enable --collection "+class.Class+" --question-property PROPERTY")
		return
	}
	request := reranker.SweepRequest{Collection: class.Class}
	if tenant := e.client.Tenant(); tenant != "" && weaviate.IsMultiTenant(class) {
		request.Tenants = []string{tenant}
	}
	for _, node := range slices.Concat([]*weaviate.Client{e.client}, e.Nodes) {
		if report, err := node.Sweep(ctx, request); err != nil {
			e.add(Note, "cache", class.Class, "the cache was not checked: "+err.Error(), "")
		} else {
			e.reportSweep(class, report.Node, report)
		}
	}
}

// checkFollowers says whether any of the replicas follows the collection, as they do for stock Weaviate.
func (e *examination) checkFollowers(ctx context.Context, class *models.Class) (followed bool) {
	replicas, err := remote.New(e.Replicas, e.ReplicaKey)
	if err != nil {
		return false // There are none, or checkReplicas has reported the error.
	}
	defer replicas.Close()
	var settings collection.Settings
	for _, replica := range replicas.Caches() {
		report, err := replica.Sweep(ctx, reranker.SweepRequest{Collection: class.Class})
		if err == nil && len(report.Scorers) > 0 {
			e.reportSweep(class, replica.Address(), report)
			followed, settings = true, settings.With(report.Settings)
		}
	}
	if layout, err := settings.Layout(class, e.collections.Lookup); err == nil && len(settings) > 0 {
		if counts, ok := e.sample(ctx, class, layout, ""); ok {
			e.checkQuestions(ctx, class, layout, counts, "serve")
		}
	}
	return followed
}

func (e *examination) reportSweep(class *models.Class, process string, report reranker.SweepReport) {
	const consequence = "until that is fixed, new texts are not encoded and deleted ones are not erased"
	if report.Error != "" {
		e.add(Problem, "cache", class.Class, process+" cannot sweep: "+report.Error, consequence)
	} else if len(report.Scorers) == 0 {
		e.add(Note, "cache", class.Class, process+" has not swept it yet", "")
	}
	for _, status := range report.Scorers {
		text := fmt.Sprintf("%s has encoded %d of %d candidates",
			cmp.Or(status.Replica, process), status.Encoded, status.Candidates)
		if !status.Swept.IsZero() {
			text += fmt.Sprintf("; swept %s ago", max(0, time.Since(status.Swept)).Round(time.Second))
		}
		switch {
		case status.Error != "":
			e.add(Problem, "cache", class.Class, text+"; the last sweep failed: "+status.Error, consequence)
		case status.Full:
			e.add(Warning, "cache", class.Class, text+"; the rest does not fit in its store", sweep.FullAdvice)
		case status.Encoded < status.Candidates:
			e.add(Note, "cache", class.Class, text, "match2 warm --collection "+class.Class+" waits for the rest")
		default:
			e.add(OK, "cache", class.Class, text, "")
		}
	}
}
