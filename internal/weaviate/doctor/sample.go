package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"match2/internal/document"
	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
)

const (
	// leastPerTenant keeps a sample over very many tenants from becoming a request to each.
	leastPerTenant = 10
	// mostKept bounds the memory of a sample of all questions.
	mostKept = 1000
)

// sample counts questions as some settings read them.
type sample struct {
	collection.Layout
	read, answered, html int
	partial              bool
	// Of the first questions that were read:
	titles  []string
	objects []stored
}

// stored is an object, with the client of its tenant.
type stored struct {
	client *weaviate.Client
	id     string
}

func (s *sample) of(count int) string {
	text := fmt.Sprintf("%d of %d questions", count, s.read)
	if s.partial {
		text += " sampled"
	}
	return text + fmt.Sprintf(" (%d%%)", 100*count/max(1, s.read))
}

func (s *sample) mostlyHTML() bool { return 2*s.html > max(s.answered, 1) }

// sample returns nil after it has reported why it could not read.
func (e *examination) sample(ctx context.Context, settings collection.Settings) *sample {
	layout, err := settings.Layout(e.class, e.collections.Lookup)
	s := &sample{Layout: layout}
	if err == nil {
		err = e.readTenants(ctx, s)
	}
	if err != nil {
		e.add(Warning, "read", "its questions and answers could not be read: "+err.Error())
		return nil
	}
	return s
}

// readTenants takes each tenant's first questions by id, which for random or hashed ids is a fair draw.
func (e *examination) readTenants(ctx context.Context, s *sample) error {
	client := e.client
	if e.Collection == "" && !weaviate.IsMultiTenant(e.class) {
		client = client.AsTenant("")
	}
	tenants, err := client.Tenants(ctx, e.class, s.Answers...)
	if err != nil {
		return err
	}
	if len(tenants.Inactive) > 0 {
		e.add(Note, "tenants", "not active, and so not read: "+listOf(slices.Sorted(maps.Keys(tenants.Inactive))))
	}
	total := cmp.Or(e.Sample, math.MaxInt)
	for _, client := range tenants.Active {
		if s.read == total {
			s.partial = true
			break
		}
		share := max(leastPerTenant, total/len(tenants.Active))
		if err := s.readTenant(ctx, client, min(share, total-s.read)); err != nil {
			return client.InTenant(err)
		}
	}
	return nil
}

func (s *sample) readTenant(ctx context.Context, client *weaviate.Client, limit int) error {
	for questions, err := range s.Questions(ctx, client) {
		if err != nil {
			return err
		}
		for _, question := range questions {
			if limit--; limit < 0 {
				s.partial = true
				return nil
			}
			texts := question.Document
			s.read++
			s.answered += min(1, len(texts.Answers))
			if document.HasMarkup(texts.Question) || slices.ContainsFunc(texts.Answers, document.HasMarkup) {
				s.html++
			}
			if len(s.titles) < mostKept {
				s.titles = append(s.titles, cmp.Or(texts.Title, texts.Question))
				s.objects = append(s.objects, stored{client, question.ID()})
			}
		}
	}
	return nil
}
