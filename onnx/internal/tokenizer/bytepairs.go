package tokenizer

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// bytePairs is byte-level BPE. It does not use sugarme/tokenizer's, which merges a run of equal
// characters in another order than Hugging Face does, and panics on a byte that the vocabulary lacks.
type bytePairs struct {
	splitter
	ids    map[string]int32 // by the bytes that a token stands for
	tokens []string
	bytes  [256]int32 // -1 for one that has no token, and is dropped
	merges map[[2]int32]merge

	composes   bool // to NFC
	wholeWords bool // A word that the vocabulary has is one token, whatever the merges would make of it.

	addedAsGiven, addedNormalized addedTokens
}

// maxID keeps a damaged file from taking all memory.
const maxID = 1 << 22

func newBytePairs(f file) (*bytePairs, error) {
	pattern := f.PreTokenizer.wordPattern()
	if pattern == "" || f.Normalizer.Type != "NFC" && f.Normalizer.Type != "" {
		return nil, errors.New("not a byte-level BPE tokenizer that splits words as GPT-2 or o200k does, " +
			"with NFC or no normalizer")
	}
	b := &bytePairs{
		splitter: newSplitter(pattern), composes: f.Normalizer.Type == "NFC", wholeWords: f.Model.IgnoreMerges,
		addedAsGiven: newAddedTokens(f.AddedTokens, false), addedNormalized: newAddedTokens(f.AddedTokens, true),
	}
	if err := b.readTables(f); err != nil {
		return nil, fmt.Errorf("the tokenizer's vocabulary or merges: %w", err)
	}
	for value := range b.bytes {
		var known bool
		if b.bytes[value], known = b.ids[string([]byte{byte(value)})]; !known {
			b.bytes[value] = -1
		}
	}
	for _, token := range f.AddedTokens {
		b.name(token.ID, token.Content)
	}
	return b, nil
}

func (b *bytePairs) readTables(f file) error {
	// Growing the maps would take as long as filling them.
	b.ids = make(map[string]int32, bytes.Count(f.vocab, []byte(`":`)))
	b.merges = make(map[[2]int32]merge, bytes.Count(f.merges, []byte(`],`)))
	var buffer []byte
	err := f.eachToken(func(spelled []byte, id int32) {
		if buffer = appendSpelled(buffer[:0], spelled); len(buffer) > 0 {
			token := string(buffer)
			b.ids[token] = id
			b.name(int64(id), token)
		}
	})
	if err != nil {
		return err
	}
	var rank int32
	return f.eachMerge(func(left, right []byte) {
		buffer = appendSpelled(buffer[:0], left)
		middle := len(buffer)
		buffer = appendSpelled(buffer, right)
		pair := [2]int32{b.ids[string(buffer[:middle])], b.ids[string(buffer[middle:])]}
		b.merges[pair] = merge{rank, b.ids[string(buffer)]}
		rank++
	})
}

func (b *bytePairs) name(id int64, token string) {
	if id >= 0 && id < maxID {
		b.tokens = append(b.tokens, make([]string, max(0, int(id)+1-len(b.tokens)))...)
		b.tokens[id] = token
	}
}

// spelledBytes gives the byte that a character spells in the vocabulary, or -1. A byte is spelled as its
// Latin-1 character, or if that is invisible, as the next one from U+0100.
var spelledBytes = func() []int {
	values := make([]int, 0x100)
	for value := range 0x100 {
		if values[value] = value; value == ' ' || !unicode.IsPrint(rune(value)) {
			values = append(values, value)
			values[value] = -1
		}
	}
	return values
}()

// appendSpelled appends nothing of a token that spells no bytes, as an added one may.
func appendSpelled(to, spelled []byte) []byte {
	before := len(to)
	for _, r := range string(spelled) {
		if int(r) >= len(spelledBytes) || spelledBytes[r] < 0 {
			return to[:before]
		}
		to = append(to, byte(spelledBytes[r]))
	}
	return to
}

func (b *bytePairs) id(token string) (int64, bool) {
	if added := b.addedAsGiven.byContent[token]; added != nil {
		return added.ID, true
	}
	id, known := b.ids[token]
	return int64(id), known
}

func (b *bytePairs) token(id int64) string {
	if id < 0 || id >= int64(len(b.tokens)) {
		return ""
	}
	return b.tokens[id]
}

func (b *bytePairs) startsCharacter(id int64) bool {
	token := b.token(id)
	return token == "" || utf8.RuneStart(token[0])
}

// legible gives a character to the token that has its first byte.
func (b *bytePairs) legible(tokens []string) []string {
	text, subwords := strings.Join(tokens, ""), make([]string, len(tokens))
	start, end, spaced := 0, 0, true
	for i, token := range tokens {
		end += len(token)
		whole := max(start, end)
		for whole < len(text) && !utf8.RuneStart(text[whole]) {
			whole++
		}
		piece := strings.ToValidUTF8(text[start:whole], "\ufffd")
		subwords[i] = strings.TrimSpace(piece)
		if !spaced && strings.TrimLeftFunc(piece, unicode.IsSpace) == piece {
			subwords[i] = "##" + subwords[i]
		}
		start, spaced = whole, strings.TrimRightFunc(piece, unicode.IsSpace) != piece
	}
	return subwords
}

func (b *bytePairs) encode(text string, limit int) (ids []int64) {
	more := func(added *addedToken) bool {
		if added != nil {
			ids = append(ids, added.ID)
		}
		return len(ids) <= limit
	}
	for given, added := range b.addedAsGiven.split(strings.ToValidUTF8(text, "\ufffd")) {
		if b.composes {
			given = norm.NFC.String(given)
		}
		for plain, added := range b.addedNormalized.split(given) {
			for word := range b.words(plain) {
				if ids = b.appendWord(ids, word); len(ids) > limit {
					return ids
				}
			}
			if !more(added) {
				return ids
			}
		}
		if !more(added) {
			return ids
		}
	}
	return ids
}

func (b *bytePairs) appendWord(ids []int64, word string) []int64 {
	if id, known := b.ids[word]; known && b.wholeWords {
		return append(ids, int64(id))
	}
	return append(ids, b.mergeBytes(word)...)
}
