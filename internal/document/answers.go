package document

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cast"

	"match2/schema"
)

// AnswerProperties lists those that Build reads of an answer.
func (b Builder) AnswerProperties() []string {
	names := append(b.AnswerOrder(), b.Answer.Property)
	for _, condition := range b.AnswerWhere {
		names = append(names, condition.Property)
	}
	return names
}

// choose returns the answers to score, with their objects' ids.
func (b Builder) choose(linked []Object) (answers, ids []string) {
	if order := b.AnswerOrder(); len(order) > 0 {
		linked = slices.SortedStableFunc(slices.Values(linked), func(x, y Object) (result int) {
			for _, name := range order {
				result = cmp.Or(result, cmp.Compare(numberOf(y.Properties[name]), numberOf(x.Properties[name])))
			}
			return result
		})
	}
	for _, object := range linked {
		if len(ids) == b.AnswerLimit {
			break
		}
		fails := func(c schema.Condition) bool { return !meets(object.Properties[c.Property], c) }
		if slices.ContainsFunc(b.AnswerWhere, fails) || slices.Contains(ids, object.ID) {
			continue
		}
		if text := b.text(object, b.Answer.Property); text != "" {
			answers, ids = append(answers, text), append(ids, object.ID)
		}
	}
	return answers, ids
}

// meets is true of null only for !=.
func meets(value any, c schema.Condition) bool {
	found := slices.ContainsFunc(c.Values, func(written string) bool {
		switch value := value.(type) {
		case nil:
			return false
		case bool:
			return value == cast.ToBool(written)
		case string, []string, []any:
			return slices.Contains(Strings(value), written)
		}
		wanted, _ := strconv.ParseFloat(written, 64) // Settings.Check has parsed it.
		sign := []string{"<", "=", ">"}[1+cmp.Compare(numberOf(value), wanted)]
		return strings.Contains(c.Operator, sign)
	})
	return found != (c.Operator == "!=")
}

// numberOf puts true above false, and null below everything.
func numberOf(value any) float64 {
	if value == nil {
		return math.Inf(-1)
	}
	return cast.ToFloat64(value)
}
