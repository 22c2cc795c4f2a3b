package onnx_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/onnx"
	"match2/reranker"
)

// All texts here are model-written, and none trained the model.

var helpDesk = []reranker.Candidate{
	{Question: "Printer feeds labels but prints nothing", Answer: "The roll is upside down. Turn it over."},
	{Question: "How do I change our billing address?", Answer: "Open Account, then Billing, and edit the address."},
	{Question: "How can I export my contacts to a spreadsheet?", Answer: "Choose Contacts, Export, and then CSV."},
	{Question: "I forgot my password", Answer: "Follow the reset link on the sign-in page."},
}

// rewordings are in the order of helpDesk.
var rewordings = []string{"The labels come out blank.", "We moved, so invoices should go to a new address.",
	"Can I download the contact list as an Excel file?", "I cannot remember my login password."}

const preamble = "Good afternoon to you and your colleagues. It has been quite a week over here, what with the " +
	"audit and two people off sick, so forgive me if this rambles. We started using your product when " +
	"the company was still in its first office, and I have recommended it to several friends since " +
	"then, none of whom has ever complained. Normally my assistant deals with this sort of thing, but " +
	"she is away until next month, and I promised her that I would manage alone and not let anything " +
	"pile up on her desk. So, after all that, here is why I am writing to you today. "

func threshold(t *testing.T, engine *onnx.Engine, name string) float64 {
	described, err := engine.Models(t.Context())
	require.NoError(t, err)
	return described[slices.IndexFunc(described, func(m reranker.Model) bool { return m.Name == name })].Threshold
}

func TestTheDefaultModel(t *testing.T) {
	engine := open(t, fetched(t))
	scoresOf := func(query string, list ...reranker.Candidate) []float64 {
		scores, _ := score(t, engine, reranker.Request{Query: query, Candidates: list})
		return scores
	}
	duplicate := threshold(t, engine, reranker.DefaultModel)

	t.Run("finds a question after a hundred words of preamble", func(t *testing.T) {
		require.Greater(t, len(strings.Fields(preamble)), 100)
		buried := slices.Clone(helpDesk)
		for i := range buried {
			buried[i].Question = preamble + buried[i].Question
		}
		for i, asked := range rewordings {
			for _, scores := range [][]float64{scoresOf(preamble+asked, helpDesk...), scoresOf(asked, buried...)} {
				assert.Equal(t, i, slices.Index(scores, slices.Max(scores)), "%s: %v", asked, scores)
			}
		}
	})

	t.Run("reads through mail prefixes, padding and capitals", func(t *testing.T) {
		clean := scoresOf(rewordings[0], helpDesk...)
		for _, spoiled := range []string{
			"RE: Fwd: " + rewordings[0],
			"(no subject)\n" + strings.Repeat("\u00a0\n", 100) + rewordings[0],
			rewordings[0] + "\n\nOn 4 May 2026, Support wrote:\n> How do I change our billing address?",
			strings.ToUpper(rewordings[0]),
		} {
			assert.Equal(t, clean, scoresOf(spoiled, helpDesk...), spoiled)
		}
		for _, nothing := range []string{"(no subject)", "Re: Fwd:"} {
			empty := reranker.Candidate{Question: nothing, Answer: helpDesk[0].Answer}
			assert.Equal(t, []float64{0, 0}, scoresOf(nothing, empty, helpDesk[0]), nothing)
			assert.Equal(t, []float64{0}, scoresOf(rewordings[0], empty), nothing)
		}
	})

	t.Run("finds a duplicate despite a typo or a signature", func(t *testing.T) {
		//nolint:misspell // The typos are the test.
		for misspelt, title := range map[string]string{
			"Why is my varaible undefined in a closure?":         "Why is my variable undefined in a closure?",
			"How do I cancel my subscripton?":                    "How do I cancel my subscription?",
			"Pritner feeds labels but prints nothing":            "Printer feeds labels but prints nothing",
			"Как сбрсоить пароль от аккаунта?":                   "Как сбросить пароль от аккаунта?",
			"cancel subscriptoin":                                "cancel subscription",
			"How do I reset my password?\n\nSent from my iPhone": "How do I reset my password?",
			"VPN drops every hour":                               "Dear all,\nVPN drops every hour\n\nKind regards\nIT",
			"[ERROR] [Out of memory]":                            "[ERROR] [Out of memory]",
		} {
			assert.Greater(t, scoresOf(misspelt, reranker.Candidate{Question: title})[0], duplicate, misspelt)
		}
	})

	t.Run("reads tags, numbers and last lines", func(t *testing.T) {
		for one, other := range map[string]string{
			"[Linux] Sync stops at night":            "[Windows] Sync stops at night",
			"Request 403: why do I get it?":          "Request 502: why do I get it?",
			"Cannot log in\nThanks\nAccount blocked": "Cannot log in\nThanks\nCaptcha does not load",
		} {
			scores := scoresOf(one, reranker.Candidate{Question: one}, reranker.Candidate{Question: other})
			assert.Less(t, scores[1], scores[0]/2, one)
		}
	})

	t.Run("does not match texts that it cannot read", func(t *testing.T) {
		for one, other := range map[string]string{
			"ฉันจะรีเซ็ตรหัสผ่านได้อย่างไร":     "คำสั่งซื้อของฉันจะมาถึงเมื่อไหร่",
			"मैं अपना पासवर्ड कैसे रीसेट करूँ?": "मैं अपना ऑर्डर कैसे रद्द करूँ?",
			"Google Chrome 无法启动":        "Google Chrome 如何卸载",
			"定期購読を解約する方法は？":             "注文した商品はいつ届きますか？",
			"كيف يمكنني إلغاء اشتراكي؟": "متى سيصل طلبي؟",
			"Miten vaihdan salasanani?": "Miten voin peruuttaa tilaukseni?",
			"🙏🙏":                        "😡😡",
		} {
			assert.Less(t, scoresOf(one, reranker.Candidate{Question: other})[0], duplicate, one)
		}
	})

	t.Run("shows the sentences that address the query, as written", func(t *testing.T) {
		sentences := map[string]string{
			"How do I move to a bigger plan?": "You can UPGRADE your plan at any time,  " +
				"and the new price applies at once.",
			"Can I get my money back?": "To get a refund, write to us within 30 days and we return the payment.",
			"Is there an offer for students?": "Students get half off\nwith a valid university address, " +
				"for up to four years.",
		}
		const filler = " The weather in the valley stays mild until the end of the harvest season. "
		answer := strings.Join(slices.Sorted(maps.Values(sentences)), filler)
		list := []reranker.Candidate{{Question: "About subscriptions", Answer: answer}, {Question: "No answer"}}
		for asked, sentence := range sentences {
			result, err := engine.Score(t.Context(), reranker.Request{Query: asked, Candidates: list})
			require.NoError(t, err)
			passage := result.Scores[0].Passage
			assert.Contains(t, passage, sentence)
			assert.Contains(t, answer, passage)
			assert.Less(t, len(passage), len(answer)/2)
			assert.Empty(t, result.Scores[1].Passage)
			explanation, err := engine.Explain(t.Context(), "", asked, list[0])
			require.NoError(t, err)
			assert.Equal(t, passage, explanation.Passage)
			assert.Len(t, explanation.AnswerTokens, 8)
		}
	})

	t.Run("tells a rewording from a look-alike", func(t *testing.T) {
		for _, c := range [][3]string{
			{"Wifi drops after sleep on Windows", "Windows loses its wireless link on waking",
				"Wifi drops after sleep on Ubuntu"},
			{"How do I convert a string to a date?", "Parse a date from text", "How do I convert a date to a string?"},
			{"Move money from savings to checking", "How do I transfer funds out of savings into my checking account?",
				"Move money from checking to savings"},
			{"How do I change our billing address?", "How can I change our billing address?",
				"How do I change our billing date?"},
		} {
			archived := reranker.Candidate{Question: c[0]}
			assert.Greater(t, scoresOf(c[1], archived)[0], duplicate, c[1])
			assert.Less(t, scoresOf(c[2], archived)[0], duplicate, c[2])
			assert.Greater(t, scoresOf(c[0], archived)[0], 0.8, "the same words")
		}
	})

	t.Run("says what it cut", func(t *testing.T) {
		long := strings.Repeat(preamble, 3) + "zebra"
		result, err := engine.Score(t.Context(),
			reranker.Request{Query: preamble + preamble,
				Candidates: []reranker.Candidate{helpDesk[0], {Question: long, Answer: long}}})
		require.NoError(t, err)
		assert.Equal(t, reranker.Cut{}, result.Scores[0].Cut)
		assert.Equal(t, reranker.Cut{Question: true, Answer: true}, result.Scores[1].Cut)
		explanation, err := engine.Explain(t.Context(), "", long, helpDesk[0])
		require.NoError(t, err)
		assert.Equal(t, reranker.Cut{Query: true}, explanation.Cut)
		assert.Len(t, explanation.QueryTokens, 24)
		assert.Equal(t, "zebra", explanation.QueryUnread[len(explanation.QueryUnread)-1])
	})

	t.Run("keeps tenants' texts apart", func(t *testing.T) {
		request := reranker.Request{Query: query, Candidates: numbered(2, 3)}
		var all [][]float64
		for i, tenant := range []string{"", "a", "b", "a"} {
			request.Tenant = tenant
			scores, stats := score(t, engine, request)
			assert.Equal(t, i == 3, stats.CachedTexts > 0, tenant)
			all = append(all, scores)
			assert.Equal(t, all[0], scores)
		}
	})
}
