package language_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/language"
	"match2/tools/testenv"
)

func TestLanguagesAndTheirTokenizations(t *testing.T) {
	for titles, wanted := range map[string][2]string{
		"How do I reset my password?|Where is my invoice?|Why is the app so slow?": {"", "word"},
		"kubectl segfault|CUDA OOM|nginx 502|gcc -O3":                              {"", "word"},
		"404|???": {"", "word"},
		"What does 猫 mean?|How do I type it?|Is there a font for it?|Can I print it?|Where is the menu?": {"", "word"},
		"Wie setze ich mein Passwort zurück?|Wo finde ich die Rechnung?|Warum ist die App so langsam?|" +
			"Kann ich die Bestellung noch ändern?|Wie lösche ich mein Konto?|Welche Zahlungsarten gibt es?|" +
			"Wann kommt mein Paket an?|Wie erreiche ich den Kundendienst?": {"German", "word"},
		"パスワード再設定方法は？|iPhoneのBluetooth設定":       {"Japanese", "kagome_ja trigram"},
		"怎么重置密码？|发票在哪里？":                        {"Mandarin", "gse_ch trigram"},
		"비밀번호를 어떻게 바꾸나요?":                       {"Korean", "kagome_kr trigram"},
		"ลืมรหัสผ่าน|ใบเสร็จอยู่ที่ไหน|怎么重置密码？": {"Thai, Mandarin", "trigram"},
		"मैं अपना पासवर्ड कैसे बदल सकता हूँ?|मेरा बिल कहाँ है और मैं उसे कैसे देखूँ?": {"Hindi", "lowercase"},
		"كيف أغير كلمة المرور؟|أين أجد الفاتورة في الموقع؟":                           {"Arabic", "word"},
	} {
		profile := language.Of(strings.Split(titles, "|"))
		assert.Equal(t, wanted, [2]string{profile.String(), strings.Join(profile.Tokenizations(), " ")}, titles)
		assert.Equal(t, wanted[0] != "", profile.Foreign(), titles)
	}
	assert.False(t, language.Of(nil).Foreign())
}

func TestRealArchivesAreToldApart(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testenv.Data(t, "."), "*", "archive.jsonl.gz"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		var titles []string
		for _, row := range testenv.Rows[struct{ Question string }](t, file) {
			titles = append(titles, row.Question)
		}
		name := filepath.Base(filepath.Dir(file))
		first := language.Of(titles[:min(len(titles), 64)])
		isForeign := strings.HasPrefix(name, "de-") || strings.HasPrefix(name, "pt-")
		assert.Equal(t, isForeign, first.Foreign(), "%s: %s", name, first)
	}
}
