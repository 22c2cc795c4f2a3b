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
	DryRun       bool

	OnSkip     func(error)
	OnProgress func(answersRead int)
}

// Result is what was done, or what a dry run would do.
type Result struct {
	Now      Reranker
	Replaced *Reranker
	// Links from questions to answers:
	Linked, Unlinked int
}

// Enable checks everything first, then fills the reference if asked, and switches the reranker last.
func Enable(ctx context.Context, client *weaviate.Client, options Options) (Result, error) {
	server, class, err := inspect(ctx, client, options.Collection)
	if err == nil && !options.LinkOnly {
		err = requireEnabled(server, options.Module)
	}
	if err != nil {
		return Result{}, err
	}
	result := Result{Now: Reranker{options.Module, collection.SettingsIn(class, options.Module).With(options.Settings)}}
	if err := result.Now.Settings.CheckBaseURL(options.Module); err != nil {
		return Result{}, err
	}
	if options.Module == schema.ModuleName {
		if err := prepare(ctx, client, server, class, &result, options); err != nil || options.LinkOnly {
			return result, err
		}
	}
	for _, module := range server.RerankersOf(class) {
		// What an undo has left of reranker-match2 is not worth bringing back.
		settings := collection.SettingsIn(class, module).With(nil)
		if module != options.Module && (module != schema.ModuleName || len(settings) > 0) {
			result.Replaced = &Reranker{module, settings}
		}
	}
	if options.DryRun {
		return result, nil
	}
	_, earlier := splitDescription(class.Description)
	return result, store(ctx, client, server, class, result.Now, cmp.Or(result.Replaced, earlier))
}

// prepare checks the settings of reranker-match2, and fills the reference that they name if asked.
func prepare(
	ctx context.Context, client *weaviate.Client, server weaviate.Server, class *models.Class,
	result *Result, options Options,
) error {
	collections, err := client.Collections(ctx)
	if err != nil {
		return err
	}
	var links *linker
	planned := *class
	if options.LinkFrom != "" {
		if err := client.CheckSeesAll(ctx); err != nil {
			return err
		}
		if links, err = newLinker(class, collections, result.Now.Settings, options); err != nil {
			return err
		}
		if links.result = result; links.added != nil {
			planned.Properties = append(slices.Clone(class.Properties), links.added)
		}
	}
	layout, err := options.Settings.Over(&planned, collections.Lookup)
	result.Now.Settings = layout.Written
	if errors.Is(err, schema.ErrNotYet) && client.CheckSeesAll(ctx) != nil {
		err = fmt.Errorf("%w; if it exists, give this key read_collections on it", err)
	}
	if err = cmp.Or(err, layout.CheckModels(server)); err != nil || links == nil {
		return err
	}
	return links.fill(ctx, client)
}

// Undo brings back the reranker that Enable replaced. If there was none, it empties the settings
// of reranker-match2, whose name Weaviate cannot remove from a collection.
func Undo(ctx context.Context, client *weaviate.Client, name string, dryRun bool) (Result, error) {
	server, class, err := inspect(ctx, client, name)
	if err != nil {
		return Result{}, err
	}
	_, earlier := splitDescription(class.Description)
	result := Result{Now: *cmp.Or(earlier, &Reranker{schema.ModuleName, collection.Settings{}})}
	switch {
	case earlier == nil && !schema.Named(class):
		return Result{}, fmt.Errorf("there is nothing to undo: %s does not name %s", class.Class, schema.ModuleName)
	case schema.Named(class) && !slices.Contains(server.Rerankers(), schema.ModuleName):
		return Result{}, fmt.Errorf("only a Weaviate with %s enabled can change that module's settings; "+
			"undo before going back to stock Weaviate", schema.ModuleName)
	}
	if err := requireEnabled(server, result.Now.Module); err != nil {
		return Result{}, err
	}
	for _, module := range server.RerankersOf(class) {
		result.Replaced = &Reranker{module, collection.SettingsIn(class, module).With(nil)}
	}
	if dryRun {
		return result, nil
	}
	return result, store(ctx, client, server, class, result.Now, nil)
}

func inspect(ctx context.Context, client *weaviate.Client, name string) (weaviate.Server, *models.Class, error) {
	server, err := client.Server(ctx)
	if err != nil {
		return server, nil, err
	}
	nodes, _ := client.Nodes(ctx) // The key need not have read_nodes.
	if err := weaviate.CheckOneBuild(nodes); err != nil {
		return server, nil, fmt.Errorf("%w, and might store different settings; finish replacing them first", err)
	}
	class, err := client.Collection(ctx, name)
	return server, class, err
}

// requireEnabled matters because Weaviate accepts any module's name, and then never lets go of it.
func requireEnabled(server weaviate.Server, module string) error {
	if slices.Contains(server.Rerankers(), module) {
		return nil
	}
	fix := "add it to ENABLE_MODULES"
	if module == schema.ModuleName {
		fix = "run bin/weaviate with it in ENABLE_MODULES, " +
			"or keep stock Weaviate and let match2 serve follow the collection"
	}
	return fmt.Errorf("this Weaviate has no reranker %q (it has %s); %s", module,
		cmp.Or(strings.Join(server.Rerankers(), ", "), "none"), fix)
}

// store makes now the collection's only reranker, and records in the same update what an undo brings back.
func store(
	ctx context.Context, client *weaviate.Client, server weaviate.Server, class *models.Class,
	now Reranker, replaced *Reranker,
) error {
	return client.EditCollection(ctx, class.Class, func(definition map[string]any) {
		config, _ := definition["moduleConfig"].(map[string]any)
		if config == nil {
			config = map[string]any{}
		}
		for _, module := range server.Rerankers() {
			delete(config, module)
		}
		config[now.Module] = now.Settings
		description, _ := definition["description"].(string)
		own, _ := splitDescription(description)
		definition["moduleConfig"], definition["description"] = config, joinDescription(own, replaced)
	})
}
