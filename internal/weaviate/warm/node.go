package warm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"

	"match2/internal/serving"
	"match2/internal/weaviate"
)

const pageSize = 100

type warmedHit struct {
	Additional struct {
		ID     string
		Rerank []struct{ Warmed string }
	} `json:"_additional"`
}

// throughNode has a node read the texts as it does for a query, with the caller's rights, and warm whatever scores for it.
func throughNode(node *weaviate.Client, collection, property, model string) route {
	field := fmt.Sprintf("_additional { id rerank(warm: true, property: %s, model: %s) { warmed } }",
		weaviate.Literal(property), weaviate.Literal(model))
	return func(ctx context.Context, tenant string) iter.Seq2[page, error] {
		return func(yield func(page, error) bool) {
			for after := ""; ; {
				query := weaviate.Query{Collection: collection, Fields: []string{field}, Arguments: []string{
					"after: " + weaviate.Literal(after), fmt.Sprint("limit: ", pageSize),
				}}
				p, err := untilFinished(ctx, func() (p page, err error) {
					p, after, err = askNode(ctx, node.AsTenant(tenant), query)
					return p, err
				})
				if err == nil && p.questions == 0 || !yield(p, err) || err != nil {
					return
				}
			}
		}
	}
}

func askNode(ctx context.Context, node *weaviate.Client, query weaviate.Query) (p page, last string, err error) {
	var hits []warmedHit
	if err = node.Get(ctx, query, &hits); err != nil {
		if text := err.Error(); strings.Contains(text, "Unknown argument") || strings.Contains(text, "Cannot query field") {
			err = fmt.Errorf("%w; run this release's bin/weaviate, with the module enabled, on every node", err)
		}
		return p, "", err
	}
	if len(hits) == 0 {
		return p, "", nil
	}
	hit := hits[len(hits)-1].Additional
	var report serving.NodeWarmth
	if len(hit.Rerank) == 0 || json.Unmarshal([]byte(hit.Rerank[0].Warmed), &report) != nil {
		return p, "", errors.New("a node did not say what it warmed; run this release's bin/weaviate on every node")
	}
	return page{len(hits), report.Node, report.Scorers}, hit.ID, nil
}
