package schema

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weaviate/weaviate/entities/models"
	weaviateschema "github.com/weaviate/weaviate/entities/schema"
)

// ErrNotYet marks settings that name a reference or a collection which may still be created.
// Such a collection is accepted, but its queries fail until then.
var ErrNotYet = errors.New("does not exist yet")

// Lookup returns a collection's definition, or nil if there is none of that name.
type Lookup func(name string) *models.Class

// Property returns the named property of a collection, or nil.
func Property(class *models.Class, name string) *models.Property {
	if at := slices.IndexFunc(class.Properties, func(p *models.Property) bool { return p.Name == name }); at >= 0 {
		return class.Properties[at]
	}
	return nil
}

// Kind is a set of data types that a property must have one of.
type Kind struct {
	name  string
	types []string
}

// The kinds that settings and commands ask for.
var (
	Text       = Kind{"text or text[]", []string{"text", "text[]", "string", "string[]"}}
	Boolean    = Kind{"boolean", []string{"boolean"}}
	Number     = Kind{"int or number", []string{"int", "number"}}
	Identifier = Kind{"text, int or uuid", []string{"text", "string", "int", "uuid"}}
	IDs        = Kind{"text or uuid", append([]string{"uuid", "uuid[]"}, Text.types...)}
	Reference  = Kind{name: "reference"}

	textList   = Kind{"text[]", []string{"text[]", "string[]"}}
	orderable  = Kind{"int, number or boolean", slices.Concat(Number.types, Boolean.types)}
	filterable = Kind{"text, int, number or boolean", slices.Concat(Text.types, orderable.types)}
)

// Has says whether the property, which may be nil, is of this kind.
func (k Kind) Has(p *models.Property) bool {
	if p == nil || len(p.DataType) == 0 {
		return false
	}
	if k.types == nil {
		return weaviateschema.IsRefDataType(p.DataType)
	}
	return slices.Contains(k.types, p.DataType[0])
}

// Names lists the collection's properties of this kind.
func (k Kind) Names(class *models.Class) (names []string) {
	for _, p := range class.Properties {
		if k.Has(p) {
			names = append(names, p.Name)
		}
	}
	return names
}

// Check refuses a name that is not a property of this kind, and lists those that are.
func (k Kind) Check(class *models.Class, name string) error {
	switch found := Property(class, name); {
	case k.Has(found):
		return nil
	case len(class.Properties) == 0:
		// Auto-schema adds properties with the first object.
		return fmt.Errorf("the property %s.%s %w; add it", class.Class, name, ErrNotYet)
	case found == nil:
		return fmt.Errorf("%s has no property %q; %s", class.Class, name, k.choices(class))
	default:
		return fmt.Errorf("%s.%s has type %s, not %s; %s",
			class.Class, name, strings.Join(found.DataType, ", "), k.name, k.choices(class))
	}
}

func (k Kind) choices(class *models.Class) string {
	if names := k.Names(class); len(names) > 0 {
		return fmt.Sprintf("its %s properties are: %s", k.name, strings.Join(names, ", "))
	}
	return fmt.Sprintf("%s has no %s property", class.Class, k.name)
}

// classesWith returns the collections that have the property. One is enough, but none may have it with another type.
func (k Kind) classesWith(classes []*models.Class, name string) (found []*models.Class, absent error) {
	for _, class := range classes {
		switch err := k.Check(class, name); {
		case err == nil:
			found = append(found, class)
		case Property(class, name) != nil:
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

// Check validates the settings against the collection and those that it links to.
// It returns the linked collections that have the answer's property.
func (s Settings) Check(class *models.Class, lookup Lookup) (answerCollections []*models.Class, err error) {
	for _, name := range s.QuestionProperties {
		if err := Text.Check(class, name); err != nil {
			return nil, fmt.Errorf(`setting "questionProperties": %w`, err)
		}
	}
	if s.Wordings != "" {
		if err := textList.Check(class, s.Wordings); err != nil {
			return nil, fmt.Errorf(`setting "wordings": %w`, err)
		}
	}
	if s.Answer.Property == "" {
		return nil, nil
	}
	holders, err := s.answerHolders(class, lookup)
	if err != nil {
		return nil, fmt.Errorf(`setting "answer": %w`, err)
	}
	for _, name := range s.AnswerOrder() {
		if _, err := orderable.classesWith(holders, name); err != nil {
			return nil, fmt.Errorf(`setting "answerOrderBy": %w`, err)
		}
	}
	for _, condition := range s.AnswerWhere {
		if err := condition.check(holders); err != nil {
			return nil, fmt.Errorf(`setting "answerWhere": %w`, err)
		}
	}
	if s.Answer.Reference == "" {
		return nil, nil
	}
	return holders, nil
}

// answerHolders returns the collections that have the answer's property. Without a reference, that is the questions'.
func (s Settings) answerHolders(class *models.Class, lookup Lookup) ([]*models.Class, error) {
	link := Property(class, s.Answer.Reference)
	switch {
	case s.Answer.Reference == "":
		return Text.classesWith([]*models.Class{class}, s.Answer.Property)
	case link == nil:
		return nil, fmt.Errorf("the reference %s.%s %w; add it, or correct the name (%s)",
			class.Class, s.Answer.Reference, ErrNotYet, Reference.choices(class))
	case !Reference.Has(link):
		return nil, Reference.Check(class, link.Name)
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
	return Text.classesWith(targets, s.Answer.Property)
}

func (c Condition) check(classes []*models.Class) error {
	classes, err := filterable.classesWith(classes, c.Property)
	for _, class := range classes {
		property := Property(class, c.Property)
		for _, value := range c.Values {
			number, notNumber := strconv.ParseFloat(value, 64)
			_, notBoolean := strconv.ParseBool(value)
			if Number.Has(property) && (notNumber != nil || math.IsNaN(number)) ||
				Boolean.Has(property) && notBoolean != nil {
				return fmt.Errorf("%s.%s has type %s, which %q is not",
					class.Class, c.Property, property.DataType[0], value)
			}
		}
		if !Number.Has(property) && c.Operator != "=" && c.Operator != "!=" {
			return fmt.Errorf("%s.%s is no number, so compare it with = or !=", class.Class, c.Property)
		}
	}
	return err
}
