package training

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/internal/dataset/archive"
	"match2/internal/dataset/labels"
	"match2/internal/weaviate/collection"
	"match2/schema"
)

func TestOneRunAtATimeHasTheWorkFolder(t *testing.T) {
	work := Work(filepath.Join(t.TempDir(), "training", "own"))
	first, err := work.Claim()
	require.NoError(t, err)
	_, err = work.Claim()
	require.ErrorContains(t, err, "another run")
	require.NoError(t, first.Close())
	next, err := work.Claim()
	require.NoError(t, err)
	require.NoError(t, next.Close())
}

func TestABodyIsNotPairedWithItself(t *testing.T) {
	for read, want := range map[string]string{"Help\nIt broke.": "It broke.", "Help": "It broke.", "It broke.": ""} {
		stored := collection.Question{Object: map[string]any{"body": "It broke."}}
		stored.Document.Question = read
		require.Equal(t, want, (&Collection{Body: "body"}).question(schema.Settings{}, stored).Body, read)
	}
}

func TestPairsNameTheArchivesOwnQuestions(t *testing.T) {
	pairs := filepath.Join(t.TempDir(), "pairs.csv")
	content := "question,archived_question,label\nLost my key,Where is my key?,1\n" +
		"Lost my key,Where is my hat?,0\nHello,Where is my key?,0\n"
	require.NoError(t, os.WriteFile(pairs, []byte(content), 0o600))
	labelled, err := labels.Read(t.Context(), pairs, labels.Options{})
	require.NoError(t, err)

	work := Work(t.TempDir())
	require.NoError(t, work.Write(func(yield func(archive.Question, error) bool) {
		yield(archive.Question{ID: "7", Title: "Where is my key?\nI looked.", Answer: "Under the mat."}, nil)
	}, labelled.Queries))
	written, err := os.ReadFile(work.archiveFile())
	require.NoError(t, err)
	require.JSONEq(t, `[
		{"id": "7", "question": "Where is my key?\nI looked.", "answer": "Under the mat."},
		{"id": "candidate-2", "question": "Where is my hat?", "answer": ""},
		{"id": "query-1", "question": "Lost my key", "answer": "", "query": true,
			"duplicates": ["7"], "non_duplicates": ["candidate-2"]}
	]`, "["+strings.ReplaceAll(strings.TrimSpace(string(written)), "\n", ",")+"]")
}

func TestWordingsAndDecisionsAreLabels(t *testing.T) {
	reviewed := filepath.Join(t.TempDir(), "pairs.csv")
	content := "id,duplicate_id,duplicate_question,decision\n1,7,Why?,yes\n2,7,Why?,no\n"
	require.NoError(t, os.WriteFile(reviewed, []byte(content), 0o600))
	labelled, err := labels.Read(t.Context(), reviewed, labels.Options{})
	require.NoError(t, err)

	work := Work(t.TempDir())
	require.NoError(t, work.Write(labelled.AddTo(func(yield func(archive.Question, error) bool) {
		yield(archive.Question{ID: "7", Title: "Why?", Duplicates: []string{"2"}, Wordings: []string{"How come?"}}, nil)
	}), nil))
	written, err := os.ReadFile(work.archiveFile())
	require.NoError(t, err)
	require.JSONEq(t, `[
		{"id": "wording of 7", "question": "How come?", "answer": "", "query": true, "duplicates": ["7"]},
		{"id": "7", "question": "Why?", "answer": "", "duplicates": ["1"], "non_duplicates": ["2"]}
	]`, "["+strings.ReplaceAll(strings.TrimSpace(string(written)), "\n", ",")+"]")
}

func TestAFailedInstallationLeavesTheOldModel(t *testing.T) {
	work, folder := Work(t.TempDir()), t.TempDir()
	require.NoError(t, os.Mkdir(work.Bundle(), 0o700))
	names := []string{"encoder.onnx", "manifest.json", "match.onnx"}
	for _, name := range names {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte("old"), 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(work.Bundle(), name), []byte("new"), 0o600))
	}
	allAre := func(want string) {
		for _, name := range names {
			content, err := os.ReadFile(filepath.Join(folder, name))
			require.NoError(t, err)
			require.Equal(t, want, string(content), name)
		}
	}

	obstacle := filepath.Join(work.Bundle(), "uncopyable") // It comes after the others.
	require.NoError(t, syscall.Mkfifo(obstacle, 0o600))
	require.Error(t, Install(work.Bundle(), folder))
	allAre("old")
	require.NoError(t, os.Remove(obstacle))
	require.NoError(t, Install(work.Bundle(), folder))
	allAre("new")
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Len(t, left, len(names))
}
