package importer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/dataset/archive"
	"match2/internal/document"
	"match2/internal/weaviate"
	"match2/internal/weaviate/duplicates"
	"match2/schema"
)

// properties are an object's, as Weaviate's REST API gives them. They are nil if there is no such object.
type properties = map[string]any

const (
	// answerPart names the answer among a question's properties.
	answerPart = "answer"
	// wholePart stands for the whole question, as every stored one has this property.
	wholePart = document.IDProperty
)

// entry is a question of the archive, beside what is stored for it.
type entry struct {
	archive.Question
	stored, storedAnswer properties
	underFormer          bool
	changes              properties // The parts to write, with nil for an empty one.
	removed              bool       // It is stored, and has become private.
	refusal              error      // Why it was not stored.
}

// read asks for one object by its id. Unlike a GraphQL filter, that works with any key that may read it.
func (r *run) read(ctx context.Context, class *models.Class, id string) (properties, error) {
	if r.empty[class.Class] {
		return nil, nil
	}
	stored, err := r.client.Properties(ctx, class.Class, id)
	if errors.Is(err, weaviate.ErrNotFound) {
		return nil, nil
	}
	return stored, err
}

// lookUp finds what is stored for a question. One that the first release stored under another id stays there.
func (r *run) lookUp(ctx context.Context, _ int, e *entry) (err error) {
	if e.stored, err = r.read(ctx, r.class, QuestionUUID(e.ID)); err != nil {
		return err
	}
	isSame := func(stored properties) bool {
		return stored[titleProperty] == e.Title || stored[titleProperty] == e.Body ||
			e.Body != "" && stored[bodyProperty] == e.Body
	}
	// Two kinds of number may overlap, such as a forum's of topics and of posts.
	taken := r.seen[seenKey(e.ID)]
	if e.FormerID != "" && (taken || !isSame(e.stored)) && !r.seen[seenKey(e.FormerID)] {
		former, err := r.read(ctx, r.class, QuestionUUID(e.FormerID))
		if err != nil {
			return err
		}
		if isSame(former) || former == nil && taken {
			e.ID, e.stored, e.underFormer = e.FormerID, former, true
		}
	}
	if !e.Lacks.Answer || e.Visibility != archive.Public {
		e.storedAnswer, err = r.read(ctx, r.answerClass, AnswerUUID(e.ID))
	}
	return err
}

func seenKey(id string) uuid.UUID { return uuid.MustParse(QuestionUUID(id)) }

// differences returns the parts that the archive holds for a question, and that are stored otherwise.
func (r *run) differences(e *entry) properties {
	parts := properties{titleProperty: e.Title, document.IDProperty: e.ID}
	maps.Copy(parts, e.Properties)
	set := func(name string, isHeld bool, value any) {
		if list, isList := value.([]string); isList && len(list) == 0 {
			value = nil
		}
		if isHeld && schema.Property(r.class, name) != nil {
			parts[name] = value
		}
	}
	set(bodyProperty, !e.Lacks.Body, e.Body)
	set(document.LinksProperty, !e.Lacks.Duplicates, e.Duplicates)
	set(prefixProperty, r.Reading.IDPrefix != "", r.Reading.IDPrefix)
	// The archive's wordings come before those that the question has from its duplicates, which stay.
	borrowed := duplicates.Without(document.Strings(e.stored[duplicates.BorrowedProperty]), e.Wordings)
	set(r.wordings, !e.Lacks.Wordings, slices.Concat(e.Wordings, borrowed))
	set(duplicates.BorrowedProperty, !e.Lacks.Wordings && r.wordings != "", borrowed)
	maps.DeleteFunc(parts, func(name string, value any) bool { return asText(value) == asText(e.stored[name]) })
	if _, linked := e.links(); !e.Lacks.Answer && (e.Answer != e.storedText(answerPart) || linked != (e.Answer != "")) {
		parts[answerPart] = e.Answer
	}
	return parts
}

func (e *entry) storedText(part string) string {
	if part == answerPart {
		return asText(e.storedAnswer[bodyProperty])
	}
	return asText(e.stored[part])
}

// asText gives one form to a value as it is sent and as it comes back.
func asText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		if moment, err := time.Parse(time.RFC3339Nano, value); err == nil {
			return moment.UTC().Truncate(time.Microsecond).Format(time.RFC3339Nano)
		}
	case []string:
		return strings.Join(value, "\n")
	case []any:
		return strings.Join(document.Strings(value), "\n")
	case int64:
		return fmt.Sprint(float64(value))
	case json.Number:
		number, _ := value.Float64() // Weaviate wrote it from one.
		return fmt.Sprint(number)
	}
	return fmt.Sprint(value)
}

// links returns the beacons of a stored question's answers, apart from the imported one, and whether that
// is among them.
func (e *entry) links() (others []string, linked bool) {
	for _, link := range weaviate.Object(e.stored).List(answerReference) {
		if beacon := link.Text("beacon"); strings.HasSuffix(beacon, AnswerUUID(e.ID)) {
			linked = true
		} else {
			others = append(others, beacon)
		}
	}
	return others, linked
}

func (e *entry) withdraws() bool { return e.changes[answerPart] == "" && e.storedAnswer != nil }

// change describes what storing the entry does. It has no action if that is nothing.
func (e *entry) change() Change {
	switch {
	case e.removed:
		return Change{Action: Delete, ID: e.ID, Title: e.storedText(titleProperty)}
	case len(e.changes) == 0:
		return Change{}
	case e.stored == nil:
		return Change{Action: Add, ID: e.ID, Title: e.Title}
	}
	changed := duplicates.Without(slices.Sorted(maps.Keys(e.changes)), []string{answerPart})
	if e.changes[answerPart] != nil {
		changed = append(changed, answerPart)
	}
	return Change{Action: Update, ID: e.ID, Title: e.Title, Changed: changed}
}
