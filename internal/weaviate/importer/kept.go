package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/dataset/archive"
	"match2/internal/weaviate"
	"match2/internal/weaviate/duplicates"
)

// CheckKept refuses names that cannot be given to kept properties.
func CheckKept(keep []*archive.Kept) error {
	taken := append([]string{
		titleProperty, BodyProperty, SourceIDProperty, answerReference, "id", "_id", "_additional", "vector",
		duplicates.OriginalsProperty, duplicates.RejectedProperty, duplicates.MarkProperty,
	}, optionalProperties...)
	for _, kept := range keep {
		switch {
		case kept.Column == "":
			return errors.New("--keep lacks a column; write [PROPERTY=]COLUMN[:TYPE]")
		case !weaviate.IsPropertyName(kept.Property):
			return fmt.Errorf("--keep: %q is not a property's name; write NAME=%s, with a NAME of letters, "+
				"digits and _ that starts with a small letter",
				kept.Property, kept.Column)
		case slices.ContainsFunc(taken, func(name string) bool { return strings.EqualFold(name, kept.Property) }):
			return fmt.Errorf("--keep: the property %s is taken; give the column another with NAME=%s", kept.Property,
				kept.Column)
		}
		taken = append(taken, kept.Property)
	}
	return nil
}

// adoptKeptTypes gives each kept column the type of its property, as that cannot change.
func (t *target) adoptKeptTypes() error {
	for _, kept := range t.options.Keep {
		property := weaviate.Property(t.class, kept.Property)
		if property == nil {
			continue
		}
		actual := property.DataType[0]
		if kept.Type = cmp.Or(kept.Type, actual); kept.Type != actual || !slices.Contains(archive.KeptTypes, actual) {
			return fmt.Errorf("--keep: %s.%s has the type %s, which cannot change; "+
				"keep the column as another property with NAME=%s",
				t.class.Class, kept.Property, actual, kept.Column)
		}
	}
	return nil
}

func (t *target) addKept(ctx context.Context) error {
	for _, kept := range t.options.Keep {
		if weaviate.Property(t.class, kept.Property) != nil {
			continue
		}
		property := keptDefinition(t.class, kept)
		t.class.Properties = append(t.class.Properties, property)
		if t.options.DryRun || slices.Contains(t.missing, t.class) {
			continue
		}
		if err := t.client.AddProperty(ctx, t.class.Class, property); err != nil {
			return fmt.Errorf("adding the property %s: %w", kept.Property, err)
		}
		t.options.note("added the property %s to %s", kept.Property, t.class.Class)
	}
	return nil
}

// keptDefinition is for filters on whole values. It stays out of the keyword search and of every vector.
func keptDefinition(class *models.Class, kept *archive.Kept) *models.Property {
	property := &models.Property{
		Name: kept.Property, DataType: []string{kept.Type}, ModuleConfig: weaviate.SkippedByVectorizers(class),
	}
	if kept.Type == archive.Text || kept.Type == archive.TextList {
		property.Tokenization, property.IndexSearchable = models.PropertyTokenizationField, new(false)
	}
	return property
}
