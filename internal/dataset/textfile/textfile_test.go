package textfile

import (
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func decode(content, encoding string) (text string, guessed bool, err error) {
	unpacked, err := Unpack(iotest.HalfReader(strings.NewReader(content)))
	if err != nil {
		return "", false, err
	}
	decoded, err := Decode(unpacked, encoding, func(string) { guessed = true })
	if err != nil {
		return "", false, err
	}
	all, err := io.ReadAll(decoded)
	return string(all), guessed, err
}

func TestDecode(t *testing.T) {
	ascii := strings.Repeat("plain\n", HeadSize/3)
	for name, c := range map[string]struct {
		content, encoding, text string
		guessed                 bool
	}{
		"line ends":          {content: "a\r\nb\rc\n\r\n", text: "a\nb\nc\n\n"},
		"late UTF-8":         {content: ascii + "café", text: ascii + "café"},
		"late Windows-1252":  {content: ascii + "caf\xe9 \x96 it\x92s", text: ascii + "café – it’s", guessed: true},
		"Portuguese":         {content: "a\xe7\xe3o", text: "ação", guessed: true},
		"stray byte":         {content: "é ü \xe9", text: "é ü \xe9"},
		"mixed files":        {content: "é\n\xe9 \xe9 \xe9", text: "é\n\xe9 \xe9 \xe9"},
		"named":              {content: "\xcf\xf0\xe8\xe2\xe5\xf2", encoding: "windows-1251", text: "Привет"},
		"mark beats a name":  {content: "\xef\xbb\xbfé", encoding: "windows-1251", text: "é"},
		"UTF-32 with a mark": {content: "\xff\xfe\x00\x00a\x00\x00\x00", text: "a"},
	} {
		text, guessed, err := decode(c.content, c.encoding)
		require.NoError(t, err, name)
		assert.True(t, c.text == text, "%s: ends with %q", name, text[max(0, len(text)-30):])
		assert.Equal(t, c.guessed, guessed, name)
	}
}

func TestOtherScriptsAreNotTakenForWestern(t *testing.T) {
	for _, content := range []string{"id\n\xcf\xf0\xe8\xe2\xe5\xf2", "id\n\x82\xb1\x82\xf1\x82\xc9\x82\xbf\x82\xcd"} {
		_, _, err := decode(content, "")
		require.ErrorContains(t, err, "--encoding")
	}
}

func TestTruncatedGzipIsAnError(t *testing.T) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write(bytes.Repeat([]byte("row\n"), HeadSize))
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	for _, length := range []int{5, 30, packed.Len() - 20, packed.Len() - 1} {
		_, _, err = decode(packed.String()[:length], "")
		require.ErrorContains(t, err, "cut short", length)
	}
}
