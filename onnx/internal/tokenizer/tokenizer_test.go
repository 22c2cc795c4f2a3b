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

func load(t *testing.T, model string) (*tokenizer.Tokenizer, bundle.Pretrained) {
	env, err := config.Load()
	require.NoError(t, err)
	b, err := bundle.Home(env.Home).Open(model)
	require.NoError(t, err)
	content, err := b.Encoders[0].Read(bundle.Tokenizer)
	require.NoError(t, err)
	tokenizer, err := tokenizer.Parse(content)
	require.NoError(t, err)
	return tokenizer, b.Encoders[0].Pretrained
}

func assertAsHuggingFace(t *testing.T, model string, texts []string) {
	tokenizer, pretrained := load(t, model)
	var different []string
	for i, expected := range testenv.Reference[[][]int64](t, texts, "tokens", pretrained.Repository, pretrained.Revision) {
		if ids, _ := tokenizer.Encode(texts[i], math.MaxInt); !slices.Equal(expected, ids) {
			different = append(different, fmt.Sprintf("%+.40q", texts[i]))
		}
	}
	assert.Zero(t, len(different), "of %d texts, these differ: %s", len(texts), different[:min(200, len(different))])
}

var awkward = []string{
	"", " ", "Café", "cafe\u0301", "no\u00a0break", "\u3400\u4dbf漢字かな", "İstanbul ıI", "ΟΔΟΣ Σ", "ǅ ß ẞ ﬁ", "한국어", "e\u0323\u0301\u0345",
	"zero\u200bwidth\u200d\ufeff", "soft\u00adhyphen", "nul\x00", "a\x0bb\x0cc\u0085d\x1ce", "\ufffd", "line\u2028break\r\n\t", "👩‍💻🎉", "مَرْحَبًا", "नमस्ते",
	"[CLS]", "a[SEP]b", "[sep]", "[MASK][UNK]", "[PA\u200bD]", "##ing", "don't", "$5.00^2`", "“quoted”—…", "≠ ; `",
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
	for _, model := range []string{"match2", "cross-encoder"} {
		assertAsHuggingFace(t, model, append(mixtures(2000), awkward...))
	}
}

func TestEveryCharacterAsHuggingFace(t *testing.T) {
	var texts []string
	for r := range unicode.MaxRune + 1 {
		// Planes 4 to 13 are empty and 15 and 16 private, so a sample of those will do.
		if plane := r >> 16; utf8.ValidRune(r) && (plane < 4 || plane == 14 || r%257 == 0) {
			texts = append(texts, "a"+string(r)+"b")
		}
	}
	assertAsHuggingFace(t, "match2", texts)
}

func TestEveryQuestionAndAnswerAsHuggingFace(t *testing.T) {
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
	t.Log(len(texts), "texts")
	assertAsHuggingFace(t, "match2", texts)
}

func TestCuttingKeepsTheFirstTokens(t *testing.T) {
	tokenizer, _ := load(t, "match2")
	for i, text := range append(mixtures(1000), "broken \xff\xc3 bytes") {
		all, _ := tokenizer.Encode(text, math.MaxInt)
		limit := i % 12
		ids, cut := tokenizer.Encode(text, limit)
		require.True(t, slices.Equal(all[:min(limit, len(all))], ids), "%+q", text)
		require.Equal(t, len(all) > limit, cut, "%+q", text)
	}
}

func TestAPairFillsItsRoomAndCutsTheLongerTextFirst(t *testing.T) {
	tokenizer, _ := load(t, "cross-encoder")
	for _, c := range [][4]int{{2, 3, 2, 3}, {2, 30, 2, 7}, {30, 2, 7, 2}, {20, 30, 4, 5}, {30, 20, 5, 4}, {5, 5, 4, 5}} {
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
