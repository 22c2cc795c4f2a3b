package follow

import (
	"fmt"
	"slices"
	"testing"

	"github.com/cespare/xxhash/v2"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
)

func TestATextFindsItsFirstAnsweredQuestions(t *testing.T) {
	var x index
	for i, text := range []string{"Help", "Help", "Other", "Help", "Help", "Help", "Help", "Alone"} {
		x.entries = append(x.entries, entry{xxhash.Sum64String(text), uuid.UUID{byte(i)}, int8(min(1, i%7))})
	}
	slices.SortFunc(x.entries, compareEntries)
	numbers := func(texts ...string) (found []byte) {
		for _, id := range x.idsOf(texts) {
			found = append(found, uuid.MustParse(id)[0])
		}
		return found
	}
	assert.Equal(t, []byte{1, 3, 4}, numbers("Help", "Help"))
	assert.Equal(t, []byte{2, 7}, numbers("Alone", "Other"))
	for i := range 20 {
		assert.Empty(t, numbers(fmt.Sprint("Unknown ", i)))
	}
}
