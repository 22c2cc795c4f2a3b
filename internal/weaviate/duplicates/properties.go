// Package duplicates keeps in Weaviate what is known of which question repeats which.
//
// The facts lie on each duplicate: the archive's links, which an import writes, and people's decisions, which Apply
// writes. Neither touches the other's. What follows from both, the wordings of the originals and the mark that queries
// filter on, is always derived anew from them. So any run can be repeated, or broken off.
package duplicates

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/document"
	"match2/internal/progress"
	"match2/internal/weaviate"
	"match2/schema"
)

// Properties of a question, besides those with its id and links, which package document names.
const (
	// MarkProperty is true of a question for which a confirmed duplicate or original is shown.
	MarkProperty = "isDuplicate"

	// DefaultWordingsProperty holds the wordings, unless the collection's settings name another.
	DefaultWordingsProperty = "alsoAsked"
	// BorrowedProperty lists those of a question's wordings that came from its duplicates, and leave with them.
	BorrowedProperty = "wordingsFromDuplicates"
)

// WordingProperties returns the definitions of the default property of wordings, and of BorrowedProperty.
// Wordings count in the keyword search. They stay out of the vector, which would change with every decision.
func WordingProperties(class *models.Class) []*models.Property {
	wordings := &models.Property{
		Name: DefaultWordingsProperty, DataType: []string{"text[]"}, ModuleConfig: weaviate.SkippedByVectorizers(class),
	}
	// They are in the question's language, whose words Weaviate's default may not find.
	settings, _ := schema.SettingsOf(class)
	question := schema.Property(class, cmp.Or(settings.QuestionProperties...))
	if question != nil && question.Tokenization != models.PropertyTokenizationField {
		wordings.Tokenization = question.Tokenization
	}
	borrowed := Unsearched(class, BorrowedProperty, "text[]")
	borrowed.IndexFilterable = new(false)
	return []*models.Property{wordings, borrowed}
}

func decisionProperties(class *models.Class) []*models.Property {
	properties := []*models.Property{
		Unsearched(class, document.OriginalsProperty, "text[]"), Unsearched(class, document.RejectedProperty, "text[]"),
		Unsearched(class, MarkProperty, "boolean"),
	}
	for _, property := range properties {
		// A collection's own property of that name must not be written over.
		property.Description = "Written by match2 apply"
	}
	return properties
}

// Unsearched defines a property for filters on whole values. It stays out of the keyword search and of every vector.
func Unsearched(class *models.Class, name, dataType string) *models.Property {
	property := &models.Property{Name: name, DataType: []string{dataType}}
	property.ModuleConfig = weaviate.SkippedByVectorizers(class)
	if strings.HasPrefix(dataType, "text") {
		property.Tokenization, property.IndexSearchable = models.PropertyTokenizationField, new(false)
	}
	return property
}

// IsReviewed says whether decisions were ever applied to the collection.
func IsReviewed(class *models.Class) bool {
	return !slices.ContainsFunc(decisionProperties(class), func(wanted *models.Property) bool {
		return !has(class, wanted)
	})
}

func has(class *models.Class, wanted *models.Property) bool {
	actual := schema.Property(class, wanted.Name)
	return actual != nil && slices.Equal(actual.DataType, wanted.DataType) &&
		strings.HasPrefix(actual.Description, wanted.Description)
}

// Collection is one whose questions are read and written, in the client's tenant.
type Collection struct {
	Client *weaviate.Client
	Class  *models.Class // It gains the properties that are added, in a dry run too.
	DryRun bool
	// CopyLinked makes the texts of the duplicates that the archive links wordings, as those of confirmed ones are.
	CopyLinked bool
	Status     *progress.Reporter
	// Unanswered, if set, lists the UUIDs of the questions none of whose linked replies counts as an answer.
	Unanswered func(context.Context) (map[string]bool, error)
}

// WordingsProperty is empty if the collection keeps no wordings. They are kept up while the setting is off.
func (c Collection) WordingsProperty() string {
	if settings, _ := schema.SettingsOf(c.Class); settings.Wordings != "" {
		return settings.Wordings
	}
	if wanted := WordingProperties(c.Class); has(c.Class, wanted[0]) && has(c.Class, wanted[1]) {
		return DefaultWordingsProperty
	}
	return ""
}

// KeepWordings adds what the collection lacks for that. It leaves the setting off if someone has turned it off.
func (c Collection) KeepWordings(ctx context.Context) error {
	wanted := WordingProperties(c.Class)
	if c.WordingsProperty() == "" {
		if err := c.Add(ctx, wanted[0]); err != nil {
			return err
		}
		if err := c.setWordings(ctx); err != nil {
			return fmt.Errorf(`setting "wordings" of %s: %w`, c.Class.Class, err)
		}
	}
	return c.Add(ctx, wanted[1])
}

func (c Collection) setWordings(ctx context.Context) error {
	set := func(moduleConfig any) {
		if settings := weaviate.SettingsOf(moduleConfig, schema.ModuleName); settings != nil {
			settings["wordings"] = DefaultWordingsProperty
		}
	}
	if set(c.Class.ModuleConfig); c.DryRun {
		return nil
	}
	err := c.Client.EditCollection(ctx, c.Class.Class, func(definition map[string]any) {
		set(definition["moduleConfig"])
	})
	if err == nil {
		c.Status.Notef("%s is now reranked with the wordings in %s", c.Class.Class, DefaultWordingsProperty)
	}
	return err
}

// Add checks all the properties before it adds one, as Weaviate can remove none.
func (c Collection) Add(ctx context.Context, properties ...*models.Property) error {
	if err := c.checkFree(properties); err != nil {
		return err
	}
	for _, property := range properties {
		if has(c.Class, property) {
			continue
		}
		if c.Class.Properties = append(c.Class.Properties, property); c.DryRun {
			c.Status.Notef("would add the property %s to %s", property.Name, c.Class.Class)
			continue
		}
		if err := c.Client.AddProperty(ctx, c.Class.Class, property); err != nil {
			return fmt.Errorf("adding the property %s: %w", property.Name, err)
		}
		c.Status.Notef("added the property %s to %s", property.Name, c.Class.Class)
	}
	return nil
}

func (c Collection) checkFree(properties []*models.Property) error {
	for _, wanted := range properties {
		if actual := schema.Property(c.Class, wanted.Name); actual != nil && !has(c.Class, wanted) {
			return fmt.Errorf("%s has a property %s of its own, which is left as it is; match2 needs that name",
				c.Class.Class, wanted.Name)
		}
	}
	return nil
}
