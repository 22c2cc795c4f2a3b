package document

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzSplit(f *testing.F) {
	for _, text := range []string{`{"match2":1,"question":"a","answers":["b\n",""]}`, `{"match2":2,"question":"a"}`,
		`{"question":null}`, "why?"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		split, err := Split(text)
		if err != nil {
			require.ErrorContains(t, err, "upgrade match2")
			return
		}
		// JSON cannot keep bytes that are not UTF-8, so only the second trip must change nothing.
		stored, err := Split(combine(split))
		require.NoError(t, err)
		again, err := Split(combine(stored))
		require.NoError(t, err)
		require.Equal(t, stored, again)
		require.Len(t, stored.Answers, len(split.Answers))
	})
}
