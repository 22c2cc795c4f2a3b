package onnx_test

import (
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
var rewordings = []string{"The labels come out blank.", "We moved, so invoices should go to a new address.", "Can I download the contact list as an Excel file?", "I cannot remember my login password."}

const preamble = "Good afternoon to you and your colleagues. It has been quite a week over here, what with the audit and two people " +
	"off sick, so forgive me if this rambles. We started using your product when the company was still in its first office, and I " +
	"have recommended it to several friends since then, none of whom has ever complained. Normally my assistant deals with this sort " +
	"of thing, but she is away until next month, and I promised her that I would manage alone and not let anything pile up on her desk. " +
	"So, after all that, here is why I am writing to you today. "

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

	t.Run("ignores what says nothing", func(t *testing.T) {
		clean := scoresOf(rewordings[0], helpDesk...)
		for _, frame := range []string{"RE: Fwd: [EXTERNAL] %", "[Shop UI] Step 3: %", "(no subject)\nHi team,\n\n% Thanks in advance!", "Ticket #4711: %\n\nKind regards,\nAccounts"} {
			framed := slices.Clone(helpDesk)
			for i := range framed {
				framed[i].Question = strings.Replace(frame, "%", framed[i].Question, 1)
			}
			if strings.HasSuffix(frame, "!") {
				framed = helpDesk // Thanks are left out only after a sentence's end, which titles lack.
			}
			assert.InDeltaSlice(t, clean, scoresOf(strings.Replace(frame, "%", rewordings[0], 1), framed...), 1e-6, frame)
		}
		for _, nothing := range []string{"(no subject)", "Re: Fwd:", "Hello!", "Thanks"} {
			assert.Equal(t, []float64{0, 0}, scoresOf(nothing, reranker.Candidate{Question: nothing, Answer: "Restart it."}, helpDesk[0]), nothing)
			assert.Equal(t, []float64{0}, scoresOf(rewordings[0], reranker.Candidate{Question: nothing, Answer: helpDesk[0].Answer}), nothing)
		}
	})

	t.Run("tells a rewording from a look-alike", func(t *testing.T) {
		for _, c := range [][3]string{
			{"How do I convert a string to a date?", "Parse a date from text", "How do I convert a date to a string?"},
			{"Move money from savings to checking", "How do I transfer funds out of savings into my checking account?", "Move money from checking to savings"},
			{"How do I change our billing address?", "How can I change our billing address?", "How do I change our billing date?"},
		} {
			archived := reranker.Candidate{Question: c[0]}
			assert.Greater(t, scoresOf(c[1], archived)[0], duplicate, c[1])
			assert.Less(t, scoresOf(c[2], archived)[0], duplicate, c[2])
			assert.Greater(t, scoresOf(c[0], archived)[0], 0.8, "the same words")
		}
	})

	t.Run("says what it cut", func(t *testing.T) {
		long := strings.Repeat(preamble, 3) + "zebra"
		result, err := engine.Score(t.Context(), reranker.Request{Query: preamble + preamble, Candidates: []reranker.Candidate{helpDesk[0], {Question: long, Answer: long}}})
		require.NoError(t, err)
		assert.Equal(t, reranker.Cut{}, result.Scores[0].Cut)
		assert.Equal(t, reranker.Cut{Question: true, Answer: true}, result.Scores[1].Cut)
		explanation, err := engine.Explain(t.Context(), "", long, helpDesk[0])
		require.NoError(t, err)
		assert.Equal(t, reranker.Cut{Query: true}, explanation.Cut)
		assert.Len(t, explanation.QueryTokens, 256)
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
