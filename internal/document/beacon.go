package document

import (
	"strings"

	"github.com/google/uuid"
	"github.com/weaviate/weaviate/entities/models"
	"github.com/weaviate/weaviate/entities/multi"
	"github.com/weaviate/weaviate/entities/schema/crossref"
)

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
