package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"match2/internal/dataset/archive"
	"match2/internal/weaviate"
	"match2/internal/weaviate/importer"
	"match2/reranker"
)

// searcher is a contender that queries Weaviate.
type searcher struct {
	*server
	contender
	lists []list
}

func (s searcher) pid() int { return s.node.PID() }

func (s searcher) play(ctx context.Context, r round) (outcome, error) {
	// Weaviate finds its own hits, outside the pool too, so long lists are had for fewer queries.
	lists := s.lists[:max(1, min(len(s.lists), len(s.lists)*poolDepth/r.Size))]
	if r.WarmUp {
		r.Requests = len(lists)
	}
	// The search stays the list's, so that its hits are cached. The query to encode is a new one.
	searches := make([]string, len(lists))
	for i, l := range lists {
		searches[i] = hybridSearch(l, s.ownVector, r.Size)
	}
	before, err := s.metrics(ctx)
	if err != nil {
		return outcome{}, err
	}
	o, err := drive(ctx, r, searches, func(ctx context.Context, search string) (reranker.Stats, error) {
		rerank := ""
		if s.model != "" {
			rerank = fmt.Sprintf(`rerank(property: "title", model: %s, query: %s) { score }`, weaviate.Literal(s.model), weaviate.Literal(s.queries.next()))
		}
		hits, err := s.get(ctx, search, "title _additional { id score "+rerank+" }")
		if err == nil && len(hits) != r.Size {
			err = fmt.Errorf("Weaviate gave %d hits, not %d", len(hits), r.Size)
		}
		return reranker.Stats{}, err
	})
	if err != nil {
		return o, err
	}
	after, err := s.metrics(ctx)
	o.add(after.since(before))
	return o, err
}

func hybridSearch(l list, ownVector bool, limit int) string {
	arguments := "query: " + weaviate.Literal(l.Query)
	if ownVector {
		arguments += fmt.Sprint(", vector: ", l.Vector)
	}
	return fmt.Sprintf(`%s(hybrid: {%s, properties: ["title"]}, limit: %d)`, collection, arguments, limit)
}

// rankAll puts the whole archive in the order of a hybrid search.
func (s *server) rankAll(ctx context.Context, query string, questions []archive.Question) (list, error) {
	var embedded struct{ Vector []float32 }
	if err := s.post(ctx, s.vectorizer.URL()+"/vectors", map[string]string{"text": query}, &embedded); err != nil {
		return list{}, err
	}
	l := list{Query: query, Vector: embedded.Vector}
	hits, err := s.get(ctx, hybridSearch(l, true, len(questions)), importer.SourceIDProperty)
	places := map[string]int{}
	for i, question := range questions {
		places[question.ID] = i
	}
	for _, hit := range hits {
		l.Hits = append(l.Hits, places[hit.SourceID])
	}
	return l, err
}

type hit struct{ SourceID string }

// get avoids weaviateclient, whose decoding would add to both sides of a pair and so flatter the rerank.
func (s *server) get(ctx context.Context, search, fields string) ([]hit, error) {
	var reply struct {
		Data   struct{ Get map[string][]hit }
		Errors []struct{ Message string }
	}
	if err := s.post(ctx, s.node.URL()+"/v1/graphql", map[string]string{"query": "{ Get { " + search + " { " + fields + " } } }"}, &reply); err != nil {
		return nil, err
	}
	if len(reply.Errors) > 0 {
		return nil, errors.New(reply.Errors[0].Message)
	}
	return reply.Data.Get[collection], nil
}

func (s *server) post(ctx context.Context, url string, message, reply any) error {
	body, err := json.Marshal(message)
	if err == nil {
		body, err = s.send(ctx, http.MethodPost, url, body)
	}
	if err != nil {
		return err
	}
	return json.Unmarshal(body, reply)
}

func (s *server) send(ctx context.Context, method, url string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answered %s: %s", url, response.Status, bytes.TrimSpace(body))
	}
	return body, err
}
