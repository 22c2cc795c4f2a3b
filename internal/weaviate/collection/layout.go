package collection

import (
	"fmt"
	"maps"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/weaviate"
	"match2/schema"
)

// Settings are a reranker's keys in a collection's moduleConfig, as written.
type Settings map[string]any

// SettingsIn returns a module's settings in a collection, or nil.
func SettingsIn(class *models.Class, module string) Settings {
	return weaviate.SettingsOf(class.ModuleConfig, module)
}

// With returns a copy with the changes made. A nil value removes its key.
func (s Settings) With(changes Settings) Settings {
	merged := Settings{}
	maps.Copy(merged, s)
	maps.Copy(merged, changes)
	maps.DeleteFunc(merged, func(_ string, value any) bool { return value == nil })
	return merged
}

// Over lays the settings of a command line over the collection's own, and checks the result.
//
// What neither says is guessed from names: where the question is, and, for a new place of the answers, that only
// accepted ones count. Otherwise a reply such as "Same here" would be scored as the answer.
func (s Settings) Over(class *models.Class, lookup schema.Lookup) (Layout, error) {
	stored := SettingsIn(class, schema.ModuleName)
	merged := stored.With(s)
	if merged["questionProperties"] == nil {
		merged = GuessQuestion(class, merged["answer"]).With(merged)
	}
	if merged["questionProperties"] == nil || merged["answer"] == nil {
		return Layout{}, fmt.Errorf("say where %s keeps its texts with --question-property and --answer "+
			"(which may be none); `match2 doctor --collection %[1]s` suggests both", class.Class)
	}
	layout, err := merged.Layout(class, lookup)
	if _, given := s["answerWhere"]; err != nil || given || merged["answer"] == stored["answer"] {
		return layout, err
	}
	return layout.AcceptedOnly().With(merged).Layout(class, lookup)
}

// Layout is where a collection keeps its questions and answers.
type Layout struct {
	Written  Settings
	Settings schema.Settings // as the module reads them
	Answers  []*models.Class // the collections that they may come from
	class    *models.Class
}

// Layout checks settings of reranker-match2 against a collection, which need not have them.
func (s Settings) Layout(class *models.Class, lookup schema.Lookup) (Layout, error) {
	settings, err := schema.SettingsOf(&models.Class{
		ModuleConfig: map[string]any{schema.ModuleName: map[string]any(s)},
	})
	if err != nil {
		return Layout{}, err
	}
	answers, err := settings.Check(class, lookup)
	return Layout{s, settings, answers, class}, err
}
