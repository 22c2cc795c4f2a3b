package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/dataset/archive"
	"match2/internal/document"
	"match2/internal/weaviate"
	"match2/internal/weaviate/duplicates"
	"match2/schema"
)

// CheckKept refuses names that cannot be given to kept properties.
func CheckKept(keep []*archive.Kept) error {
	taken := append([]string{
		titleProperty, bodyProperty, document.IDProperty, answerReference, answerPart, "id", "_id", "_additional",
		"vector", document.OriginalsProperty, document.RejectedProperty, duplicates.MarkProperty,
	}, optionalProperties...)
	for _, kept := range keep {
		switch {
		case kept.Column == "":
			return errors.New("--keep lacks a column; write [PROPERTY=]COLUMN[:TYPE]")
		case !weaviate.IsPropertyName(kept.Property):
			return fmt.Errorf("--keep: %q is not a property's name; write NAME=%s, with a NAME of letters, "+
				"digits and _ that starts with a small letter", kept.Property, kept.Column)
		case slices.ContainsFunc(taken, func(name string) bool { return strings.EqualFold(name, kept.Property) }):
			return fmt.Errorf("--keep: the property %s is taken; give the column another with NAME=%s", kept.Property,
				kept.Column)
		}
		taken = append(taken, kept.Property)
	}
	return nil
}

// adoptKeptTypes gives each kept column the type of its property, as that cannot change.
func (r *run) adoptKeptTypes() error {
	for _, kept := range r.Reading.Keep {
		property := schema.Property(r.class, kept.Property)
		if property == nil {
			continue
		}
		actual := property.DataType[0]
		if kept.Type = cmp.Or(kept.Type, actual); kept.Type != actual || !slices.Contains(archive.KeptTypes, actual) {
			return fmt.Errorf("--keep: %s.%s has the type %s, which cannot change; "+
				"keep the column as another property with NAME=%s", r.class.Class, kept.Property, actual, kept.Column)
		}
	}
	return nil
}

// missingKept defines the kept properties that the collection lacks.
func (r *run) missingKept() (properties []*models.Property) {
	for _, kept := range r.Reading.Keep {
		if schema.Property(r.class, kept.Property) == nil {
			properties = append(properties, duplicates.Unsearched(r.class, kept.Property, kept.Type))
		}
	}
	return properties
}
