package tokenizer_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/bundle"
	"match2/internal/config"
	"match2/onnx/internal/tokenizer"
	"match2/tools/testenv"
)

// These name a built-in model whose first encoder has that tokenizer.
const (
	wordPiece    = "match2-v1"
	bytePairs    = "match2"
	multilingual = "match2-multilingual"
)

func describe(t *testing.T, model string) bundle.Encoder {
	home, err := config.Home()
	require.NoError(t, err)
	b, err := bundle.Home(home).Open(model)
	require.NoError(t, err)
	return b.Encoders[0]
}

var loaded = map[string]*tokenizer.Tokenizer{}

func load(t *testing.T, model string) *tokenizer.Tokenizer {
	if parsed := loaded[model]; parsed != nil {
		return parsed
	}
	content, err := describe(t, model).Read(bundle.Tokenizer)
	require.NoError(t, err)
	parsed, err := tokenizer.Parse(content)
	require.NoError(t, err)
	loaded[model] = parsed
	return parsed
}

func assertAsHuggingFace(t *testing.T, model string, texts []string) {
	ours, pretrained := load(t, model), describe(t, model).Pretrained
	args := []string{"tokens", pretrained.Repository, pretrained.Revision}
	var different []string
	for i, expected := range testenv.Reference[[][]int64](t, texts, args...) {
		if ids, _ := ours.Encode(texts[i], math.MaxInt); !slices.Equal(expected, ids) {
			different = append(different, fmt.Sprintf("%+.40q", texts[i]))
		}
	}
	assert.Zero(t, len(different), "%s: of %d texts, these differ: %s", model, len(texts),
		different[:min(200, len(different))])
}

var awkward = []string{
	"", " ", "Café", "cafe\u0301", "no\u00a0break", "\u3400\u4dbf漢字かな", "İstanbul ıI", "ΟΔΟΣ Σ", "ǅ ß ẞ ﬁ", "한국어",
	"e\u0323\u0301\u0345",
	"zero\u200bwidth\u200d\ufeff", "soft\u00adhyphen", "nul\x00", "a\x0bb\x0cc\u0085d\x1ce", "\ufffd",
	"line\u2028break\r\n\t", "👩‍💻🎉", "مَرْحَبًا", "नमस्ते",
	"[CLS]", "a[SEP]b", "[sep]", "[MASK][UNK]", "[PA\u200bD]", "##ing", "don't", "$5.00^2`", "“quoted”—…", "≠ ; `",
	"it's I'LL  two   spaces ", "\n\n\t x", "  [MASK]", "|||IP_ADDRESS|||", "<|endoftext|>\u0338", "12345 ½",
	strings.Repeat("-", 77), strings.Repeat(" ", 51),
	"パスワードを忘れました。", "怎么重置密码？", "ลืมรหัสผ่านต้องทำอย่างไร", "كيف أغيّر كلمة المرور؟ ١٢٣٤", "\u202bשָׁלוֹם\u202c",
	"ភាសាខ្មែរ", "မြန်မာ", "ኢትዮጵያ", "தமிழ்",
	"Straßenbahn HTTPServer'S it'ſ", "🇩🇪👍🏽\ufe0f", "𠮷𓀀\U0002EBF0\U00010D50\U00010D70", "a/b://\r\n/ ", " \n \r  ",
	"<|return|>", "<|reserved_200020|>", "_", "Ⓐ",
	strings.Repeat("a", 100), strings.Repeat("a", 101), strings.Repeat("é", 100), strings.Repeat("я", 101),
}

// mixtures glues awkward pieces together, where most faults of a tokenizer lie.
func mixtures(count int) []string {
	random := rand.New(rand.NewPCG(1, 2))
	texts := make([]string, count)
	for i := range texts {
		for range 1 + random.IntN(6) {
			piece := []rune(awkward[random.IntN(len(awkward))])
			texts[i] += string(piece[random.IntN(len(piece)/2+1):])
		}
	}
	return texts
}

func TestAwkwardTextAsHuggingFace(t *testing.T) {
	for _, model := range []string{wordPiece, bytePairs, "cross-encoder", multilingual} {
		assertAsHuggingFace(t, model, append(mixtures(2000), awkward...))
	}
}

func TestRandomCharactersAsHuggingFace(t *testing.T) {
	random, texts := rand.New(rand.NewPCG(7, 8)), make([]string, 3000)
	for i := range texts {
		// Neighbours in Unicode are mostly of one script.
		near := random.Int32N(0x200 << random.IntN(10))
		for range 1 + random.IntN(12) {
			texts[i] += string(near+random.Int32N(0x80)) + []string{"", "", "", " ", "a", "A", "1",
				"\n"}[random.IntN(8)]
		}
	}
	assertAsHuggingFace(t, multilingual, texts)
}

func TestEveryCharacterAsHuggingFace(t *testing.T) {
	testenv.Slow(t)
	var texts []string
	for r := range unicode.MaxRune + 1 {
		// Planes 4 to 13 are empty and 15 and 16 private, so a sample of those will do.
		if plane := r >> 16; utf8.ValidRune(r) && (plane < 4 || plane == 14 || r%257 == 0) {
			texts = append(texts, "a"+string(r)+"b")
		}
	}
	assertAsHuggingFace(t, wordPiece, texts)
}

func TestRealQuestionsAndAnswersAsHuggingFace(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testenv.Data(t, "."), "*", "*.jsonl.gz"))
	require.NoError(t, err)
	var texts []string
	for _, file := range files {
		for _, row := range testenv.Rows[map[string]any](t, file) {
			for key, value := range row {
				if text, isText := value.(string); isText && key != "id" {
					texts = append(texts, text)
				}
			}
		}
	}
	slices.Sort(texts)
	texts = slices.Compact(texts)
	require.NotEmpty(t, texts)
	// A sample, spread over all sets, keeps the test quick under the race detector.
	every := func(step int) (sample []string) {
		for chunk := range slices.Chunk(texts, step) {
			sample = append(sample, chunk[0])
		}
		return sample
	}
	assertAsHuggingFace(t, wordPiece, every(10))
	assertAsHuggingFace(t, bytePairs, every(40))
	assertAsHuggingFace(t, multilingual, every(200))
}

func TestCuttingKeepsTheFirstTokensAndWholeCharacters(t *testing.T) {
	for _, model := range []string{wordPiece, bytePairs, multilingual} {
		tokenizer := load(t, model)
		whole := func(ids []int64) bool { return utf8.ValidString(strings.Join(tokenizer.Tokens(ids), "")) }
		for i, text := range append(mixtures(500), "broken \xff\xc3 bytes") {
			all, _ := tokenizer.Encode(text, math.MaxInt)
			limit := 8 + i%13
			ids, cut := tokenizer.Encode(text, limit)
			kept := min(limit, len(all))
			for !whole(all[:kept]) {
				kept--
			}
			require.True(t, slices.Equal(all[:kept], ids), "%s: %+q", model, text)
			require.Equal(t, len(all) > limit, cut, "%s: %+q", model, text)
		}
	}
}

func TestAnyBytesComeBackFromTheirTokens(t *testing.T) {
	tokenizer, random := load(t, multilingual), rand.New(rand.NewPCG(5, 6))
	var texts []string
	// Each of these would take minutes if the time were quadratic.
	for _, unit := range []string{"A", "漢", " ", "\n ", "\u0301", "x<|reserved_200020|>"} {
		texts = append(texts, strings.Repeat(unit, 50_000/len(unit)))
	}
	for range 300 {
		noise := make([]byte, random.IntN(40))
		for i := range noise {
			// No token stands for some control characters, or for the first bytes of the unassigned planes.
			noise[i] = byte(' ' + random.IntN(0xF1-' '))
		}
		texts = append(texts, string(noise))
	}
	for _, text := range texts {
		ids, _ := tokenizer.Encode(text, math.MaxInt)
		require.Equal(t, strings.ToValidUTF8(text, "\ufffd"), strings.Join(tokenizer.Tokens(ids), ""))
	}
	assert.True(t, tokenizer.Blank(" \u200b\n"))
}

func TestSubwordsHoldWholeCharacters(t *testing.T) {
	tokenizer := load(t, multilingual)
	for _, text := range []string{"Zurücksetzen, bitte:\n\n𠮷野家で 🦩🦩 ลืมรหัสผ่าน",
		"كيف أغيّر كلمة المرور؟ पासवर्ड ኢትዮጵያ"} {
		ids, _ := tokenizer.Encode(text, math.MaxInt)
		subwords := tokenizer.Subwords(ids)
		require.Len(t, subwords, len(ids))
		assert.True(t, utf8.ValidString(strings.Join(subwords, " ")))
		assert.Equal(t, strings.Fields(text), strings.Fields(strings.ReplaceAll(strings.Join(subwords, " "), " ##",
			"")))
	}
}

func TestAPairFillsItsRoomAndCutsTheLongerTextFirst(t *testing.T) {
	tokenizer := load(t, "cross-encoder")
	for _, c := range [][4]int{{2, 3, 2, 3}, {2, 30, 2, 7}, {30, 2, 7, 2}, {20, 30, 4, 5}, {30, 20, 5, 4},
		{5, 5, 4, 5}} {
		pair := tokenizer.PairWithin(12, make([]int64, c[0]), make([]int64, c[1]))
		assert.Equal(t, c[2:], []int{pair.First.Length, pair.Second.Length}, c)
		assert.Len(t, pair.IDs, c[2]+c[3]+3)
	}
}

func TestOtherTokenizersAreRefused(t *testing.T) {
	for _, content := range []string{`{"normalizer": {"type": "NFC"}}`, `{"model": {"vocab": [["a", 0]]}}`} {
		_, err := tokenizer.Parse([]byte(content))
		assert.ErrorContains(t, err, "not a BERT WordPiece tokenizer")
	}
}

func TestAnotherKindOfBPEIsRefused(t *testing.T) {
	_, err := tokenizer.Parse([]byte(`{"pre_tokenizer": {"type": "Metaspace"},
		"model": {"type": "BPE", "vocab": {"a": 0}}}`))
	assert.ErrorContains(t, err, "not a byte-level BPE tokenizer")
}
