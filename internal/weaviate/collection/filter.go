package collection

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"match2/internal/dataset/archive"
	"match2/internal/weaviate"
)

var (
	conditionSyntax = regexp.MustCompile(`(?s)^\s*(\w+)\s*(!=|<=|>=|=|<|>)(.*)$`)
	operators       = map[string]string{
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

// Filter makes every search consider only the questions that meet all the conditions, such as "status=open|new" or
// "votes>=3". Call it before any search.
func (s *Searcher) Filter(conditions []string) error {
	if len(conditions) == 0 {
		return nil
	}
	var operands []string
	for _, condition := range conditions {
		operand, err := s.operand(condition)
		if err != nil {
			return fmt.Errorf("--where %q: %w", condition, err)
		}
		operands = append(operands, operand)
	}
	if s.tenantScoped {
		return fmt.Errorf("--where: Weaviate lets only a key with read_data on all tenants of %s filter", s.class.Class)
	}
	s.filters = append(s.filters, operands...)
	return nil
}

func joined(operator string, operands []string) string {
	return fmt.Sprintf("{operator: %s, operands: [%s]}", operator, strings.Join(operands, ", "))
}

func (s *Searcher) operand(condition string) (string, error) {
	parts := conditionSyntax.FindStringSubmatch(condition)
	if parts == nil {
		return "", errors.New("write a property, one of = != < <= > >=, and a value, as in status=open")
	}
	name, sign := parts[1], parts[2]
	kind, err := s.plainType(name)
	if err != nil {
		return "", err
	}
	var alternatives []string
	for text := range strings.SplitSeq(parts[3], "|") {
		value, err := (&archive.Kept{Type: kind}).Parse(text)
		if err != nil {
			return "", fmt.Errorf("%s has the type %s; %w", name, kind, err)
		}
		if value == nil {
			return "", fmt.Errorf("give %s a value to compare with", name)
		}
		literal := fmt.Sprint(value)
		if text, isText := value.(string); isText {
			literal = weaviate.Literal(text)
		}
		alternatives = append(alternatives, fmt.Sprintf("{path: [%s], operator: %s, %s: %s}", weaviate.Literal(name),
			operators[sign], valueKeys[kind], literal))
	}
	if sign == "!=" {
		return joined("And", alternatives), nil
	}
	return joined("Or", alternatives), nil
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

// Show adds the named properties to every hit, after the question's link if it has one, and returns all their names.
// Call it before any search.
func (s *Searcher) Show(names []string) ([]string, error) {
	for _, name := range slices.Concat(linkProperties, names) {
		kind, err := s.plainType(name)
		asked := slices.Contains(names, name)
		if err != nil && asked {
			return nil, fmt.Errorf("--show: %w", err)
		}
		if (asked || kind == archive.Text) && !slices.Contains(s.shown, name) {
			s.shown = append(s.shown, name)
		}
	}
	return s.shown, nil
}
