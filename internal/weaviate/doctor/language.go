package doctor

import (
	"cmp"
	"fmt"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/bundle"
	"match2/internal/language"
	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
	"match2/reranker"
	"match2/schema"
)

// checkLanguage says which of a collection's model, vectors and tokenization do not suit its questions.
func (e *examination) checkLanguage(s *sample, stock bool) {
	class, profile, settings := e.class, language.Of(s.titles), s.Settings
	if !profile.Foreign() {
		return
	}
	warn := func(text, advice string) {
		e.add(Warning, "language", fmt.Sprintf("does not look English (%s), but %s", profile, text), advice)
	}
	name := cmp.Or(settings.Model, reranker.DefaultModel)
	advice := e.command("enable") + " --set model=" + bundle.Multilingual
	if stock {
		name, advice = collection.StockModel(e.server, class), "name it as the model of reranker-cohere"
	}
	// Behind reranker-cohere alone, no models are listed.
	model, listed := weaviate.ModuleInfo{Models: modelsOf(e.server)}.Model(name)
	if !model.Multilingual && (listed || name == reranker.DefaultModel) {
		warn("the model "+name+" reads English only",
			"run match2 fetch "+bundle.Multilingual+" wherever scoring runs; then "+advice)
	}
	const anew = "import into a new --collection, or create one with "
	for _, vector := range vectorsOf(class, cmp.Or(settings.QuestionProperties...)) {
		if e.server.InfoOf(weaviate.Transformers).IsService() && !isMultilingual(vector) {
			warn("its vectors are for English only, so searches will miss candidates",
				fmt.Sprintf("run match2 fetch %s for match2 serve; then %s%q: %[1]q", bundle.Multilingual, anew,
					weaviate.EncoderSetting))
		}
	}
	best, question := profile.Tokenizations()[0], schema.Property(class, cmp.Or(settings.QuestionProperties...))
	if question != nil && question.Tokenization == models.PropertyTokenizationWord && best != question.Tokenization {
		warn("the tokenization of "+question.Name+" is word, so the keyword search does not find its words",
			anew+"the tokenization "+best)
	}
}
