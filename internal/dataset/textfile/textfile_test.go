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

func encode(t *testing.T, text, name string) string {
	t.Helper()
	named, err := htmlindex.Get(name)
	require.NoError(t, err)
	encoded, err := named.NewEncoder().String(text + "\n")
	require.NoError(t, err)
	return encoded
}

func TestWesternTextIsReadAsExcelSavesIt(t *testing.T) {
	for _, text := range []string{
		"I can’t pay £5 or €6 – “why”…", "Où est la pièce créée ? À côté du cœur.", "Größe ändern, Überweisung",
		"¿Cómo cambio mi contraseña?", "Não há informações", "Perché è così? Più tardi.",
	} {
		decoded, err := decode(encode(t, text, "windows-1252"), "")
		require.NoError(t, err, text)
		assert.Equal(t, text+"\n", decoded)
	}
}

func TestOtherCodePagesAreRefused(t *testing.T) {
	for text, name := range map[string]string{
		"Moje hasło": "windows-1250", "Jak zmienić login?": "windows-1250", "Jak změnit heslo?": "windows-1250",
		"Gdje je račun?": "windows-1250", "Az első menü": "windows-1250", "Deschide setările": "windows-1250",
		"Şifremi unuttum": "windows-1254", "Как войти?": "windows-1251", "Πώς μπαίνω;": "windows-1253",
		"ログインできない": "shift_jis", "无法登录": "gbk", "로그인 오류": "euc-kr", "I can’t find the café": "macintosh",
	} {
		_, err := decode(encode(t, text, name), "")
		require.ErrorIs(t, err, ErrEncoding, text)
	}
	late := "caf\xe9\n" + strings.Repeat("plain\n", headSize/5) + "has\xb3o"
	for _, damaged := range []string{late, "café, caf\xe9 noir", "it’s caf\xe9 noir", "cut in caf\xc3", "cut in it\xe2"} {
		_, err := decode(damaged, "")
		require.ErrorIs(t, err, ErrEncoding, "%.30s", damaged)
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
