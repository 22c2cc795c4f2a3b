package importer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/dataset/archive"
	"match2/internal/weaviate"
)

// properties are an object's, as Weaviate's REST API gives them. They are nil if there is no such object.
type properties map[string]any

// entry is a question of the archive, beside what is stored for it.
type entry struct {
	archive.Question
	stored, storedAnswer properties
	underFormer          bool
	removed              bool     // It is stored, and has become private.
	held                 []string // The parts whose stored values stay.
	refusal              error    // Why it was not stored.
}

// read asks for one object by its id. Unlike a GraphQL filter, that works with any key that may read it.
func (t *target) read(ctx context.Context, class *models.Class, id string) (properties, error) {
	if t.empty[class.Class] {
		return nil, nil
	}
	stored, err := t.client.Properties(ctx, class.Class, id)
	if errors.Is(err, weaviate.ErrNotFound) {
		return nil, nil
	}
	return stored, err
}

// lookUp finds what is stored for a question. One that the first release stored under another id stays there.
func (r *run) lookUp(ctx context.Context, e *entry) (err error) {
	if e.stored, err = r.read(ctx, r.class, QuestionUUID(e.ID)); err != nil {
		return err
	}
	// Two kinds of number may overlap, such as a forum's of topics and of posts.
	taken := r.seen[uuid.MustParse(QuestionUUID(e.ID))]
	if e.FormerID != "" && (taken || !e.isSameAs(e.stored)) && !r.seen[uuid.MustParse(QuestionUUID(e.FormerID))] {
		former, err := r.read(ctx, r.class, QuestionUUID(e.FormerID))
		if err != nil {
			return err
		}
		if e.isSameAs(former) || former == nil && taken {
			e.ID, e.stored, e.underFormer = e.FormerID, former, true
		}
	}
	if !e.Lacks.Answer || e.Visibility != archive.Public {
		e.storedAnswer, err = r.read(ctx, r.answerClass, AnswerUUID(e.ID))
	}
	return err
}

func (e *entry) isSameAs(stored properties) bool {
	return stored[titleProperty] == e.Title || stored[titleProperty] == e.Body ||
		e.Body != "" && stored[BodyProperty] == e.Body
}

// wanted returns the properties that the archive holds for a question, with nil for an empty one.
func (t *target) wanted(e *entry) properties {
	question := e.Question
	wanted := properties{titleProperty: question.Title, SourceIDProperty: question.ID}
	maps.Copy(wanted, question.Properties)
	if !question.Lacks.Body {
		wanted[BodyProperty] = question.Body
	}
	if !question.Lacks.Duplicates && weaviate.Property(t.class, DuplicatesProperty) != nil {
		wanted[DuplicatesProperty] = listOrNil(question.Duplicates)
	}
	if t.options.IDPrefix != "" && weaviate.Property(t.class, prefixProperty) != nil {
		wanted[prefixProperty] = t.options.IDPrefix
	}
	t.addWordings(wanted, e)
	return wanted
}

func listOrNil(texts []string) any {
	if len(texts) == 0 {
		return nil
	}
	return texts
}

// differences returns those of the wanted properties that are stored otherwise.
func (t *target) differences(e *entry) properties {
	wanted := t.wanted(e)
	maps.DeleteFunc(wanted, func(name string, value any) bool {
		kind := ""
		if property := weaviate.Property(t.class, name); property != nil {
			kind = property.DataType[0]
		}
		return slices.Contains(e.held, name) ||
			reflect.DeepEqual(canonical(value, kind), canonical(e.stored[name], kind))
	})
	return wanted
}

// canonical gives one form to a value as it is sent and as it comes back, and nil for every empty one.
func canonical(value any, kind string) any {
	switch value := value.(type) {
	case string:
		if moment, err := time.Parse(time.RFC3339Nano, value); err == nil && kind == archive.Date {
			return moment.UnixMicro()
		}
		if value == "" {
			return nil
		}
	case []any:
		var texts []string
		for _, item := range value {
			texts = append(texts, fmt.Sprint(item))
		}
		if texts == nil {
			return nil
		}
		return texts
	case int64:
		return float64(value)
	case json.Number:
		number, _ := value.Float64() // Weaviate wrote it from one.
		return number
	}
	return value
}

// links returns the beacons of a stored question's answers, apart from the imported one, and whether that
// is among them.
func (e *entry) links() (others []string, linked bool) {
	items, _ := e.stored[answerReference].([]any)
	for _, item := range items {
		link, _ := item.(map[string]any)
		if beacon, _ := link["beacon"].(string); strings.HasSuffix(beacon, AnswerUUID(e.ID)) {
			linked = true
		} else {
			others = append(others, beacon)
		}
	}
	return others, linked
}

func (e *entry) answerDiffers() bool {
	_, linked := e.links()
	switch {
	case e.Lacks.Answer:
		return false
	case e.Answer == "":
		return linked || e.storedAnswer != nil
	}
	return !linked || e.storedAnswer[BodyProperty] != e.Answer
}

func (e *entry) withdraws() bool {
	return e.Answer == "" && !e.Lacks.Answer && e.storedAnswer != nil && !e.removed
}

func (e *entry) isAnswered() bool {
	others, linked := e.links()
	return e.Answer != "" || len(others) > 0 || linked && e.Lacks.Answer
}

// change describes what storing the entry does. It has no action if that is nothing.
func (t *target) change(e *entry) Change {
	change := Change{ID: e.ID, Title: e.Title}
	switch {
	case e.removed:
		return Change{Action: Delete, ID: e.ID, Title: e.storedText(titleProperty)}
	case e.stored == nil && e.Visibility != archive.Public:
		return change
	case e.stored == nil:
		change.Action = Add
		return change
	}
	if change.Changed = slices.Sorted(maps.Keys(t.differences(e))); e.answerDiffers() {
		change.Changed = append(change.Changed, answerPart)
	}
	if change.Changed != nil {
		change.Action = Update
	}
	return change
}
