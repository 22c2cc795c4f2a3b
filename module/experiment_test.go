package module

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
		assert.Equal(t, []string{c.model, c.model, c.arm}, []string{n.scorer.asked()[0].Model, first.Model, first.Arm}, name)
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
