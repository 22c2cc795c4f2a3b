package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/bundle"
	"match2/internal/weaviate"
	"match2/reranker"
	"match2/schema"
)

// noteLanguage says that the model cannot read the archive, or some of it.
func (r *run) noteLanguage() {
	settings, _ := schema.SettingsOf(r.class)
	name, scorer := cmp.Or(settings.Model, reranker.DefaultModel), r.server.InfoOf(schema.ModuleName)
	if model, listed := scorer.Model(name); listed && !model.Multilingual &&
		(r.language.Foreign() || r.language.OtherScripts() > 0) {
		advice := "import into a new --collection with --model " + bundle.Multilingual
		if _, fetched := scorer.Model(bundle.Multilingual); !fetched {
			advice = fmt.Sprintf("run `match2 fetch %s` wherever scoring runs, and %s", bundle.Multilingual, advice)
		}
		found := fmt.Sprintf("the archive does not look English (%s)", r.language)
		if !r.language.Foreign() {
			found = fmt.Sprintf("titles that are not in Latin script: %d", r.language.OtherScripts())
		}
		r.Status.Notef("%s, but the model %s reads English only; %s", found, name, advice)
	}
}

// chooseModel gives a new collection its model, and the vectors that go with it.
func (r *run) chooseModel() error {
	name := cmp.Or(r.Model, bundle.Multilingual)
	model, listed := r.server.InfoOf(schema.ModuleName).Model(name)
	switch {
	case !listed && r.Model == "":
		if standard, _ := r.server.InfoOf(schema.ModuleName).Model(reranker.DefaultModel); standard.Multilingual {
			return nil
		}
		return fmt.Errorf("nothing was written: the archive does not look English (%s), and a collection's vectors "+
			"cannot be changed later; run `match2 fetch %s` wherever scoring runs, "+
			"or pass --model %s to use the English model all the same", r.language, name, reranker.DefaultModel)
	case r.Model == "":
		r.Status.Notef("the archive does not look English (%s), so %s gets the model %s",
			r.language, r.class.Class, name)
	case !listed:
		return fmt.Errorf("--model: the server lists no model %q%s", name, bundle.FetchHint(name))
	}
	weaviate.SettingsOf(r.class.ModuleConfig, schema.ModuleName)["model"] = name
	if !model.Multilingual || r.class.Vectorizer != weaviate.Transformers {
		return nil
	}
	service := r.server.InfoOf(weaviate.Transformers)
	if _, listed := service.Model(bundle.Multilingual); service.IsService() && !listed {
		return fmt.Errorf("the match2 serve behind %s lacks the multilingual vectors; run `match2 fetch %s` there, "+
			"or pass --vectorizer none", weaviate.Transformers, bundle.Multilingual)
	} else if listed {
		weaviate.SettingsOf(r.class.ModuleConfig, weaviate.Transformers)[weaviate.EncoderSetting] = bundle.Multilingual
	}
	return nil
}

// createCollection suits it to the archive's language. It takes the first tokenization that the server has switched on,
// which only a refusal tells.
func (r *run) createCollection(ctx context.Context, class *models.Class) (err error) {
	if r.language.Foreign() { // Weaviate's only list is English, and has words such as "was", "will" and "an".
		class.InvertedIndexConfig = &models.InvertedIndexConfig{Stopwords: &models.StopwordConfig{Preset: "none"}}
	}
	searched := slices.DeleteFunc(slices.Clone(class.Properties), func(p *models.Property) bool {
		return p.Tokenization != "" || !strings.HasPrefix(p.DataType[0], "text")
	})
	for _, tokenization := range r.language.Tokenizations() {
		tokenization = cmp.Or(r.Tokenization, tokenization)
		for _, property := range searched {
			property.Tokenization = tokenization
		}
		if err = r.client.CreateCollection(ctx, class); err == nil {
			r.Status.Notef("created the collection %s", class.Class)
		}
		switch isOff := err != nil && strings.Contains(err.Error(), "tokenizer is not enabled"); {
		case err == nil && class == r.class && tokenization != models.PropertyTokenizationWord:
			r.Status.Notef("the keyword search of %s has the tokenization %s", class.Class, tokenization)
			return nil
		case !isOff:
			return err
		case class == r.class:
			r.Status.Notef("the tokenization %s would suit the archive best, but Weaviate needs "+
				"ENABLE_TOKENIZER_%s=true", tokenization, strings.ToUpper(tokenization))
		}
	}
	return err
}
