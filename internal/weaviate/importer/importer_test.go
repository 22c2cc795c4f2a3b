package importer

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/dataset/archive"
	"match2/internal/document"
	"match2/internal/progress"
	"match2/internal/weaviate"
	"match2/schema"
)

// With other ids, importing into an existing collection would copy every object.
func TestIDsNeverChange(t *testing.T) {
	assert.Equal(t, "8e199c60-52fb-5a4e-9373-05f207bcfa7a", QuestionUUID("007"))
	assert.Equal(t, "4641db96-f85b-5033-ba3e-2ea9a95867e6", AnswerUUID("007"))
}

// offlineRun has collections that it takes for empty, so it asks no server.
func offlineRun() *run {
	r := &run{
		class: questionDefinition("Q", "A", noVectorizer, false), answerClass: answerDefinition("A", false),
		empty:   map[string]bool{"Q": true, "A": true},
		Options: Options{Status: &progress.Reporter{Out: io.Discard}},
	}
	r.findWordings()
	return r
}

func TestBatchesAreBounded(t *testing.T) {
	questions := func(yield func(archive.Question, error) bool) {
		yield(archive.Question{Answer: strings.Repeat("x", batchBytes)}, nil)
		for range batchQuestions + 2 {
			yield(archive.Question{Title: "Why?"}, nil)
		}
	}
	var sizes []int
	r := offlineRun()
	require.NoError(t, r.inBatches(t.Context(), questions, func(_ context.Context, batch []*entry) error {
		sizes = append(sizes, len(batch))
		return nil
	}))
	assert.Equal(t, []int{1, batchQuestions, 2}, sizes)
}

func TestNewCollectionsSatisfyTheModuleAndLeakNoLabels(t *testing.T) {
	questions, answers := questionDefinition("Q", "A", weaviate.Transformers, false), answerDefinition("A", false)
	settings, err := schema.SettingsOf(questions)
	require.NoError(t, err)
	linked, err := settings.Check(questions, func(string) *models.Class { return answers })
	require.NoError(t, err)
	assert.Equal(t, []*models.Class{answers}, linked)

	duplicates := schema.Property(questions, document.LinksProperty)
	assert.False(t, *duplicates.IndexSearchable)
	assert.Equal(t, map[string]any{weaviate.Transformers: map[string]any{"skip": true, "vectorizePropertyName": false}},
		duplicates.ModuleConfig)
}

func TestAnUnrecordedPrefixMustBePlain(t *testing.T) {
	for pair, want := range map[string]bool{"a a12": true, "a ab12": false, "a1 a12": false, "a: a:x-1": true,
		"a: a:b:1": false} {
		prefix, id, _ := strings.Cut(pair, " ")
		assert.Equal(t, want, plainlyHasPrefix(id, prefix), pair)
	}
}
