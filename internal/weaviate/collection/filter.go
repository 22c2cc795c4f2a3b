package collection

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"match2/internal/dataset/archive"
	"match2/internal/weaviate"
	"match2/schema"
)

var (
	operators = map[string]string{
		"=": "Equal", "!=": "NotEqual", "<": "LessThan", "<=": "LessThanEqual", ">": "GreaterThan",
		">=": "GreaterThanEqual",
	}
	valueKeys = map[string]string{
		archive.Text: "valueText", archive.Int: "valueInt", archive.Number: "valueNumber",
		archive.Boolean: "valueBoolean", archive.Date: "valueDate",
	}
	// linkProperties are shown unasked: a result without its link is of little use.
	linkProperties = []string{"url", "link", "htmlUrl", "webUrl", "permalink"}
)

func (s *Searcher) filter(conditions []string) error {
	for _, condition := range conditions {
		operand, err := s.operand(condition)
		if err != nil {
			return fmt.Errorf("--where %q: %w", condition, err)
		}
		s.filters = append(s.filters, operand)
	}
	if s.tenantScoped && len(conditions) > 0 {
		return fmt.Errorf("--where: Weaviate lets only a key with read_data on all tenants of %s filter", s.class.Class)
	}
	return nil
}

func list(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

func joined(operator string, operands ...string) string {
	return fmt.Sprintf("{operator: %s, operands: %s}", operator, list(operands))
}

func clause(property, operator, valueKey, literal string) string {
	return fmt.Sprintf("{path: [%s], operator: %s, %s: %s}", weaviate.Literal(property), operator, valueKey, literal)
}

// anyOf returns the operand for objects that have one of the ids in a property, or in "id".
// It leaves out the ids that the property cannot hold, for which Weaviate would refuse the query. nil matches nothing.
func (s *Searcher) anyOf(name string, ids []string) []string {
	property, valueKey := schema.Property(s.class, name), "valueText"
	var literals []string
	for _, id := range ids {
		switch number, err := strconv.ParseInt(id, 10, 64); {
		case schema.Number.Has(property) && err == nil:
			valueKey, literals = "valueInt", append(literals, fmt.Sprint(number))
		case schema.Text.Has(property):
			literals = append(literals, weaviate.Literal(id))
		case (name == "id" || schema.IDs.Has(property)) && uuid.Validate(id) == nil:
			literals = append(literals, weaviate.Literal(canonical(id)))
		}
	}
	if literals == nil {
		return nil
	}
	return []string{clause(name, "ContainsAny", valueKey, list(literals))}
}

// matching returns a page of the objects that meet any of the operands, and all the conditions.
// Weaviate filters neither for every key, nor by a property without an index. Then filtered is false.
func (s *Searcher) matching(
	ctx context.Context, operands, conditions, fields []string,
) (page []weaviate.Object, filtered bool, err error) {
	if operands == nil || s.tenantScoped {
		return nil, operands == nil, nil
	}
	where := "where: " + joined("And", append(slices.Clip(conditions), joined("Or", operands...))...)
	page, err = s.client.Page(ctx, s.class.Class, where, fields...)
	if _, refused := errors.AsType[*weaviate.QueryError](err); refused {
		return nil, false, nil
	}
	return page, true, err
}

func (s *Searcher) operand(written string) (string, error) {
	c, err := schema.ParseCondition(written)
	if err != nil {
		return "", err
	}
	kind, err := s.plainType(c.Property)
	if err != nil {
		return "", err
	}
	var alternatives []string
	for _, text := range c.Values {
		value, err := (&archive.Kept{Type: kind}).Parse(text)
		if err != nil {
			return "", fmt.Errorf("%s has the type %s; %w", c.Property, kind, err)
		}
		literal := fmt.Sprint(value)
		day, _ := time.Parse(time.RFC3339, literal)
		if _, isText := value.(string); isText {
			literal = weaviate.Literal(literal)
		}
		next := clause(c.Property, operators[c.Operator], valueKeys[kind], literal)
		if kind == archive.Date && !strings.Contains(text, ":") && day.Equal(day.Truncate(24*time.Hour)) {
			next = wholeDay(c.Property, c.Operator, day)
		}
		alternatives = append(alternatives, next)
	}
	if c.Operator == "!=" {
		return joined("And", alternatives...), nil
	}
	return joined("Or", alternatives...), nil
}

// wholeDay compares with a date that was written without a time.
func wholeDay(property, sign string, day time.Time) string {
	switch sign {
	case "=":
		return joined("And", wholeDay(property, ">=", day), wholeDay(property, "<=", day))
	case "!=":
		return joined("Or", wholeDay(property, "<", day), wholeDay(property, ">", day))
	case "<=", ">":
		day = day.Add(24*time.Hour - time.Nanosecond)
	}
	return clause(property, operators[sign], "valueDate", weaviate.Literal(day.Format(time.RFC3339Nano)))
}

// plainType returns the type of a property's values, or of its items if it is a list.
func (s *Searcher) plainType(name string) (string, error) {
	var names []string
	for _, property := range s.class.Properties {
		if kind := strings.TrimSuffix(property.DataType[0], "[]"); valueKeys[kind] != "" && property.Name == name {
			return kind, nil
		} else if valueKeys[kind] != "" {
			names = append(names, property.Name)
		}
	}
	return "", fmt.Errorf("%s has no property %q of text, numbers, dates or booleans; "+
		"it has %s, and `match2 import --keep` adds others",
		s.class.Class, name, strings.Join(names, ", "))
}

// Shown names the properties of every hit: the question's link if it has one, and then those of the options.
func (s *Searcher) Shown() []string { return s.shown }

func (s *Searcher) show(names []string) error {
	for _, name := range slices.Concat(linkProperties, names) {
		kind, err := s.plainType(name)
		asked := slices.Contains(names, name)
		if err != nil && asked {
			return fmt.Errorf("--show: %w", err)
		}
		if (asked || kind == archive.Text) && !slices.Contains(s.shown, name) {
			s.shown = append(s.shown, name)
		}
	}
	return nil
}
