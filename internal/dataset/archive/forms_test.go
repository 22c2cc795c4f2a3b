package archive

import (
	"encoding/xml"
	"fmt"
	"html"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func attribute(t *rapid.T, text string) string {
	var escaped strings.Builder
	require.NoError(t, xml.EscapeText(&escaped, []byte(text)))
	return `"` + escaped.String() + `"`
}

func TestDumpFormsReadTheSame(t *testing.T) {
	words := rapid.SampledFrom([]string{"word", "café", "日本", "<row", "/>", "</posts>", "&amp;", `"`, "'", "List<T>"})
	text := rapid.Map(rapid.SliceOfN(words, 1, 5), func(parts []string) string { return strings.Join(parts, " ") })
	rapid.Check(t, func(t *rapid.T) {
		body := func(text string) string { return attribute(t, "<p>"+html.EscapeString(text)+"</p>\n") }
		want := make([]Question, rapid.IntRange(1, 5).Draw(t, "questions"))
		var rows []string
		for i := range want {
			id := 10 * (i + 1)
			want[i] = Question{ID: strconv.Itoa(id), Title: text.Draw(t, "title"), Body: text.Draw(t, "body")}
			// The answers are drawn best first, and the accepted one may be among those deleted.
			answers, accepted := rapid.SliceOfN(text, 0, 3).Draw(t, "answers"), rapid.IntRange(0, 3).Draw(t, "accepted")
			rows = append(rows, fmt.Sprintf(`<row Id="%d" PostTypeId="1" AcceptedAnswerId="%d" Title=%s Body=%s />`,
				id, id+1+accepted, attribute(t, want[i].Title), body(want[i].Body)))
			for rank, answer := range answers {
				rows = append(rows, fmt.Sprintf(`<row Body=%s Score="%d" ParentId="%d" PostTypeId="2" Id="%d"/>`,
					body(answer), 1-rank, id, id+1+rank))
				if rank == 0 || rank == accepted {
					want[i].Answer = answer
				}
			}
		}
		lineEnd := rapid.SampledFrom([]string{"\n", "\r\n", ""}).Draw(t, "line end")
		dump, err := rapid.SampledFrom([]encoding.Encoding{
			unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		}).Draw(t, "encoding").NewEncoder().String(strings.ReplaceAll(posts(rapid.Permutation(rows).Draw(t,
			"order")...), "\n", lineEnd))
		require.NoError(t, err)

		got, err := collect(Read(t.Context(), Stdin, strings.NewReader(dump), Options{}))
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}
