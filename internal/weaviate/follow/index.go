package follow

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/google/uuid"

	"match2/internal/weaviate/collection"
)

// maxTwins bounds what scoring a text costs if many questions have it.
const maxTwins = 3

// index finds questions by the text that Weaviate sends. A wrong match is harmless, because Lookup reads the texts.
type index struct {
	layout  collection.Layout
	entries []entry // sorted
}

type entry struct {
	hash     uint64
	id       uuid.UUID
	answered int8 // 1 or 0
}

// compareEntries puts the answered questions first among those with one text.
func compareEntries(a, b entry) int {
	return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(b.answered, a.answered), bytes.Compare(a.id[:], b.id[:]))
}

func (x *index) sentText(question collection.Question) string {
	return question.Text(x.layout.Settings.QuestionProperties[0])
}

func (x *index) add(question collection.Question) {
	id, _ := uuid.Parse(question.ID()) // Weaviate has no other ids.
	answered := min(1, len(question.Document.Answers))
	x.entries = append(x.entries, entry{xxhash.Sum64String(x.sentText(question)), id, int8(answered)})
}

// idsOf returns ascending ids.
func (x *index) idsOf(texts []string) (ids []string) {
	for _, text := range texts {
		hash := xxhash.Sum64String(text)
		first, _ := slices.BinarySearchFunc(x.entries, entry{hash: hash, answered: 1}, compareEntries)
		for _, e := range x.entries[first:min(first+maxTwins, len(x.entries))] {
			if e.hash == hash {
				ids = append(ids, e.id.String())
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
