package module

import (
	"context"
	"fmt"
	"strings"

	"github.com/weaviate/weaviate/entities/additional"
	"github.com/weaviate/weaviate/entities/multi"
	"github.com/weaviate/weaviate/entities/search"

	"match2/internal/document"
	"match2/reranker"
)

// documents returns what is scored for each hit, and the ids of its answers.
func (m *module) documents(
	ctx context.Context, p *plan, hits []search.Result,
) (documents []reranker.Document, answerIDs [][]string, _ error) {
	if len(hits) > reranker.MaxCandidates {
		return nil, nil, fmt.Errorf("%w: %d candidates are more than the %d that one query may have; lower its limit",
			reranker.ErrInvalid, len(hits), reranker.MaxCandidates)
	}
	questions, err := m.withBeacons(ctx, p, hits)
	if err != nil {
		return nil, nil, fmt.Errorf("could not read the links to the answers: %w", err)
	}
	builder := document.Builder{Settings: p.settings, FromHTML: m.html.For(p.tenant)}
	// Links are followed only into the collections that the caller was authorized for.
	built, err := builder.Follow(ctx, questions, p.answerClasses, m.reader(p, p.answerClasses...))
	if err != nil {
		return nil, nil, fmt.Errorf("could not read the answers: %w", err)
	}
	for _, question := range built {
		documents, answerIDs = append(documents, question.Document), append(answerIDs, question.AnswerIDs)
	}
	return documents, answerIDs, nil
}

// withBeacons reads a question again if the query selected its reference.
// That has lost its beacons, and holds only the collections and fields that the query asked for.
func (m *module) withBeacons(ctx context.Context, p *plan, hits []search.Result) ([]document.Object, error) {
	questions := make([]document.Object, len(hits))
	var resolved []multi.Identifier
	for i, hit := range hits {
		questions[i] = questionOf(hit)
		if _, isResolved := questions[i].Properties[p.settings.Answer.Reference].([]any); isResolved {
			resolved = append(resolved, p.identify(questions[i].ID))
		}
	}
	stored, err := m.reader(p, p.class)(ctx, resolved)
	for i, question := range questions {
		if reread, found := stored[p.identify(question.ID)]; found {
			questions[i] = reread
		}
	}
	return questions, err
}

// queryText returns the new question. For a nearObject search without a query, that is the object's question.
func (m *module) queryText(ctx context.Context, p *plan) (string, error) {
	if p.nearObject == "" {
		return p.query, nil
	}
	id := p.identify(p.nearObject)
	stored, err := m.reader(p, p.class)(ctx, []multi.Identifier{id})
	if err != nil {
		return "", fmt.Errorf("could not read nearObject's question: %w", err)
	}
	question := document.Question(p.settings, stored[id])
	if question == "" {
		return "", fmt.Errorf(`%w: %s has no question in %s; give rerank a "query"`,
			reranker.ErrInvalid, p.nearObject, strings.Join(p.settings.QuestionProperties, ", "))
	}
	return question, nil
}

func (p *plan) identify(id string) multi.Identifier {
	return multi.Identifier{ClassName: p.class.Class, ID: id}
}

// questionOf returns the object that a hit is scored by, which for a group is its first.
// The hit itself may be another member: Weaviate merges the shards' groups under any one of their heads.
func questionOf(hit search.Result) document.Object {
	if group, grouped := hit.AdditionalProperties["group"].(*additional.Group); grouped && len(group.Hits) > 0 {
		if first, known := group.Hits[0]["_additional"].(*additional.GroupHitAdditional); known {
			return document.Object{ID: string(first.ID), Properties: group.Hits[0]}
		}
	}
	return objectOf(hit)
}

func objectOf(result search.Result) document.Object {
	properties, _ := result.Schema.(map[string]any)
	return document.Object{ID: string(result.ID), Properties: properties}
}
