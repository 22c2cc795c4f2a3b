package scan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"
	"github.com/weaviate/weaviate/entities/schema/crossref"

	"match2/internal/document"
	"match2/internal/weaviate"
)

// needsBeacons says whether GraphQL cannot follow the reference as the module does: it groups the objects
// of several collections by collection, and fails on a link from a tenant to a collection without tenants.
func (l Layout) needsBeacons() bool {
	return len(l.answers) > 1 ||
		len(l.answers) == 1 && weaviate.IsMultiTenant(l.class) != weaviate.IsMultiTenant(l.answers[0])
}

type target struct{ collection, id string }

// followBeacons gives each question its reference as GraphQL should have, at the cost of a request for each.
func (l Layout) followBeacons(ctx context.Context, client *weaviate.Client, questions []Object) error {
	targets := make([][]target, len(questions))
	for i, question := range questions {
		stored, err := client.Object(ctx, l.class.Class, question.ID())
		if err != nil && !errors.Is(err, weaviate.ErrNotFound) {
			return err
		}
		targets[i] = l.targetsOf(stored)
	}
	answers, err := l.readAnswers(ctx, client, slices.Concat(targets...))
	for i, question := range questions {
		var linked []any
		for _, t := range targets[i] {
			linked = append(linked, answers[t])
		}
		question[l.settings.Answer.Reference] = linked
	}
	return err
}

func (l Layout) targetsOf(stored *models.Object) (targets []target) {
	properties, _ := stored.Properties.(map[string]any)
	links, _ := properties[l.settings.Answer.Reference].([]any)
	for _, link := range links {
		fields, _ := link.(map[string]any)
		written, _ := fields["beacon"].(string)
		beacon, err := crossref.Parse(written)
		for _, class := range l.answers {
			if err == nil && document.MayPointInto(beacon, class) {
				targets = append(targets, target{class.Class, strings.ToLower(string(beacon.TargetID))})
			}
		}
	}
	return targets
}

func (l Layout) readAnswers(ctx context.Context, client *weaviate.Client, targets []target) (map[target]map[string]any, error) {
	answers := map[target]map[string]any{}
	for _, class := range l.answers {
		var ids []string
		for _, t := range targets {
			if t.collection == class.Class {
				ids = append(ids, t.id)
			}
		}
		reader := client
		if !weaviate.IsMultiTenant(class) {
			reader = client.AsTenant("")
		}
		for batch := range slices.Chunk(ids, pageSize) {
			arguments := []string{weaviate.Where("id", "ContainsAny", batch), fmt.Sprintf("limit: %d", pageSize)}
			query := weaviate.Query{Collection: class.Class, Arguments: arguments, Fields: append(l.answerFields(class), idField)}
			var found []Object
			if err := reader.Get(ctx, query, &found); err != nil {
				return nil, err
			}
			for _, answer := range found {
				answers[target{class.Class, answer.ID()}] = answer
			}
		}
	}
	return answers, nil
}
