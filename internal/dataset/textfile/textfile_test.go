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

func decode(content, encoding string) (string, error) {
	unpacked, err := Unpack(iotest.HalfReader(strings.NewReader(content)))
	if err != nil {
		return "", err
	}
	decoded, err := Decode(unpacked, encoding)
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

func TestACodePageIsNeverGuessed(t *testing.T) {
	for _, content := range []string{"has\xb3o", strings.Repeat("plain\n", HeadSize) + "caf\xe9 noir"} {
		_, err := decode(content, "")
		require.ErrorIs(t, err, ErrEncoding)
	}
}

func TestTruncatedGzipIsAnError(t *testing.T) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write(bytes.Repeat([]byte("row\n"), HeadSize))
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	for _, length := range []int{5, 30, packed.Len() - 20, packed.Len() - 1} {
		_, err = decode(packed.String()[:length], "")
		require.ErrorContains(t, err, "cut short", length)
	}
}
