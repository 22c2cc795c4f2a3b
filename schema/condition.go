package schema

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

var conditionSyntax = regexp.MustCompile(`(?s)^\s*(\w+)\s*(!=|<=|>=|==?|<|>)(.*)$`)

// Condition compares a property with a value, as in "accepted=true", "likes>=2" or "role=staff|admin".
type Condition struct {
	Property string
	Operator string   // one of = != < <= > >=
	Values   []string // One of them must fit. For != all must.
}

// ParseCondition reads a condition as it is written. The property's type says how to read the values.
func ParseCondition(text string) (Condition, error) {
	parts := conditionSyntax.FindStringSubmatch(text)
	if parts == nil {
		return Condition{}, errors.New("write a property, one of = != < <= > >=, and a value, as in status=open")
	}
	c := Condition{Property: parts[1], Operator: strings.Replace(parts[2], "==", "=", 1)}
	for value := range strings.SplitSeq(parts[3], "|") {
		c.Values = append(c.Values, strings.TrimSpace(value))
	}
	if slices.Contains(c.Values, "") {
		return Condition{}, errors.New("give " + c.Property + " a value to compare with")
	}
	return c, nil
}
