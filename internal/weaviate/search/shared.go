package search

import (
	"context"
	"errors"
	"slices"

	"github.com/go-openapi/strfmt"
	"github.com/weaviate/weaviate/entities/models"
	"github.com/weaviate/weaviate/entities/schema/crossref"

	"match2/internal/document"
	"match2/internal/weaviate"
)

// sharesAnswers says that a tenant's questions link to a collection without tenants. GraphQL fails on such a link.
func (s *Searcher) sharesAnswers() bool {
	return s.client.Tenant() != "" &&
		slices.ContainsFunc(s.answerCollections, func(class *models.Class) bool { return !weaviate.IsMultiTenant(class) })
}

// sharedAnswer reads the answer that the rerank used, else the first that the question's beacons lead to.
func (s *Searcher) sharedAnswer(ctx context.Context, questionID, usedID string) (string, error) {
	if usedID != "" {
		return s.readAnswer(ctx, &crossref.Ref{TargetID: strfmt.UUID(usedID)})
	}
	question, err := propertiesOf(ctx, s.client, s.collection, questionID)
	if err != nil {
		return "", err
	}
	for _, link := range question.list(s.settings.Answer.Reference) {
		beacon, err := crossref.Parse(link.text("beacon"))
		if err != nil {
			continue // A broken beacon leads nowhere, as in the module.
		}
		if text, err := s.readAnswer(ctx, beacon); text != "" || err != nil {
			return text, err
		}
	}
	return "", nil
}

// readAnswer looks in every collection of answers if none is named.
func (s *Searcher) readAnswer(ctx context.Context, beacon *crossref.Ref) (string, error) {
	for _, class := range s.answerCollections {
		if !document.MayPointInto(beacon, class) {
			continue
		}
		client := s.client
		if !weaviate.IsMultiTenant(class) {
			client = client.AsTenant("")
		}
		answer, err := propertiesOf(ctx, client, class.Class, string(beacon.TargetID))
		if text := answer.text(s.settings.Answer.Property); text != "" || err != nil {
			return text, err
		}
	}
	return "", nil
}

// propertiesOf reads a deleted object as empty.
func propertiesOf(ctx context.Context, client *weaviate.Client, collection, id string) (object, error) {
	stored, err := client.Object(ctx, collection, id)
	if err != nil && !errors.Is(err, weaviate.ErrNotFound) {
		return nil, err
	}
	properties, _ := stored.Properties.(map[string]any)
	return properties, nil
}
