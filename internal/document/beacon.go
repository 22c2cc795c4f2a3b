package document

import (
	"strings"

	"github.com/weaviate/weaviate/entities/models"
	"github.com/weaviate/weaviate/entities/schema/crossref"
)

// MayPointInto allows for beacons of the old form, which name no collection, and for namespaces, which they omit.
// Weaviate stores a beacon as it was written, and ignores the case of its collection.
func MayPointInto(beacon *crossref.Ref, class *models.Class) bool {
	_, unqualified, _ := strings.Cut(class.Class, ":")
	return beacon.Class == "" || strings.EqualFold(beacon.Class, class.Class) || strings.EqualFold(beacon.Class, unqualified)
}
