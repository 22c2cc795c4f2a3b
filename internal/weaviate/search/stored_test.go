package search

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAllGoesPageByPageAndEndsAtAnError(t *testing.T) {
	s := searcherOn(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query, _ := io.ReadAll(r.Body)
		for after, id := range map[string]string{"": "a", "a": "b"} {
			if strings.Contains(string(query), `after: \"`+after+`\"`) {
				fmt.Fprintf(w, `{"data": {"Get": {"Question": [{"title": "Why %s?", "_additional": {"id": %[1]q}}]}}}`, id)
				return
			}
		}
		fmt.Fprint(w, `{"errors": [{"message": "shard is down"}]}`)
	}))
	var seen []string
	for question, err := range s.All(t.Context()) {
		if err != nil {
			assert.ErrorContains(t, err, "shard is down")
		}
		seen = append(seen, question.Text)
	}
	assert.Equal(t, []string{"Why a?", "Why b?", ""}, seen)
}
