package module

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/additional"
	"github.com/weaviate/weaviate/entities/models"
	"github.com/weaviate/weaviate/entities/multi"
	"github.com/weaviate/weaviate/entities/search"

	"match2/internal/document"
	"match2/reranker"
)

// documents returns what is scored for each question, and the ids of its answers.
func (m *module) documents(
	ctx context.Context, p *plan, questions []document.Object,
) ([]reranker.Document, [][]string, error) {
	if len(questions) > reranker.MaxCandidates {
		return nil, nil, fmt.Errorf("%w: %d candidates are more than the %d that one query may have; lower its limit",
			reranker.ErrInvalid, len(questions), reranker.MaxCandidates)
	}
	links, err := m.links(ctx, p, questions)
	if err != nil {
		return nil, nil, err
	}
	answers, err := m.read(ctx, p, p.answerClasses, slices.Concat(links...))
	if err != nil {
		return nil, nil, fmt.Errorf("could not read the answers: %w", err)
	}
	documents, answerIDs := make([]reranker.Document, len(questions)), make([][]string, len(questions))
	for i, question := range questions {
		// Converting HTML takes time too.
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		var linked []document.Object
		for _, link := range links[i] {
			if answer, exists := answers[link]; exists {
				linked = append(linked, answer)
			}
		}
		documents[i], answerIDs[i] = m.html.Build(p.tenant, p.settings, question, linked)
	}
	return documents, answerIDs, nil
}

// links returns the objects that each question's reference points to.
func (m *module) links(ctx context.Context, p *plan, questions []document.Object) ([][]multi.Identifier, error) {
	reference := p.settings.Answer.Reference
	links := make([][]multi.Identifier, len(questions))
	if reference == "" {
		return links, nil
	}
	// A reference that the query selected has lost its beacons, and holds only the collections it asked for.
	var resolved []multi.Identifier
	for _, question := range questions {
		if _, isResolved := question.Properties[reference].([]any); isResolved {
			resolved = append(resolved, p.identify(question.ID))
		}
	}
	stored, err := m.read(ctx, p, []*models.Class{p.class}, resolved)
	if err != nil {
		return nil, fmt.Errorf("could not read the links to the answers: %w", err)
	}
	for i, question := range questions {
		if reread, found := stored[p.identify(question.ID)]; found {
			question = reread
		}
		beacons, _ := question.Properties[reference].(models.MultipleRef)
		for _, link := range beacons {
			// Links are followed only into the collections that the caller was authorized for.
			links[i] = append(links[i], document.Targets(string(link.Beacon), p.answerClasses...)...)
		}
	}
	return links, nil
}

// queryText returns the new question. For a nearObject search without a query, that is the object's question.
func (m *module) queryText(ctx context.Context, p *plan) (string, error) {
	if p.nearObject == "" {
		return p.query, nil
	}
	id := p.identify(string(p.nearObject))
	stored, err := m.read(ctx, p, []*models.Class{p.class}, []multi.Identifier{id})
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

func questionsOf(hits []search.Result) []document.Object {
	questions := make([]document.Object, len(hits))
	for i, hit := range hits {
		questions[i] = questionOf(hit)
	}
	return questions
}

func idsOf(objects []document.Object) []string {
	ids := make([]string, len(objects))
	for i, object := range objects {
		ids[i] = object.ID
	}
	return ids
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
