package doctor

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"match2/internal/sweep"
	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
	"match2/reranker"
)

func (e *examination) checkNodeSweeps(ctx context.Context, layout collection.Layout) {
	if len(layout.Settings.QuestionProperties) == 0 {
		e.add(Warning, "cache", "is not encoded ahead of queries, because its settings name no question",
			e.command("enable"), "--question-property PROPERTY")
		return
	}
	request := reranker.SweepRequest{Collection: e.class.Class}
	if tenant := e.client.Tenant(); tenant != "" && weaviate.IsMultiTenant(e.class) {
		request.Tenants = []string{tenant}
	}
	for _, node := range e.nodes {
		if report, err := node.Sweep(ctx, request); err != nil {
			e.add(Note, "cache", "the cache was not checked: "+err.Error())
		} else {
			e.reportSweep(report.Node, report)
		}
	}
}

// checkFollowers says whether any of the replicas follows the collection, as they do for stock Weaviate.
func (e *examination) checkFollowers(ctx context.Context) (followed bool) {
	if e.replicas == nil {
		return false
	}
	var settings collection.Settings
	for _, replica := range e.replicas.Caches() {
		report, err := replica.Sweep(ctx, reranker.SweepRequest{Collection: e.class.Class})
		if err == nil && len(report.Scorers) > 0 {
			e.reportSweep(replica.Address(), report)
			followed, settings = true, settings.With(report.Settings)
		}
	}
	if _, err := settings.Layout(e.class, e.collections.Lookup); err == nil && len(settings) > 0 {
		e.checkQuestions(ctx, settings, "serve")
	}
	return followed
}

func (e *examination) reportSweep(process string, report reranker.SweepReport) {
	const consequence = "until that is fixed, new texts are not encoded and deleted ones are not erased"
	if report.Error != "" {
		e.add(Problem, "cache", process+" cannot sweep: "+report.Error, consequence)
	} else if len(report.Scorers) == 0 {
		e.add(Note, "cache", process+" has not swept it yet")
	}
	for _, status := range report.Scorers {
		text := fmt.Sprintf("%s has encoded %d of %d candidates",
			cmp.Or(status.Replica, process), status.Encoded, status.Candidates)
		if !status.Swept.IsZero() {
			text += fmt.Sprintf("; swept %s ago", max(0, time.Since(status.Swept)).Round(time.Second))
		}
		switch {
		case status.Error != "":
			e.add(Problem, "cache", text+"; the last sweep failed: "+status.Error, consequence)
		case status.Full:
			e.add(Warning, "cache", text+"; the rest does not fit in its store", sweep.FullAdvice)
		case status.Encoded < status.Candidates:
			e.add(Note, "cache", text, e.command("warm"), "waits for the rest")
		default:
			e.add(OK, "cache", text)
		}
	}
}
