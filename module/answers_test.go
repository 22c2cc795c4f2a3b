package module

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/weaviate/weaviate/entities/models"

	"match2/reranker"
)

func TestTheSettingsChooseTheAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		settings        fields
		query, expected string
	}{
		"the first that exists": {nil, "login password", "cookies"},
		"the highest": {fields{"answerChoice": "highest", "answerOrderBy": "votes"}, "login cookies",
			"renew"},
		"the best":                   {fields{"answerChoice": "best"}, "login password", "renew"},
		"the best within the limit":  {fields{"answerChoice": "best", "answerLimit": 1}, "login password", "cookies"},
		"a property of the question": {fields{"answer": "body"}, "login", "login"},
		"none":                       {fields{"answer": "none"}, "login", ""},
	} {
		t.Run(name, func(t *testing.T) {
			first := newNode(t, c.settings).mustQuery(t, `query: "`+c.query+`"`)[0]
			assert.Equal(t, "login", first.Name)
			assert.Equal(t, c.expected, first.AnswerID)
		})
	}
}

func TestATitleAndItsBodyAreScoredAsTwoLines(t *testing.T) {
	n := newNode(t, fields{"questionProperties": []string{"title", "body"}})
	n.mustQuery(t, "")
	assert.Equal(t, []reranker.Candidate{
		{Question: "find invoice\nfor march"},
		{Question: "login fails\nafter a reset", Answer: "clear cookies"},
		{Question: "reset password", Answer: "open settings"},
	}, n.scorer.asked()[0].Candidates)
}

func TestAnswersAreReadInOneBatchAsTheirTenant(t *testing.T) {
	for answersHaveTenants, expected := range map[bool]string{true: "acme", false: ""} {
		n := newNode(t, nil)
		n.params.Tenant = "acme"
		n.weaviate.classes["Question"].MultiTenancyConfig = &models.MultiTenancyConfig{Enabled: true}
		n.weaviate.classes["Answer"].MultiTenancyConfig = &models.MultiTenancyConfig{Enabled: answersHaveTenants}
		n.mustQuery(t, "")
		assert.Equal(t, []string{expected}, n.weaviate.batchTenants)
		assert.Equal(t, "acme", n.scorer.asked()[0].Tenant)
	}
}

func TestAFollowerSearchesForAnswersAndReadsThoseThatItMisses(t *testing.T) {
	n := newNode(t, nil)
	n.weaviate.isFollower = true
	for _, n.weaviate.lostToSearch = range []string{"", "settings"} {
		assert.Equal(t, "settings", n.mustQuery(t, "")[0].AnswerID)
	}
	assert.Empty(t, n.weaviate.batchTenants, "MultiGet could hang with Weaviate's lock")

	n.weaviate.readFails = true
	_, err := n.query(t, "")
	require.ErrorContains(t, err, errReplicaDown.Error())
}

func TestAFailedReadIsNeverAMissingAnswer(t *testing.T) {
	n := newNode(t, nil)
	n.weaviate.batchFails = true
	assert.Equal(t, "settings", n.mustQuery(t, "")[0].AnswerID, "single reads take over")

	n.weaviate.readFails = true
	_, err := n.query(t, "")
	require.ErrorContains(t, err, errReplicaDown.Error())
}
