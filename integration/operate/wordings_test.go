package operate_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
)

func TestStockScoresWordingsAsTheModuleDoes(t *testing.T) {
	build := func(c cluster) archive {
		a := newArchive(t, c, "Worded", nil).fill(t, nil)
		a.Do(t, http.MethodPost, "/v1/schema/Worded/properties", rig.Property("variants", "text[]"))
		a.edit(t, "commit", rig.JSON{"variants": []string{"Undo my last commit", query}})
		return a
	}
	inProcess, a, flags := build(ours(t)), build(stock(t)), slices.Concat(textFlags, []string{"--set", "wordings=variants"})
	inProcess.run(t, "enable", flags...).OK(t)
	want := inProcess.rerank(t, "title")
	require.Greater(t, want[rig.ID("commit")], 0.5, "a known wording is a duplicate, however unlike the others are")

	a.run(t, "combine", flags...).OK(t)
	a.run(t, "enable", stockRerankers(t)[0]...).OK(t)
	require.InDeltaMapValues(t, want, a.rerank(t, combined), sameScore)
}
