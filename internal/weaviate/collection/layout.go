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

// Complete refuses settings that leave a command to guess where the questions or answers are.
func (s Settings) Complete(class *models.Class) error {
	if s["questionProperties"] == nil || s["answer"] == nil {
		return fmt.Errorf("say where %s keeps its texts with --question-property and --answer (which may be none); "+
			"`match2 doctor --collection %[1]s` suggests both", class.Class)
	}
	return nil
}

// Layout is where a collection keeps its questions and answers.
type Layout struct {
	class    *models.Class
	settings schema.Settings
	answers  []*models.Class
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
	return Layout{class, settings, answers}, err
}

// AnswerCollections returns those that the answers may come from.
func (l Layout) AnswerCollections() []*models.Class { return l.answers }

// Settings returns the settings as the module reads them.
func (l Layout) Settings() schema.Settings { return l.settings }
