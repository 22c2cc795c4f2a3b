package compatibility_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/weaviate/weaviate/entities/models"

	"match2/integration/rig"
	"match2/internal/document"
	"match2/internal/weaviate/importer"
	"match2/reranker"
	"match2/schema"
)

// archive is what importing archive.csv left in Weaviate.
type archive struct {
	Classes []rig.JSON
	Objects []struct {
		Class      string   `json:"class"`
		ID         string   `json:"id"`
		Properties rig.JSON `json:"properties"`
	}
}

func importedArchive(t *testing.T) archive {
	return rig.Decode[archive](t, released(t, "imported.json"))
}

func TestImportedUUIDs(t *testing.T) {
	var stored []string
	for _, object := range importedArchive(t).Objects {
		stored = append(stored, object.ID)
	}
	assert.ElementsMatch(t, stored, []string{
		importer.QuestionUUID("1"), importer.QuestionUUID("007"), importer.QuestionUUID("é 3"),
		importer.AnswerUUID("1"), importer.AnswerUUID("007"),
	})
}

func TestSettings(t *testing.T) {
	settings, err := schema.SettingsOf(&models.Class{
		ModuleConfig: rig.JSON{"reranker-match2": rig.Decode[rig.JSON](t, released(t, "settings.json"))},
	})
	require.NoError(t, err)
	assert.Equal(t, schema.Settings{
		QuestionProperties: []string{"title"}, Answer: schema.AnswerPath{Reference: "bestAnswer", Property: "body"},
		AnswerChoice: "best", AnswerOrderBy: "votes", AnswerLimit: 2, TextFormat: "html", TopN: 5, MinScore: 0.25,
		Model: "match2", ShadowModel: "match2", TimeoutMs: 900, OnFailure: "searchOrder",
		Experiment: &schema.Experiment{Name: "trial", Arms: []schema.Arm{
			{Name: "control", Model: "cross-encoder", Weight: new(1.0)},
			{Name: "new", Model: "match2", Weight: new(1.0)},
		}},
	}, settings)
}

func TestCombinedText(t *testing.T) {
	combined := rig.Decode[map[string]string](t, released(t, "combined.json"))
	for id, expected := range map[string]reranker.Document{
		"1": {
			Question: "How do I reset my password?", Answers: []string{"Choose Forgot password on the login page."},
		},
		"é 3": {Question: "Where is my invoice?", Answers: []string{}},
	} {
		split, err := document.Split(combined[id])
		require.NoError(t, err)
		assert.Equal(t, expected, split)
	}
}

func TestAnExposureLogGivesTheSameReport(t *testing.T) {
	report := rig.Match2(t, "report", "testdata/exposure.jsonl", "--outcomes", "testdata/clicks.csv",
		"--json", "-").OK(t).Stdout
	assertKeeps(t, "report", rig.Decode[any](t, released(t, "report.json")), rig.Decode[any](t, report), sameValue)
}
