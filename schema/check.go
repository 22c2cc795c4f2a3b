package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/weaviate/weaviate/entities/models"
)

// ErrNotYet marks settings that name a reference or a collection which may still be created.
// Such a collection is accepted, but its queries fail until then.
var ErrNotYet = errors.New("does not exist yet")

// Lookup returns a collection's definition, or nil if there is none of that name.
type Lookup func(name string) *models.Class

// propertyType is the data type that a setting requires of a property.
type propertyType struct {
	name    string
	accepts func(dataType string) bool
}

var (
	text = propertyType{"text or text[]", func(t string) bool {
		return slices.Contains([]string{"text", "text[]", "string", "string[]"}, t)
	}}
	textList  = propertyType{"text[]", func(t string) bool { return t == "text[]" || t == "string[]" }}
	orderable = propertyType{"int, number or boolean", func(t string) bool {
		return slices.Contains([]string{"int", "number", "boolean"}, t)
	}}
	// A reference's data types are collections, whose names are capitalized after any namespace.
	reference = propertyType{"reference", func(t string) bool {
		name := t[strings.LastIndex(t, ":")+1:]
		return name != "" && unicode.IsUpper(rune(name[0]))
	}}
)

// Check validates the settings against the collection and those that it links to.
// It returns the linked collections that have the answer's property.
func (s Settings) Check(class *models.Class, lookup Lookup) (answerCollections []*models.Class, err error) {
	for _, name := range s.QuestionProperties {
		if err := CheckText(class, name); err != nil {
			return nil, fmt.Errorf(`setting "questionProperties": %w`, err)
		}
	}
	if s.Wordings != "" {
		if err := textList.check(class, s.Wordings); err != nil {
			return nil, fmt.Errorf(`setting "wordings": %w`, err)
		}
	}
	switch {
	case s.Answer.Reference != "":
		answerCollections, err = s.linkedCollections(class, lookup)
	case s.Answer.Property != "":
		err = CheckText(class, s.Answer.Property)
	}
	if err != nil {
		return nil, fmt.Errorf(`setting "answer": %w`, err)
	}
	if s.AnswerOrderBy != "" {
		if _, err := orderable.classesWith(answerCollections, s.AnswerOrderBy); err != nil {
			return nil, fmt.Errorf(`setting "answerOrderBy": %w`, err)
		}
	}
	return answerCollections, nil
}

// CheckText refuses a name that is not a text or text[] property of the collection.
func CheckText(class *models.Class, name string) error { return text.check(class, name) }

func (s Settings) linkedCollections(class *models.Class, lookup Lookup) ([]*models.Class, error) {
	link := property(class, s.Answer.Reference)
	if link == nil {
		return nil, fmt.Errorf("the reference %s.%s %w; add it, or correct the name (%s)",
			class.Class, s.Answer.Reference, ErrNotYet, reference.choices(class))
	}
	if err := reference.check(class, link.Name); err != nil {
		return nil, err
	}
	var targets []*models.Class
	for _, name := range link.DataType {
		if name == class.Class {
			targets = append(targets, class)
		} else if target := lookup(name); target != nil {
			targets = append(targets, target)
		}
	}
	if len(targets) == 0 {
		return nil, fmt.Errorf("the collection %s, which %s links to, %w; create it",
			strings.Join(link.DataType, " or "), link.Name, ErrNotYet)
	}
	return text.classesWith(targets, s.Answer.Property)
}

// classesWith returns the collections that have the property. One is enough, but none may have it with another type.
func (want propertyType) classesWith(classes []*models.Class, name string) ([]*models.Class, error) {
	var found []*models.Class
	var absent error
	for _, class := range classes {
		switch err := want.check(class, name); {
		case err == nil:
			found = append(found, class)
		case property(class, name) != nil:
			return nil, err
		default:
			absent = errors.Join(absent, err)
		}
	}
	if len(found) == 0 {
		return nil, absent
	}
	return found, nil
}

func (want propertyType) check(class *models.Class, name string) error {
	found := property(class, name)
	switch {
	case len(class.Properties) == 0:
		// Auto-schema adds properties with the first object.
		return fmt.Errorf("the property %s.%s %w; add it", class.Class, name, ErrNotYet)
	case found == nil:
		return fmt.Errorf("%s has no property %q; %s", class.Class, name, want.choices(class))
	case !want.matches(found):
		return fmt.Errorf("%s.%s has type %s, not %s; %s",
			class.Class, name, strings.Join(found.DataType, ", "), want.name, want.choices(class))
	}
	return nil
}

func (want propertyType) matches(p *models.Property) bool {
	return len(p.DataType) > 0 && want.accepts(p.DataType[0])
}

func (want propertyType) choices(class *models.Class) string {
	var names []string
	for _, p := range class.Properties {
		if want.matches(p) {
			names = append(names, p.Name)
		}
	}
	if len(names) == 0 {
		return fmt.Sprintf("%s has no %s property", class.Class, want.name)
	}
	return fmt.Sprintf("its %s properties are: %s", want.name, strings.Join(names, ", "))
}

func property(class *models.Class, name string) *models.Property {
	for _, p := range class.Properties {
		if p.Name == name {
			return p
		}
	}
	return nil
}
