package duplicates

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/dataset/labels"
	"match2/schema"
)

// lettered has questions whose texts are their ids in capitals.
func lettered(ids string) *graph {
	g := &graph{questions: map[string]*question{}, isOriginal: map[string]bool{}, copyLinked: true}
	for id := range strings.SplitSeq(ids, "") {
		g.questions[id] = &question{id: id, text: strings.ToUpper(id)}
	}
	return g
}

// decided reads "a<b" as b repeating a, and "a/b" as not.
func decided(pair string) labels.Decision {
	return labels.Decision{
		Original: labels.Judged{ID: pair[:1]}, Duplicate: labels.Judged{ID: pair[2:]}, Confirmed: pair[1] == '<',
	}
}

// after describes each question that has wordings or the mark, as in "a:BC b*".
func (g *graph) after(t *testing.T, do func(*graph, labels.Decision) (bool, error), pairs string) string {
	t.Helper()
	for pair := range strings.FieldsSeq(pairs) {
		_, err := do(g, decided(pair))
		require.NoError(t, err)
	}
	g.derive()
	var parts []string
	for _, q := range g.existing(strings.Split("abcd", "")) {
		part := q.id
		if q.marked {
			part += "*"
		}
		if len(q.wordings) > 0 {
			part += ":" + strings.Join(q.wordings, "")
		}
		if part != q.id {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, " ")
}

func TestWordingsGoToTheOriginalThatIsLeft(t *testing.T) {
	g := lettered("abcd")
	g.questions["a"].wordings, g.questions["b"].wordings, g.questions["d"].links = []string{"C"}, []string{"x"},
		[]string{"c", "gone"}
	const before = "a:C b:x c:D"
	assert.Equal(t, before, g.after(t, nil, ""))
	assert.Equal(t, "a:C b:xCD c*", g.after(t, (*graph).apply, "b<c"))
	assert.Equal(t, "a:CBxD b*:x c*", g.after(t, (*graph).apply, "a<b a<b"))

	_, err := g.apply(decided("c<a"))
	require.ErrorContains(t, err, `"c" is itself a duplicate of "a"`)
	assert.Equal(t, "a:CBx b*:x c*", g.after(t, (*graph).apply, "c/d"), "a person overrules the archive's link")
	assert.Equal(t, before, g.after(t, (*graph).undo, "b<c a<b c/d"),
		"a's own wording stays, though a duplicate had it too")
}

func TestLinkedTextIsCopiedOnlyOnRequestAndThenStays(t *testing.T) {
	g := lettered("abc")
	g.questions["b"].links, g.copyLinked = []string{"a"}, false
	assert.Empty(t, g.after(t, nil, ""))
	g.copyLinked = true
	assert.Equal(t, "a:B", g.after(t, nil, ""))
	g.questions["c"].links, g.copyLinked = []string{"a"}, false
	assert.Equal(t, "a:B", g.after(t, nil, ""))
	delete(g.questions, "b")
	assert.Empty(t, g.after(t, nil, ""))
}

func TestAnAnsweredDuplicateStandsInForAnUnansweredOriginal(t *testing.T) {
	g := lettered("abc")
	g.questions["c"].answered = true
	assert.Equal(t, "a* b* c:AB", g.after(t, (*graph).apply, "a<b a<c"))
	g.questions["a"].answered = true
	assert.Equal(t, "a:BC b* c*", g.after(t, nil, ""))
}

func TestALaterDecisionReplacesAnEarlierOne(t *testing.T) {
	g := lettered("ab")
	assert.Equal(t, "a* b:A", g.after(t, (*graph).apply, "a/b a<b b<a"))
	assert.Equal(t, "a* b:A", g.after(t, (*graph).undo, "a/b"))
	assert.Empty(t, g.after(t, (*graph).apply, "a/b"))
}

func TestADuplicateComesBackWhenItsOriginalGoes(t *testing.T) {
	g := lettered("ab")
	assert.Equal(t, "a:B b*", g.after(t, (*graph).apply, "a<b"))
	delete(g.questions, "a")
	assert.Empty(t, g.after(t, nil, ""))
}

func TestAnIDMustStillNameTheQuestionThatWasJudged(t *testing.T) {
	q := &question{id: "7", text: "Café = 漢字?\nIt hangs."}
	for _, judged := range []string{"", "Café = 漢字?", "'Cafe = ??? It hangs.", "Café = 漢字? It ha…"} {
		assert.NoError(t, q.checkText(judged))
	}
	assert.ErrorContains(t, q.checkText("Why is the sky blue?"), "not as in the file")

	for text, another := range map[string]string{
		"Құпия сөзді қалай өзгертемін?": "Шот қайда?", "パスワードを忘れました": "請求書はどこですか？", "كيف أحذف حسابي؟": "أين الفاتورة؟",
	} {
		q.text = text
		// As they come back from encodings that lack some letters, or all.
		for _, judged := range []string{text, strings.NewReplacer("ө", "?", "忘", "\ufffd").Replace(text), "????? ??"} {
			assert.NoError(t, q.checkText(judged))
		}
		assert.ErrorContains(t, q.checkText(another), "not as in the file")
	}
}

func TestWordingsAreSplitAsTheirQuestionIs(t *testing.T) {
	for question, wanted := range map[string]string{"trigram": "trigram", "word": "word", "field": ""} {
		class := &models.Class{
			ModuleConfig: map[string]any{schema.ModuleName: map[string]any{"questionProperties": []any{"title"}}},
			Properties:   []*models.Property{{Name: "title", DataType: []string{"text"}, Tokenization: question}},
		}
		assert.Equal(t, wanted, WordingProperties(class)[0].Tokenization)
	}
}

func TestALongChainEndsAtItsFirstQuestion(t *testing.T) {
	const length = 4000
	g := lettered("")
	for i := range length {
		id := strconv.Itoa(i)
		g.questions[id] = &question{id: id, text: "Question " + id}
		if i > 0 {
			original := labels.Judged{ID: strconv.Itoa(i - 1)}
			_, err := g.apply(labels.Decision{Original: original, Duplicate: labels.Judged{ID: id}, Confirmed: true})
			require.NoError(t, err)
		}
	}
	g.derive()
	assert.Len(t, g.questions["0"].wordings, maxBorrowed)
	assert.True(t, g.questions["1"].marked)
	assert.Empty(t, g.questions["1"].wordings)
}
