package module

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/weaviate/weaviate/entities/dto"
	"github.com/weaviate/weaviate/entities/searchparams"
	"github.com/weaviate/weaviate/usecases/modulecomponents/arguments/nearText"
)

func TestTheQueryDefaultsToTheSearchsOwn(t *testing.T) {
	for expected, params := range map[string]dto.GetParams{
		"by keywords": {KeywordRanking: &searchparams.KeywordRanking{Query: "by keywords"}},
		"by both":     {HybridSearch: &searchparams.HybridSearch{Query: "by both"}},
		"by meaning":  {ModuleParams: fields{"nearText": &nearText.NearTextParams{Values: []string{"by", "meaning"}}}},
		"login fails": {NearObject: &searchparams.NearObject{ID: idOf("login")}},
	} {
		n := newNode(t, nil)
		n.params, n.params.ClassName = params, "Question"
		names := namesOf(n.mustQuery(t, ""))
		assert.Equal(t, expected, n.scorer.asked()[0].Query)
		if params.NearObject != nil {
			assert.NotContains(t, names, "login", "a question is not its own duplicate")
		}
	}
}

func TestASearchWithoutTextNeedsAQuery(t *testing.T) {
	n := newNode(t, nil)
	n.params.HybridSearch = nil
	_, err := n.query(t, "")
	assert.ErrorContains(t, err, `give rerank a "query"`)
}

func TestACallerWhoMayNotReadTheAnswersGetsNoScores(t *testing.T) {
	n := newNode(t, fields{"onFailure": "searchOrder"})
	n.weaviate.forbidden = "Answer"
	_, err := n.query(t, "")
	assert.ErrorContains(t, err, "reads the answers in Answer: forbidden")
	assert.Empty(t, n.weaviate.batchTenants)
}
