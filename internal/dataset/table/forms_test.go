package table

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

// TestMain fixes the seed, so that a failure repeats. -rapid.seed on the command line overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// drawRows draws texts full of what readers trip on.
func drawRows(t *rapid.T) [][]string {
	pieces := []string{"word", "café ", " it’s", ",", ";", "\t", "|", `"`, `""`, "\n", " ", `\`, "{", "<b>", "=1",
		"007", "1e5"}
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6), func(parts []string) string {
		return strings.TrimSpace(strings.Join(parts, ""))
	})
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) []string {
		id := rapid.SampledFrom([]string{"007", "1e5", "12345678901234567890", "1.0", "a-1"}).Draw(t, "id")
		return []string{id, text.Draw(t, "question") + "?", text.Draw(t, "answer")}
	}), 1, 8).Draw(t, "rows")
}

func drawHeader(t *rapid.T) []string {
	return rapid.SampledFrom([][]string{
		{"id", "question", "answer"}, {"ID", "QUESTION", "ANSWER"}, {"Id ", " Title", "Answer Body"},
	}).Draw(t, "header")
}

// save writes text as some program might.
func save(t *rapid.T, text string) *bytes.Buffer {
	if rapid.Bool().Draw(t, "no final newline") {
		text = strings.TrimSuffix(text, "\n")
	}
	text = strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line end"))
	encoded, err := rapid.SampledFrom([]encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	}).Draw(t, "encoding").NewEncoder().Bytes([]byte(text))
	require.NoError(t, err)
	if !rapid.Bool().Draw(t, "gzip") {
		return bytes.NewBuffer(encoded)
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err = writer.Write(encoded)
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	return &packed
}

func nextLine(text *strings.Builder) int { return strings.Count(text.String(), "\n") + 1 }

func TestDelimitedFormsReadTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := outcome{rows: drawRows(t)}
		var text strings.Builder
		text.WriteString(rapid.SampledFrom([]string{"", "Questions, 2024\n\n", "sep=;\n",
			"Exported by:,desk\nRows:,3\n"}).Draw(t, "above"))
		writer := csv.NewWriter(&text)
		writer.Comma = rapid.SampledFrom([]rune(",;\t|")).Draw(t, "delimiter")
		order := rapid.Permutation([]int{0, 1, 2, 3}).Draw(t, "order")
		write := func(cells []string, extra string) {
			cells = []string{cells[0], cells[1], cells[2], extra}
			require.NoError(t, writer.WriteAll([][]string{{cells[order[0]], cells[order[1]], cells[order[2]],
				cells[order[3]]}}))
		}
		write(drawHeader(t), "votes")
		for _, row := range want.rows {
			text.WriteString(rapid.SampledFrom([]string{"", "\n", "  \n",
				strings.Repeat(string(writer.Comma), 3) + "\n"}).Draw(t, "gap"))
			want.lines = append(want.lines, nextLine(&text))
			write(row, "1,5")
		}
		require.Equal(t, want, readAll(save(t, text.String()), Options{}))
	})
}

func TestJSONFormsReadTheSame(t *testing.T) {
	type form struct{ Open, Between, Close, Indent string }
	forms := []form{
		{"", "\n", "\n", ""}, {"\n", "\n\n", "\n", ""}, {"", "\n", "\n", "  "},
		{"[", ",", "]", ""}, {"[\n", ",\n", "\n]\n", "\t"}, {"[\n", ",\n", "\n]\n", ""},
		{`{"count": 3, "items": [`, ",", `], "next": null}`, ""}, {"{\n\"data\":\n[\n", ",\n", "]}\n", " "},
	}
	rapid.Check(t, func(t *rapid.T) {
		want, keys, form := outcome{rows: drawRows(t)}, drawHeader(t), rapid.SampledFrom(forms).Draw(t, "form")
		var text strings.Builder
		text.WriteString(form.Open)
		for i, row := range want.rows {
			fields := map[string]any{keys[0]: row[0], keys[1]: row[1], keys[2]: row[2], "tags": []string{"x"}}
			if row[2] == "" && rapid.Bool().Draw(t, "missing") {
				delete(fields, keys[2])
			} else if row[2] == "" {
				fields[keys[2]] = nil
			}
			encoded, err := json.Marshal(fields)
			if form.Indent != "" {
				encoded, err = json.MarshalIndent(fields, "", form.Indent)
			}
			require.NoError(t, err)
			if i > 0 {
				text.WriteString(form.Between)
			}
			want.lines = append(want.lines, nextLine(&text))
			text.Write(encoded)
		}
		require.Equal(t, want, readAll(save(t, text.String()+form.Close), Options{}))
	})
}
