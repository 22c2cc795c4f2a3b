// Package enable gives a filled collection its reranker, and takes that back as far as Weaviate allows.
package enable

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/progress"
	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
	"match2/schema"
)

// Reranker is a module with its settings for one collection.
type Reranker struct {
	Module   string              `json:"module"`
	Settings collection.Settings `json:"settings"`
}

// Options say what to enable.
type Options struct {
	Collection   string
	Reranker            // its settings go over those that the collection has for it
	LinkFrom     string // "Collection.reference" by which answers link to questions, or empty
	LinkExisting bool   // allows links to be added to a reference that is the operator's own
	LinkOnly     bool   // leaves the reranker alone, as a Weaviate without the module must
	Undo         bool   // takes back an earlier run instead
	DryRun       bool
	Status       *progress.Reporter
}

// Result is what was done, or what a dry run would do.
type Result struct {
	Now      Reranker
	Replaced *Reranker
	// Links from questions to answers:
	Linked, Unlinked int
}

type run struct {
	Options
	Result
	client *weaviate.Client
	server weaviate.Server
	class  *models.Class
}

// Run changes a collection's reranker. After an error, the result counts the links that were changed before.
func Run(ctx context.Context, client *weaviate.Client, options Options) (_ Result, err error) {
	r := &run{Options: options, client: client}
	if r.server, err = client.Server(ctx); err != nil {
		return Result{}, err
	}
	nodes, _ := client.Nodes(ctx) // The key need not have read_nodes.
	if err := weaviate.CheckOneBuild(nodes); err != nil {
		return Result{}, fmt.Errorf("%w, and might store different settings; finish replacing them first", err)
	}
	if r.class, err = client.Collection(ctx, r.Collection); err != nil {
		return Result{}, err
	}
	if _, earlier := splitDescription(r.class.Description); r.Undo {
		err = r.undo(ctx, earlier)
	} else {
		err = r.enable(ctx, earlier)
	}
	return r.Result, err
}

// enable checks everything first, then fills the reference if asked, and switches the reranker last.
func (r *run) enable(ctx context.Context, earlier *Reranker) error {
	if err := r.requireEnabled(r.Module); err != nil && !r.LinkOnly {
		return err
	}
	r.Now = Reranker{r.Module, collection.SettingsIn(r.class, r.Module).With(r.Settings)}
	if err := r.Now.Settings.CheckBaseURL(r.Module); err != nil {
		return err
	}
	if r.Module == schema.ModuleName {
		if err := r.prepare(ctx); err != nil || r.LinkOnly {
			return err
		}
	}
	for _, module := range r.server.RerankersOf(r.class) {
		// What an undo has left of reranker-match2 is not worth bringing back.
		settings := collection.SettingsIn(r.class, module).With(nil)
		if module != r.Module && (module != schema.ModuleName || len(settings) > 0) {
			r.Replaced = &Reranker{module, settings}
		}
	}
	return r.store(ctx, cmp.Or(r.Replaced, earlier))
}

// prepare checks the settings of reranker-match2, and fills the reference that they name if asked.
func (r *run) prepare(ctx context.Context) error {
	collections, err := r.client.Collections(ctx)
	if err != nil {
		return err
	}
	var links *linker
	if r.LinkFrom != "" {
		if err := r.client.CheckSeesAll(ctx); err != nil {
			return err
		}
		if links, err = r.planLinks(collections); err != nil {
			return err
		}
	}
	layout, err := r.Settings.Over(r.class, collections.Lookup)
	r.Now.Settings = layout.Written
	if errors.Is(err, schema.ErrNotYet) && r.client.CheckSeesAll(ctx) != nil {
		err = fmt.Errorf("%w; if it exists, give this key read_collections on it", err)
	}
	if err = cmp.Or(err, layout.CheckModels(r.server)); err != nil || links == nil {
		return err
	}
	return links.fill(ctx)
}

// undo brings back the reranker that enable replaced. If there was none, it empties the settings
// of reranker-match2, whose name Weaviate cannot remove from a collection.
func (r *run) undo(ctx context.Context, earlier *Reranker) error {
	r.Now = *cmp.Or(earlier, &Reranker{schema.ModuleName, collection.Settings{}})
	switch {
	case earlier == nil && !schema.Named(r.class):
		return fmt.Errorf("there is nothing to undo: %s does not name %s", r.class.Class, schema.ModuleName)
	case schema.Named(r.class) && !slices.Contains(r.server.Rerankers(), schema.ModuleName):
		return fmt.Errorf("only a Weaviate with %s enabled can change that module's settings; "+
			"undo before going back to stock Weaviate", schema.ModuleName)
	}
	if err := r.requireEnabled(r.Now.Module); err != nil {
		return err
	}
	for _, module := range r.server.RerankersOf(r.class) {
		r.Replaced = &Reranker{module, collection.SettingsIn(r.class, module).With(nil)}
	}
	return r.store(ctx, nil)
}

// requireEnabled matters because Weaviate accepts any module's name, and then never lets go of it.
func (r *run) requireEnabled(module string) error {
	if slices.Contains(r.server.Rerankers(), module) {
		return nil
	}
	fix := "add it to ENABLE_MODULES"
	if module == schema.ModuleName {
		fix = "run bin/weaviate with it in ENABLE_MODULES, " +
			"or keep stock Weaviate and let match2 serve follow the collection"
	}
	return fmt.Errorf("this Weaviate has no reranker %q (it has %s); %s", module,
		cmp.Or(strings.Join(r.server.Rerankers(), ", "), "none"), fix)
}

// store makes Now the collection's only reranker, and records in the same update what an undo brings back.
func (r *run) store(ctx context.Context, replaced *Reranker) error {
	if r.DryRun {
		return nil
	}
	return r.client.EditCollection(ctx, r.class.Class, func(definition map[string]any) {
		config, _ := definition["moduleConfig"].(map[string]any)
		if config == nil {
			config = map[string]any{}
		}
		for _, module := range r.server.Rerankers() {
			delete(config, module)
		}
		config[r.Now.Module] = r.Now.Settings
		description, _ := definition["description"].(string)
		own, _ := splitDescription(description)
		definition["moduleConfig"], definition["description"] = config, joinDescription(own, replaced)
	})
}
