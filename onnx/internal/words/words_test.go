package words_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/onnx/internal/words"
	"match2/tools/testenv"
)

// byCharacter makes a token of each character but the space before a word.
func textOf(written string) *words.Text { return &words.Text{Written: written} }

func byCharacter(word string) []int64 {
	return make([]int64, utf8.RuneCountInString(strings.TrimPrefix(word, " ")))
}

func whole(string) []int64 { return []int64{0} }

func cleaned(text string) string {
	read, _ := textOf(text).Read(whole, 1000)
	var texts []string
	for _, word := range read {
		texts = append(texts, word.Text)
	}
	return strings.Join(texts, " ")
}

const quote = "\n\nOn Mon, 4 May 2026, Support <help@example.com> wrote:\n> Is it plugged in?\n> Thanks"

var cleaning = map[string]string{
	"  App\u00a0\u00a0crashes\r\n\u00a0\n\u200b\ton\x00start\ufeff": "App crashes on start",
	"RE: Fwd: AW[2]: App crashes":                                   "App crashes",
	"Re: (no subject)\nApp crashes":                                 "App crashes",
	"Re: Fwd:":                                                      "",
	"Broken\nOn floor 2 at 9:30 it jams." + quote[1:]:               "Broken On floor 2 at 9:30 it jams.",
	"It still fails" + quote:                                        "It still fails",
	"It fails" + quote + "\nYes, it is.":                            "It fails Yes, it is.",
	"It fails\r\n-----Original Message-----\r\nIs it plugged in?":   "It fails",
	"It fails\nFrom: Support\nSent: Monday\nTo: Me\nIs it on?":      "It fails",
	"WHY DOES IT CRASH?\nThe SDK is new":                            "Why does it crash? The SDK is new",
	"ПОЧЕМУ İT ΟΔΟΣ":                                                "Почему it οδοσ",
	"FW: see below\n-----Original Message-----\nIt fails":           "see below -----Original Message----- It fails",
}

var meaningful = []string{
	"[Android] App crashes", "[ERROR] [Out of memory]", "Request 404: what now?", "Ticket #4711: blank labels",
	"Cannot install\nThanks\nError: disk full", "Hello.com mail is late", "VS: crashes on start", "re::compile fails",
	"It prints:\n> no such file", "Help", "Backup fails\nOn node 2 the tool wrote:\n> disk full",
	"[EXT] FW:help\nFrom: A\nSent: Monday\nTo: B\nIt fails",
	"See below\n-- Forwarded message --\nFrom: A\nSent: Monday\nTo: B\nIt fails",
}

func TestCleaningRemovesOnlyWhatCannotCarryMeaning(t *testing.T) {
	for text, wanted := range cleaning {
		assert.Equal(t, wanted, cleaned(text), text)
	}
	for _, text := range meaningful {
		assert.Equal(t, strings.Join(strings.Fields(text), " "), cleaned(text))
	}
}

func TestTheTrainerCleansAlike(t *testing.T) {
	testenv.Slow(t)
	pieces := slices.Concat(meaningful, slices.Sorted(maps.Keys(cleaning)), []string{"\n", "\r\n", " ", "\u00a0", "É"})
	random, texts := rand.New(rand.NewPCG(3, 4)), make([]string, 2000)
	for i := range texts {
		for range 1 + random.IntN(4) {
			texts[i] += pieces[random.IntN(len(pieces))]
		}
	}
	for i, theirs := range testenv.Reference[[][]string](t, texts, "words") {
		assert.Equal(t, strings.Join(theirs, " "), cleaned(texts[i]))
	}
}

func TestLongRunsAreDividedAndKeepTheirPlaces(t *testing.T) {
	text := "Re: İSTANBUL パスワードを再設定するには \xff"
	read, truncated := textOf(text).Read(byCharacter, 18)
	var written []string
	for _, word := range read {
		written = append(written, text[word.Start:word.End])
	}
	assert.Equal(t, []string{"İSTA", "NBUL", "パスワー", "ドを再設"}, written)
	assert.True(t, truncated)
	_, truncated = textOf(text).Read(byCharacter, 22)
	assert.False(t, truncated)
}

func TestASegmentIsWidenedToWholeSentencesAsWritten(t *testing.T) {
	text := "  Hello there.  TURN the roll\nover,  e.g. by hand! Then print.\n\n再起動します。次に印刷します。" + quote
	read, _ := textOf(text).Read(byCharacter, 1000)
	var passages []string
	for _, offsets := range textOf(text).Sentences([][]words.Word{read[:1], read[4:5], read[8:10],
		read[len(read)-1:]}) {
		passages = append(passages, text[offsets[0]:offsets[1]])
	}
	second := "TURN the roll\nover,  e.g. by hand!"
	assert.Equal(t, []string{"Hello there.", second, second + " Then print.", "次に印刷します。"}, passages)
}

func TestAPassageEndsAtAQuoteAndSoonAfterWhatWasRead(t *testing.T) {
	for text, wanted := range map[string]string{
		"reset it" + quote + "\nand log in":   "reset it",
		"open the\n  account page. Then":      "open the\n  account page.",
		"b" + strings.Repeat(" endless", 999): "b" + strings.Repeat(" endless", 37) + " end",
	} {
		read, _ := textOf(text).Read(whole, 1)
		offsets := textOf(text).Sentences([][]words.Word{read})[0]
		assert.Equal(t, wanted, text[offsets[0]:offsets[1]])
	}
}

func TestAMisspeltWordSharesMoreLettersThanAnotherWord(t *testing.T) {
	shared := func(a, b string) (product int) {
		x := words.HashedNgrams([]words.Word{{Text: a}}, 1024, 1, 2)
		y := words.HashedNgrams([]words.Word{{Text: b}}, 1024, 1, 2)
		require.Len(t, x, 1024)
		for i := range x {
			product += int(x[i]) * int(y[i])
		}
		return product
	}
	assert.Equal(t, shared("extern", "extern"), shared("extern", `"Extern"?`))
	assert.Greater(t, shared("extern", "extren"), shared("extern", "static")+5)
	assert.Greater(t, shared("пароль", "паорль"), shared("пароль", "работа")+5)
}
