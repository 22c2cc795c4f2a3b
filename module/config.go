package module

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weaviate/weaviate/entities/models"
	"github.com/weaviate/weaviate/entities/modulecapabilities"

	"match2/internal/bundle"
	"match2/module/hook"
	"match2/reranker"
	"match2/schema"
)

// listModelsTimeout keeps an unreachable scoring service from delaying calls that are not queries.
const listModelsTimeout = time.Second

// CheckCollection refuses wrong settings. It lets a reference or a linked collection be added later.
func (m *module) CheckCollection(ctx context.Context, class *models.Class) error {
	if !schema.Named(class) {
		return nil
	}
	if err := m.checkCollection(ctx, class); err != nil {
		return fmt.Errorf("%s: %w", hook.Name, err)
	}
	return nil
}

func (m *module) checkCollection(ctx context.Context, class *models.Class) error {
	config, _ := class.ModuleConfig.(map[string]any)
	for _, other := range m.otherRerankers() {
		if _, named := config[other]; named {
			return fmt.Errorf("the collection also names %s, and can have only one reranker; remove one", other)
		}
	}
	settings, err := schema.SettingsOf(class)
	if err != nil {
		return err
	}
	if _, err := settings.Check(class, m.host().Schema.ReadOnlyClass); err != nil && !errors.Is(err, schema.ErrNotYet) {
		return err
	}
	return m.checkModels(ctx, class.Class, settings)
}

// checkModels skips the models that the collection already names, so it can be updated while the scorer is down.
func (m *module) checkModels(ctx context.Context, className string, settings schema.Settings) error {
	named := map[string]string{} // for each model, a setting that names it
	for setting, name := range settings.Models() {
		named[name] = setting
	}
	if stored := m.host().Schema.ReadOnlyClass(className); stored != nil {
		before, _ := schema.SettingsOf(stored) // settings that cannot be read name no model
		for _, name := range before.Models() {
			delete(named, name)
		}
	}
	if len(named) == 0 {
		return nil
	}
	known, err := m.models(ctx)
	if err != nil {
		return fmt.Errorf("cannot check the models that the settings name: %w", err)
	}
	var names []string
	for _, model := range known {
		names = append(names, model.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if !slices.Contains(names, name) {
			return fmt.Errorf("setting %q names the unknown model %q; the models are %s%s",
				named[name], name, strings.Join(names, ", "), bundle.FetchHint(name))
		}
	}
	return nil
}

func (m *module) models(ctx context.Context) ([]reranker.Model, error) {
	ctx, cancel := context.WithTimeout(ctx, listModelsTimeout)
	defer cancel()
	return m.scorer.Models(ctx)
}

// serves follows Weaviate's rule: a collection has the reranker it names, or else the only one that is enabled.
func (m *module) serves(class *models.Class) bool {
	return schema.Named(class) || len(m.otherRerankers()) == 0
}

func (m *module) otherRerankers() (names []string) {
	for _, other := range m.host().Modules.GetAll() {
		if other.Type() == modulecapabilities.Text2TextReranker && other.Name() != hook.Name {
			names = append(names, other.Name())
		}
	}
	return names
}
