package document

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/weaviate/weaviate/entities/models"
	"github.com/weaviate/weaviate/entities/multi"
	"github.com/weaviate/weaviate/entities/schema/crossref"
)

// ReadFunc reads a batch of objects. It leaves out those that do not exist.
type ReadFunc func(ctx context.Context, ids []multi.Identifier) (map[multi.Identifier]Object, error)

// Follow builds questions whose reference holds a models.MultipleRef. It follows links only into the given collections.
//
// Unless the answers are ordered, it reads only as many as it needs. Each round reads one batch for all the
// questions that still lack an answer, with four times as many links of each as the last.
func (b Builder) Follow(
	ctx context.Context, questions []Object, classes []*models.Class, read ReadFunc,
) ([]Built, error) {
	built, linked := make([]Built, len(questions)), make([][]Object, len(questions))
	unread := map[int]models.MultipleRef{}
	for i, question := range questions {
		unread[i], _ = question.Properties[b.Answer.Reference].(models.MultipleRef)
	}
	// One spare link saves a round for a deleted or blank answer.
	for count := b.AnswerLimit + 1; len(unread) > 0; count *= 4 {
		targets := make([][]multi.Identifier, len(questions))
		for i, links := range unread {
			if b.AnswerOrderBy == "" {
				links = links[:min(count, len(links))]
			}
			for _, link := range links {
				targets[i] = append(targets[i], Targets(string(link.Beacon), classes...)...)
			}
			unread[i] = unread[i][len(links):]
		}
		answers, err := read(ctx, slices.Concat(targets...))
		if err != nil {
			return nil, err
		}
		for i := range unread {
			// Converting HTML takes time too.
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			for _, target := range targets[i] {
				if answer, exists := answers[target]; exists {
					linked[i] = append(linked[i], answer)
				}
			}
			built[i] = b.Build(questions[i], linked[i])
			if len(unread[i]) == 0 || len(built[i].Answers) == b.AnswerLimit {
				delete(unread, i)
			}
		}
	}
	return built, nil
}

// Targets returns the objects that a beacon may mean within the given collections. A broken beacon leads nowhere.
func Targets(written string, classes ...*models.Class) (targets []multi.Identifier) {
	beacon, err := crossref.Parse(written)
	if err != nil {
		return nil
	}
	id, err := uuid.Parse(string(beacon.TargetID))
	if err != nil {
		return nil
	}
	for _, class := range classes {
		if MayPointInto(beacon, class) {
			targets = append(targets, multi.Identifier{ClassName: class.Class, ID: id.String()})
		}
	}
	return targets
}

// MayPointInto allows for beacons of the old form, which name no collection, and for namespaces, which they omit.
// Weaviate stores a beacon as it was written, and ignores the case of its collection.
func MayPointInto(beacon *crossref.Ref, class *models.Class) bool {
	_, unqualified, _ := strings.Cut(class.Class, ":")
	return beacon.Class == "" || strings.EqualFold(beacon.Class, class.Class) ||
		strings.EqualFold(beacon.Class, unqualified)
}
