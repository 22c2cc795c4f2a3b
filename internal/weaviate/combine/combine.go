// Package combine keeps a property that holds each question with its answers, for rerankers that send one string.
package combine

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"
	"golang.org/x/sync/errgroup"

	"match2/internal/document"
	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
)

const (
	writesAtOnce = 8
	// maxRefusalsInARow tells a fault of the server, such as a full disk, from that of a few objects.
	maxRefusalsInARow = 20
)

// Options say what to combine. Without a tenant in the client, every active tenant is visited.
type Options struct {
	Collection string
	Property   string
	Settings   collection.Settings // from flags; see SettingsFor
	DryRun     bool

	OnSkip     func(error)
	OnProgress func(Totals)
}

// Totals count questions. Changed includes those that a dry run would change.
type Totals struct{ Read, Answered, Changed int }

// Stale says whether a question, read with its combined property, has another value than it should.
func Stale(question collection.Question, property string) bool {
	return question.Object[property] != document.Combine(question.Document)
}

// Fill writes the values that are missing or stale. It keeps no state: after a break, run it again.
func Fill(ctx context.Context, client *weaviate.Client, options Options) (Totals, error) {
	r, err := newRun(ctx, client, options)
	if err != nil {
		return Totals{}, err
	}
	server, err := client.Server(ctx)
	if err != nil {
		return Totals{}, err
	}
	settings, err := SettingsFor(server, r.class, r.Property, r.Settings)
	if err != nil {
		return Totals{}, err
	}
	collections, err := client.Collections(ctx)
	if err != nil {
		return Totals{}, err
	}
	layout, err := settings.Layout(r.class, collections.Lookup)
	if err != nil {
		return Totals{}, err
	}
	if read := layout.Settings(); slices.Contains(read.QuestionProperties, r.Property) || settings["answer"] == r.Property {
		return Totals{}, fmt.Errorf("%s cannot be made from itself; name the original properties", r.Property)
	}
	tenants, err := layout.Tenants(ctx, client)
	if err != nil {
		return Totals{}, err
	}
	// A property that this run adds is not selected: it has no values, and other nodes may not know it yet.
	var stored []string
	if weaviate.Property(r.class, r.Property) != nil {
		stored = []string{r.Property}
	}
	pages := func(client *weaviate.Client) iter.Seq2[[]collection.Question, error] {
		return layout.Questions(ctx, client, stored...)
	}
	if !r.DryRun {
		if err := collection.Rehearse(ctx, tenants, r.class, pages); err != nil {
			return Totals{}, err
		}
		if err := define(ctx, client, r.class, r.Property, settings); err != nil {
			return Totals{}, err
		}
	}
	err = tenants.Each(r.OnSkip, func(client *weaviate.Client) error {
		for questions, err := range pages(client) {
			if err != nil {
				return err
			}
			var changes []change
			for _, question := range questions {
				r.totals.Answered += min(1, len(question.Document.Answers))
				if Stale(question, r.Property) {
					changes = append(changes, change{question.ID(), document.Combine(question.Document)})
				}
			}
			if err := r.finishPage(ctx, client, len(questions), changes); err != nil {
				return err
			}
		}
		return nil
	})
	return r.totals, err
}

// Clear removes the values. The property itself stays, because Weaviate cannot remove one.
func Clear(ctx context.Context, client *weaviate.Client, options Options) (Totals, error) {
	r, err := newRun(ctx, client, options)
	if err != nil {
		return Totals{}, err
	}
	if names := Properties(r.class); !slices.Contains(names, r.Property) {
		return Totals{}, fmt.Errorf("%s has no combined property %s to clear; it has [%s]", r.class.Class, r.Property, strings.Join(names, ", "))
	}
	tenants, err := collection.Tenants(ctx, client, r.class)
	if err != nil {
		return Totals{}, err
	}
	err = tenants.Each(r.OnSkip, func(client *weaviate.Client) error {
		for objects, err := range client.Pages(ctx, r.class.Class, r.Property) {
			if err != nil {
				return err
			}
			var changes []change
			for _, object := range objects {
				if object[r.Property] != nil {
					changes = append(changes, change{id: object.ID()})
				}
			}
			if err := r.finishPage(ctx, client, len(objects), changes); err != nil {
				return err
			}
		}
		return nil
	})
	return r.totals, err
}

type run struct {
	Options
	class          *models.Class
	writer         *writer
	totals         Totals
	refusalsInARow int
}

type change struct {
	id    string
	value any
}

func newRun(ctx context.Context, client *weaviate.Client, options Options) (*run, error) {
	class, err := client.Collection(ctx, options.Collection)
	if err == nil {
		err = collection.CheckSeesAll(ctx, client)
	}
	if err != nil {
		return nil, err
	}
	return &run{Options: options, class: class, writer: newWriter(class, options.Property)}, checkName(class, options.Property)
}

func (r *run) finishPage(ctx context.Context, client *weaviate.Client, read int, changes []change) error {
	outcomes := make([]error, len(changes))
	if !r.DryRun {
		var group errgroup.Group
		group.SetLimit(writesAtOnce)
		for i, c := range changes {
			group.Go(func() error {
				// A write that has begun is seen through, so that its vectors are checked.
				if outcomes[i] = ctx.Err(); outcomes[i] == nil {
					outcomes[i] = r.writer.write(context.WithoutCancel(ctx), client, c.id, c.value)
				}
				return nil
			})
		}
		_ = group.Wait() // The errors are in outcomes.
	}
	r.totals.Read += read
	var fatal error
	for i, err := range outcomes {
		switch {
		case err == nil:
			r.totals.Changed++
			r.refusalsInARow = 0
		case errors.Is(err, weaviate.ErrNotFound): // deleted meanwhile
		case isRefusal(err) && r.refusalsInARow < maxRefusalsInARow:
			r.refusalsInARow++
			r.OnSkip(client.InTenant(fmt.Errorf("question %s: %w", changes[i].id, err)))
		case fatal == nil:
			fatal = fmt.Errorf("question %s: %w", changes[i].id, err)
		}
	}
	r.OnProgress(r.totals)
	return fatal
}
