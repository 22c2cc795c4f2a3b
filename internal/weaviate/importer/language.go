package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/bundle"
	"match2/internal/dataset/archive"
	"match2/internal/weaviate"
	"match2/reranker"
	"match2/schema"
)

func titlesOf(questions []archive.Question) (titles []string) {
	for _, question := range questions {
		if question.Visibility == archive.Public {
			titles = append(titles, question.Title)
		}
	}
	return titles
}

// suit fits the collections that will be created to the language of the archive.
func (t *target) suit(ctx context.Context) error {
	if t.tokenizations = t.language.Tokenizations(); t.options.Tokenization != "" {
		t.tokenizations = []string{t.options.Tokenization}
	}
	if t.language.Foreign() {
		for _, class := range t.missing {
			// Weaviate's only list is English, and has words such as "was", "will" and "an".
			class.InvertedIndexConfig = &models.InvertedIndexConfig{Stopwords: &models.StopwordConfig{Preset: "none"}}
		}
	}
	if !slices.Contains(t.missing, t.class) || !t.language.Foreign() && t.options.Model == "" {
		return nil
	}
	server, err := t.client.Server(ctx)
	if err != nil {
		return err
	}
	return t.chooseModel(server)
}

// noteLanguage says that the model cannot read the archive, or some of it.
func (t *target) noteLanguage(ctx context.Context) {
	if !t.language.Foreign() && t.language.OtherScripts() == 0 {
		return
	}
	// The import does not depend on this note, so it goes on without it.
	server, _ := t.client.Server(ctx)
	settings, _ := schema.SettingsOf(t.class)
	name, scorer := cmp.Or(settings.Model, reranker.DefaultModel), server.InfoOf(schema.ModuleName)
	if model, listed := scorer.Model(name); listed && !model.Multilingual {
		advice := "import into a new --collection with --model " + bundle.Multilingual
		if _, fetched := scorer.Model(bundle.Multilingual); !fetched {
			advice = fmt.Sprintf("run `match2 fetch %s` wherever scoring runs, and %s", bundle.Multilingual, advice)
		}
		found := fmt.Sprintf("the archive does not look English (%s)", t.language)
		if !t.language.Foreign() {
			found = fmt.Sprintf("titles that are not in Latin script: %d", t.language.OtherScripts())
		}
		t.options.note("%s, but the model %s reads English only; %s", found, name, advice)
	}
}

// chooseModel gives a new collection its model, and the vectors that go with it.
func (t *target) chooseModel(server weaviate.Server) error {
	name := cmp.Or(t.options.Model, bundle.Multilingual)
	model, listed := server.InfoOf(schema.ModuleName).Model(name)
	switch {
	case !listed && t.options.Model == "":
		if standard, _ := server.InfoOf(schema.ModuleName).Model(reranker.DefaultModel); standard.Multilingual {
			return nil
		}
		return fmt.Errorf("nothing was written: the archive does not look English (%s), and a collection's vectors "+
			"cannot be changed later; run `match2 fetch %s` wherever scoring runs, "+
			"or pass --model %s to use the English model all the same", t.language, name, reranker.DefaultModel)
	case t.options.Model == "":
		t.options.note("the archive does not look English (%s), so %s gets the model %s", t.language, t.class.Class,
			name)
	case !listed:
		return fmt.Errorf("--model: the server lists no model %q%s", name, bundle.FetchHint(name))
	}
	weaviate.SettingsOf(t.class.ModuleConfig, schema.ModuleName)["model"] = name
	if !model.Multilingual || t.class.Vectorizer != weaviate.Transformers {
		return nil
	}
	service := server.InfoOf(weaviate.Transformers)
	if _, listed := service.Model(bundle.Multilingual); service.IsService() && !listed {
		return fmt.Errorf("the match2 serve behind %s lacks the multilingual vectors; run `match2 fetch %s` there, "+
			"or pass --vectorizer none",
			weaviate.Transformers, bundle.Multilingual)
	} else if listed {
		weaviate.SettingsOf(t.class.ModuleConfig, weaviate.Transformers)[weaviate.EncoderSetting] = bundle.Multilingual
	}
	return nil
}

// checkLanguageFlags refuses those that an existing collection would ignore.
func (t *target) checkLanguageFlags(settings schema.Settings) error {
	name := t.class.Class
	if chosen := t.options.Model; chosen != "" && chosen != cmp.Or(settings.Model, reranker.DefaultModel) {
		return fmt.Errorf("the collection %s exists, and has another model; leave out --model, "+
			"or run `match2 enable --collection %[1]s --set model=%s`", name, chosen)
	}
	chosen := t.options.Tokenization
	if chosen != "" && chosen != weaviate.Property(t.class, titleProperty).Tokenization {
		return fmt.Errorf("the collection %s exists, and has another tokenization; leave out --tokenization, "+
			"or import into a new --collection", name)
	}
	return nil
}

// createTokenized takes the first tokenization that the server has switched on. Only its refusal tells which those are.
func (t *target) createTokenized(ctx context.Context, class *models.Class) error {
	searched := slices.DeleteFunc(slices.Clone(class.Properties), func(p *models.Property) bool {
		return p.Tokenization != "" || !strings.HasPrefix(p.DataType[0], "text")
	})
	for {
		tokenization := t.tokenizations[0]
		for _, property := range searched {
			property.Tokenization = tokenization
		}
		err := t.client.CreateCollection(ctx, class)
		if err == nil || len(t.tokenizations) == 1 || !strings.Contains(err.Error(), "tokenizer is not enabled") {
			return err
		}
		t.options.note("the tokenization %s would suit the archive best, "+
			"but Weaviate needs ENABLE_TOKENIZER_%s=true for it",
			tokenization, strings.ToUpper(tokenization))
		t.tokenizations = t.tokenizations[1:]
	}
}
