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
	"golang.org/x/text/encoding/htmlindex"
)

func decode(content, encoding string) (string, error) {
	decoded, _, err := Decode(iotest.HalfReader(strings.NewReader(content)), encoding)
	if err != nil {
		return "", err
	}
	all, err := io.ReadAll(decoded)
	return string(all), err
}

func TestDecode(t *testing.T) {
	for name, c := range map[string]struct{ content, encoding, text string }{
		"line ends":         {content: "a\r\nb\rc\n\r\n", text: "a\nb\nc\n\n"},
		"named":             {content: "has\xb3o", encoding: "windows-1250", text: "hasło"},
		"mark beats a name": {content: "\xef\xbb\xbfé", encoding: "windows-1251", text: "é"},
		"UTF-16":            {content: "\xff\xfe\xe9\x00", text: "é"},
		"a stray byte":      {content: "é \xe9 ü", encoding: "utf-8", text: "é \ufffd ü"},
	} {
		text, err := decode(c.content, c.encoding)
		require.NoError(t, err, name)
		assert.Equal(t, c.text, text, name)
	}
}

// The bytes of one code page are valid in most others, so none is guessed.
func TestATextThatIsNotUTF8NeedsItsEncodingNamed(t *testing.T) {
	for text, name := range map[string]string{
		"I can’t pay £5": "windows-1252", "Moje hasło": "windows-1250", "Как войти?": "windows-1251",
		"ログインできない": "shift_jis", strings.Repeat("plain\n", headSize/5) + "café": "windows-1252",
	} {
		named, err := htmlindex.Get(name)
		require.NoError(t, err)
		encoded, err := named.NewEncoder().String(text)
		require.NoError(t, err)
		_, err = decode(encoded, "")
		require.ErrorIs(t, err, ErrEncoding, name)
		decoded, err := decode(encoded, name)
		require.NoError(t, err, name)
		assert.Equal(t, text, decoded)
	}
}

func TestTruncatedGzipIsAnError(t *testing.T) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write(bytes.Repeat([]byte("row\n"), headSize))
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	for _, length := range []int{5, 30, packed.Len() - 20, packed.Len() - 1} {
		_, err = decode(packed.String()[:length], "")
		require.ErrorContains(t, err, "cut short", length)
	}
}
