package module

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weaviate/weaviate/entities/models"
	"github.com/weaviate/weaviate/entities/modulecapabilities"

	"match2/internal/bundle"
	"match2/module/hook"
	"match2/reranker"
	"match2/schema"
)

// listModelsTimeout keeps an unreachable scoring service from delaying calls that are not queries.
const listModelsTimeout = 3 * time.Second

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
	checked := map[string]bool{}
	if stored := m.host().Schema.ReadOnlyClass(className); stored != nil {
		before, _ := schema.SettingsOf(stored) // Settings that cannot be read name no model.
		for _, name := range before.Models() {
			checked[name] = true
		}
	}
	for setting, name := range settings.Models() {
		if checked[name] {
			continue
		}
		known, err := m.models(ctx)
		if err != nil {
			return fmt.Errorf("cannot check the models that the settings name: %w", err)
		}
		if _, err := reranker.FindModel(known, name); err != nil {
			return fmt.Errorf("setting %q names the %w%s", setting, err, bundle.FetchHint(name))
		}
	}
	return nil
}

func (m *module) models(ctx context.Context) ([]reranker.Model, error) {
	ctx, cancel := context.WithTimeout(ctx, listModelsTimeout)
	defer cancel()
	return m.scorer.Models(ctx)
}

func (m *module) otherRerankers() (names []string) {
	for _, other := range m.host().Modules.GetAll() {
		if other.Type() == modulecapabilities.Text2TextReranker && other.Name() != hook.Name {
			names = append(names, other.Name())
		}
	}
	return names
}
