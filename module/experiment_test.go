package module

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/weaviate/weaviate/usecases/modulecomponents/additional/rank"
	"google.golang.org/grpc/metadata"

	"match2/internal/serving/exposure"
)

func TestWhichModelScores(t *testing.T) {
	trial := fields{"experiment": experimentOn("match2", "other")}
	for name, c := range map[string]struct {
		settings              fields
		arguments, model, arm string
	}{
		"the default":                        {nil, "", "match2", ""},
		"the collection's":                   {fields{"model": "other"}, "", "other", ""},
		"the arm's":                          {trial, "", "other", "new"},
		"the query's, outside an experiment": {trial, `model: "match2"`, "match2", ""},
	} {
		n := newNode(t, c.settings)
		first := n.mustQuery(t, c.arguments)[0]
		assert.Equal(t, []string{c.model, c.model, c.arm}, []string{n.scorer.asked()[0].Model, first.Model, first.Arm},
			name)
	}
}

func TestAShadowScoresTheSameTextsInTheBackground(t *testing.T) {
	n := newNode(t, fields{"shadowModel": "other"})
	assert.Equal(t, "match2", n.mustQuery(t, "")[0].Model)
	require.Eventually(t, func() bool { return len(n.scorer.asked()) == 2 }, 30*time.Second, time.Millisecond)
	expected := n.scorer.asked()[0]
	expected.Model, expected.Background = "other", true
	assert.Equal(t, expected, n.scorer.asked()[1])
}

// onlyArm is an experiment whose queries all fall into the given arm.
func onlyArm(arm fields) fields {
	arm["name"] = "only"
	return fields{"name": "trial", "arms": []fields{{"name": "idle", "model": "match2", "weight": 0}, arm}}
}

func withHeaders(t *testing.T, namesAndValues ...string) context.Context {
	return metadata.NewIncomingContext(t.Context(), metadata.Pairs(namesAndValues...))
}

func TestAnArmCanKeepTheSearchsOrder(t *testing.T) {
	n := newNode(t,
		fields{"experiment": onlyArm(fields{"searchOrder": true}), "topN": 2, "minScore": 0.9, "shadowModel": "other"})
	results := n.mustQuery(t, "")
	assert.Equal(t, searchOrder[:2], namesOf(results))
	assert.Equal(t, result{Name: "invoice", Arm: "only", Score: -1, Cut: []string{}, QueryID: results[0].QueryID},
		results[0])
	assert.Empty(t, n.scorer.asked())
	assert.Empty(t, n.weaviate.batchTenants, "no answer is read")
}

func TestWhichMinScoreCounts(t *testing.T) {
	for name, c := range map[string]struct {
		arm       fields
		arguments string
		results   int
	}{
		"the collection's": {fields{"model": "other"}, "", 1},
		"the arm's":        {fields{"model": "other", "minScore": 0}, "", 3},
		"the query's":      {fields{"model": "other", "minScore": 0}, "minScore: 0.5", 1},
	} {
		n := newNode(t, fields{"experiment": onlyArm(c.arm), "minScore": 0.5})
		assert.Len(t, n.mustQuery(t, c.arguments), c.results, name)
	}
}

func TestEachQueryCanBringItsKeyAndID(t *testing.T) {
	n := newNode(t, fields{"experiment": fields{"name": "trial",
		"arms": []fields{{"name": "a", "model": "match2"}, {"name": "b", "model": "other"}}}})
	shared := withHeaders(t, keyHeader, "the client's key")
	for i := range 16 {
		key := fmt.Sprint("user", i)
		model := []string{"match2", "other"}[exposure.Assign("trial", key, []float64{0.5, 0.5})]
		first := n.mustQuery(t, fmt.Sprintf(`experimentKey: %q, queryId: "q1"`, key))[0]
		assert.Equal(t, []string{model, "q1"}, []string{first.Model, first.QueryID})

		_, err := n.get(shared, &rank.Params{Property: new("title.experimentKey=" + key)})
		require.NoError(t, err)
		assert.Equal(t, model, n.scorer.asked()[2*i+1].Model)
	}
}

func TestWrongArgumentsAfterThePropertyAreRefused(t *testing.T) {
	n := newNode(t, nil)
	for property, cause := range map[string]string{
		"title.key=u1":                              `cannot take "key"`,
		"title.queryId=a&queryId=b":                 "at most once",
		"title.experimentKey=100%":                  "must be URL-encoded",
		"title.query=other":                         `cannot take "query"`,
		"title.topN=0":                              `"topN" is 0`,
		"title.topN=1.5":                            "cannot read the arguments",
		"title.minScore=0,5":                        "it must be a number",
		"title.minScore=NaN":                        "cannot read the arguments",
		"title.exclude=7":                           "is not an object's id",
		"title.nested":                              `no property "title.nested"`,
		"title.queryId=" + strings.Repeat("q", 129): "up to 128",
	} {
		_, err := n.get(t.Context(), &rank.Params{Property: &property})
		assert.ErrorContains(t, err, cause, property)
	}
}

func TestALongQueryIDIsRefusedInAHeaderToo(t *testing.T) {
	n := newNode(t, nil)
	_, err := n.get(withHeaders(t, queryIDHeader, strings.Repeat("q", maxQueryID)), &rank.Params{})
	require.NoError(t, err)
	_, err = n.get(withHeaders(t, queryIDHeader, strings.Repeat("q", maxQueryID+1)), &rank.Params{})
	assert.ErrorContains(t, err, "up to 128")
}

func TestAQueryCanStayOutOfTheExperiment(t *testing.T) {
	n := newNode(t, fields{"experiment": experimentOn("match2", "other")})
	_, err := n.get(withHeaders(t, exposure.OptOutHeader, "Off"), &rank.Params{})
	require.NoError(t, err)
	assert.Equal(t, "match2", n.scorer.asked()[0].Model)

	_, err = n.get(withHeaders(t, exposure.OptOutHeader, "none"), &rank.Params{})
	assert.ErrorContains(t, err, `it must be "off"`)
}
