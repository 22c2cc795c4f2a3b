package explain

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var example = Explanation{
	Query: "<b>detach</b>", Score: 0.9, ScoreWithoutAnswer: 0.4, Threshold: 0.3, Gate: 0.25,
	Passage:     "Use <nohup>.",
	QueryTokens: []string{"<"}, QuestionTokens: []string{"keep", "job"}, AnswerTokens: []string{"use", "no", "##hup", "."},
	QueryPattern:      [][]float32{{0, 0.1, 0.8, 1}},
	QuestionPattern:   [][]float32{{0.5, -0.2, 0, 0}, {0, 0.3, 0, 0}},
	PatternSimilarity: [][]float32{{0.2, 0.6}},
}

func TestTextJoinsSubwordsAndSkipsPunctuation(t *testing.T) {
	var text strings.Builder
	require.NoError(t, example.WriteText(&text))
	assert.Regexp(t, `The answer counted for 75%`, text.String())
	assert.Contains(t, text.String(), "addresses the new question\n  Use <nohup>.\n")
	assert.Regexp(t, `0.80 +0.30  nohup\n +0.00 +0.50  use\n$`, text.String())
}

func TestWordsStayWholeInEveryScript(t *testing.T) {
	for tokens, wanted := range map[string]string{
		"Zur ##ück ##setzen ##.  ##":  "Zurücksetzen|.",
		"E ##-Mail isn ##'t ##- ##so": "E-Mail|isn't|-|so",
		"設定 ##から ##パ ##ス ##ワ ##ー ##ド ##を ##再 ##設定 ##して ##。": "設定から|パスワードを|再設定して|。",
		"在 ##设置 ##重 ##置 ##密码 ##， ##用 ##Wi ##Fi":             "在设置重置|密码|，|用|WiFi",
		"ลืม ##ร ##หัส ##ผ่าน ##ใ ##หม่":                    "ลืมรหัส|ผ่านใหม่",
		"ال ##مر ##ور ##؟ पास ##वर ##्ड 🦩 ## ##":            "المرور|؟|पासवर्ड|🦩",
	} {
		var texts []string
		for _, word := range wordsOf(strings.Split(tokens, " ")) {
			texts = append(texts, word.text)
		}
		assert.Equal(t, wanted, strings.Join(texts, "|"))
	}
}

func TestAScoreIsSetAgainstTheThreshold(t *testing.T) {
	for score, wanted := range map[float64]string{0.3: "reaches the threshold for a duplicate, 0.3", 0.29: "below the threshold"} {
		explanation := Explanation{Score: score, Threshold: 0.3}
		var text, html strings.Builder
		require.NoError(t, explanation.WriteText(&text))
		require.NoError(t, explanation.WriteHTML(&html))
		assert.Contains(t, text.String(), wanted)
		assert.Contains(t, html.String(), wanted)
	}
}

func TestHeatMapsPlaceEachValue(t *testing.T) {
	maps := example.View().Maps
	require.Len(t, maps, 3)
	assert.Equal(t, maps[0].Scale, maps[1].Scale)
	assert.Equal(t, []Shade{{0.3, "M1 1h1v1h-1z"}, {0.5, "M0 0h1v1h-1z"}}, maps[1].Shades)
	assert.Equal(t, []Shade{{1, "M1 0h1v1h-1z"}}, maps[2].Shades)
}

func TestPageEscapesTextAndNeedsNoAnswer(t *testing.T) {
	for wanted, explanation := range map[string]Explanation{"Similarity of the two patterns": example, "There is no answer": {Query: example.Query, QueryTokens: []string{"a"}, QuestionTokens: []string{"b"}}, "it matches nothing": {Query: example.Query}} {
		var html strings.Builder
		require.NoError(t, explanation.WriteHTML(&html))
		assert.Contains(t, html.String(), wanted)
		assert.Contains(t, html.String(), "&lt;b&gt;detach")
	}
}

func TestWhatWasCutIsShownAsText(t *testing.T) {
	cut := example
	cut.Cut, cut.Unread = []string{"query", "answer"}, map[string]string{"query": "<i> the rest"}
	var text, html strings.Builder
	require.NoError(t, cut.WriteText(&text))
	require.NoError(t, cut.WriteHTML(&html))
	assert.Contains(t, text.String(), "The new question is longer than the model reads. Not read: <i> the rest\n")
	assert.Contains(t, text.String(), "The answer is longer than the model reads.\n")
	assert.Contains(t, html.String(), "Not read: &lt;i&gt; the rest")
}
