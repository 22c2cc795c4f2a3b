package doctor

import (
	"context"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
)

// leastPerTenant keeps a sample over very many tenants from becoming a request to each.
const leastPerTenant = 10

// mostKept bounds the memory of a sample of all questions.
const mostKept = 1000

var closingTag = regexp.MustCompile(`</(p|div|pre|code|li|a)>`)

// tenantsOf returns the clients to read a collection with, and names the tenants that are left out.
func (e *examination) tenantsOf(
	ctx context.Context, class *models.Class, layout collection.Layout,
) ([]*weaviate.Client, error) {
	client := e.client
	if e.Collection == "" && !weaviate.IsMultiTenant(class) {
		client = client.AsTenant("")
	}
	tenants, err := layout.Tenants(ctx, client)
	if len(tenants.Inactive) > 0 {
		e.add(Note, "tenants", class.Class,
			"not active, and so not read: "+listOf(slices.Sorted(maps.Keys(tenants.Inactive))), "")
	}
	return tenants.Active, err
}

type counts struct {
	read, answered, html int
	combined             int // with a value in the combined property
	partial              bool
	// Of the first questions that were read:
	titles  []string
	objects []stored
}

func (c counts) of(count int) string {
	text := fmt.Sprintf("%d of %d questions", count, c.read)
	if c.partial {
		text += " sampled"
	}
	if c.read > 0 {
		text += fmt.Sprintf(" (%d%%)", 100*count/c.read)
	}
	return text
}

func (c counts) mostlyHTML() bool { return 2*c.html > max(c.answered, 1) }

func (c *counts) add(question collection.Question, combined string) {
	c.read++
	c.answered += min(1, len(question.Document.Answers))
	if closingTag.MatchString(question.Document.Question) ||
		slices.ContainsFunc(question.Document.Answers, closingTag.MatchString) {
		c.html++
	}
	if question.Text(combined) != "" {
		c.combined++
	}
}

// sample reads each tenant's first questions by id, which for random or hashed ids is a fair draw.
func (e *examination) sample(
	ctx context.Context, class *models.Class, layout collection.Layout, combined string,
) (c counts, ok bool) {
	tenants, err := e.tenantsOf(ctx, class, layout)
	if err != nil {
		e.add(Warning, "read", class.Class, "not inspected: "+err.Error(), "")
		return c, false
	}
	total, each := math.MaxInt, math.MaxInt
	if e.Sample > 0 {
		total, each = e.Sample, max(leastPerTenant, e.Sample/max(1, len(tenants)))
	}
	for _, client := range tenants {
		if c.read == total {
			c.partial = true
			break
		}
		if err := c.addTenant(ctx, client, layout, combined, min(each, total-c.read)); err != nil {
			e.add(Warning, "read", class.Class,
				"its questions and answers could not be read: "+client.InTenant(err).Error(), "")
			return c, false
		}
	}
	return c, true
}

func (c *counts) addTenant(
	ctx context.Context, client *weaviate.Client, layout collection.Layout, combined string, limit int,
) error {
	for questions, err := range layout.Questions(ctx, client, combined) {
		if err != nil {
			return err
		}
		for _, question := range questions {
			if limit--; limit < 0 {
				c.partial = true
				return nil
			}
			c.add(question, combined)
			if len(c.titles) < mostKept {
				c.titles, c.objects = append(c.titles, question.Document.Question),
					append(c.objects, stored{client, question.ID()})
			}
		}
	}
	return nil
}
