package explain

import (
	"html"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/onnx"
)

var example = Explanation{
	Query: "<b>detach</b>", Threshold: 0.3, Answer: "Hello! Use <nohup>. Regards",
	Explanation: onnx.Explanation{
		Score: 0.9, ScoreWithoutAnswer: 0.4, Gate: 0.25, Passage: "Use <nohup>.",
		QueryTokens: []string{"<"}, QuestionTokens: []string{"keep", "job"},
		AnswerTokens:      []string{"use", "no", "##hup", "."},
		QueryPattern:      [][]float32{{0, 0.1, 0.8, 1}},
		QuestionPattern:   [][]float32{{0.5, -0.2, 0, 0}, {0, 0.25, 0, 0}},
		PatternSimilarity: [][]float32{{0.25, 0.75}},
	},
}

func TestBothFormsSayWhatHappened(t *testing.T) {
	for wanted, change := range map[string]func(*Explanation){
		"Hello! Use <nohup>. Regards":         func(*Explanation) {},
		"The answer raised the score":         func(*Explanation) {},
		"The answer lowered the score":        func(e *Explanation) { e.Score = 0.39 },
		"The answer did not change the score": func(e *Explanation) { e.Score = 0.4001 },
		"and 0.900 with it":                   func(e *Explanation) { e.Wordings, e.BestScore, e.Score = 2, 0.9, 0.3 },
		"A likely duplicate":                  func(e *Explanation) { e.Score = 0.3 },
		"Not a likely duplicate":              func(e *Explanation) { e.Score = 0.29 },
		"There is no answer":                  func(e *Explanation) { e.QueryPattern = nil },
		"it matches nothing":                  func(e *Explanation) { e.QueryPattern, e.QueryTokens = nil, nil },
		"because the answer is too long":      func(e *Explanation) { e.Cut = []string{"answer"} },
		"<i> the rest": func(e *Explanation) {
			e.Cut, e.Unread = []string{"query"}, map[string]string{"query": "<i> the rest"}
		},
	} {
		explanation := example
		change(&explanation)
		var text, page strings.Builder
		require.NoError(t, explanation.View().WriteText(&text))
		require.NoError(t, explanation.View().WriteHTML(&page))
		assert.Contains(t, text.String(), wanted)
		assert.Contains(t, page.String(), html.EscapeString(wanted))
		assert.NotContains(t, page.String(), example.Query)
	}
}

func TestHeatMapsPlaceEachValue(t *testing.T) {
	maps := example.Section().HeatMaps
	require.Len(t, maps, 3)
	assert.Equal(t, []string{"use", "no", "hup", "."}, maps[1].Rows)
	assert.Equal(t, []int{50, 0, 25}, []int{maps[1].Shade(0, 0), maps[1].Shade(1, 0), maps[1].Shade(1, 1)},
		"on the scale of both patterns")
	assert.Equal(t, []int{0, 100}, []int{maps[2].Shade(0, 0), maps[2].Shade(1, 0)})
}
