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
	inProcess, a := build(ours(t)), build(stock(t))
	flags := slices.Concat(textFlags, []string{"--set", "wordings=variants"})
	inProcess.run(t, "enable", flags...).OK(t)
	want := inProcess.rerank(t, "title")
	require.Greater(t, want[rig.ID("commit")], 0.5, "a known wording is a duplicate, however unlike the others are")

	service := a.followed(t, flags...)
	require.InDeltaMapValues(t, want, a.rerank(t, "title"), sameScore)
	reply := rig.Client{Address: service.URL()}.Do(t, http.MethodPost, "/v2/rerank",
		rig.JSON{"query": query, "documents": []string{titles["commit"]}})
	require.NotContains(t, reply, query, "the collection's wording is not the caller's to read")
}
