package onnx_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/reranker"
)

func TestAQueryThatWasEncodedAheadIsNotEncodedAgain(t *testing.T) {
	engine, request := open(t, fetched(t)), reranker.Request{Query: "bread", Candidates: candidates(t, 1)}
	score(t, engine, request)

	tokens, err := engine.EncodeQuery(t.Context(), reranker.Query{Text: query})
	require.NoError(t, err)
	assert.Positive(t, tokens)
	request.Query = query
	_, stats := score(t, engine, request)
	assert.Zero(t, stats.Tokens)
}

func TestAnExplanationReportsAClippedText(t *testing.T) {
	padded := "Use nohup." + strings.Repeat(" ", reranker.MaxTextBytes) + "Or use tmux."
	candidate := reranker.Candidate{Question: "Job stops at logout", Answer: padded}
	explanation, err := open(t, fetched(t)).Explain(t.Context(), "", query, candidate)
	require.NoError(t, err)
	assert.Equal(t, reranker.Cut{Answer: true}, explanation.Cut)
}
