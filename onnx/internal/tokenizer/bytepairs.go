package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// space is Unicode's White_Space. In Go's patterns, \s is ASCII's alone.
const space = `\t-\r\x{85}\p{Z}`

// word is GPT-2's pattern, less the lookahead that Go lacks. See words.
var word = regexp.MustCompile(`^(?:'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^` + space + `\p{L}\p{N}]+|[` + space + `]+)`)

// bytePairs is byte-level BPE, as ModernBERT has it. It does not use sugarme/tokenizer's, which merges a run
// of equal characters in another order than Hugging Face does, and panics on a byte that the vocabulary lacks.
type bytePairs struct {
	ids    map[string]int64
	tokens map[int64]string
	bytes  [256]int64 // -1 for one that has no token, and is dropped
	merges map[[2]int64]merge
	// These find the added tokens: some in the text as it came, the others once it is normalized.
	addedAsGiven, addedNormalized *regexp.Regexp
}

func parseBytePairs(content []byte) (*bytePairs, error) {
	var file struct {
		AddedTokens  []addedToken `json:"added_tokens"`
		Normalizer   struct{ Type string }
		PreTokenizer struct {
			Type        string
			PrefixSpace bool `json:"add_prefix_space"`
		} `json:"pre_tokenizer"`
		Model struct {
			Vocab  map[string]int64
			Merges [][2]string
		}
	}
	if err := json.Unmarshal(content, &file); err != nil {
		return nil, fmt.Errorf("not ModernBERT's BPE tokenizer: %w", err)
	}
	if file.Normalizer.Type != "NFC" || file.PreTokenizer.Type != "ByteLevel" || file.PreTokenizer.PrefixSpace || len(file.Model.Vocab) == 0 {
		return nil, errors.New("not ModernBERT's BPE tokenizer, which normalizes to NFC and splits at the byte level")
	}
	b := &bytePairs{ids: file.Model.Vocab, tokens: map[int64]string{}, merges: map[[2]int64]merge{}}
	for rank, pair := range file.Model.Merges {
		b.merges[[2]int64{b.ids[pair[0]], b.ids[pair[1]]}] = merge{rank: rank, id: b.ids[pair[0]+pair[1]]}
	}
	// The vocabulary spells a byte as its Latin-1 character, or if that is invisible, as the next one from U+0100.
	spare := rune(0x100)
	for value := range b.bytes {
		spelling := rune(value)
		if spelling == ' ' || !unicode.IsPrint(spelling) {
			spelling, spare = spare, spare+1
		}
		var known bool
		if b.bytes[value], known = b.ids[string(spelling)]; !known {
			b.bytes[value] = -1
		}
	}
	for _, token := range file.AddedTokens {
		b.ids[token.Content] = token.ID
	}
	for token, id := range b.ids {
		b.tokens[id] = token
	}
	b.addedAsGiven, b.addedNormalized = anyOf(file.AddedTokens, false), anyOf(file.AddedTokens, true)
	return b, nil
}

func anyOf(added []addedToken, normalized bool) *regexp.Regexp {
	choices := []string{`[^\x00-\x{10FFFF}]`} // matches nothing, where there is no token
	for _, token := range added {
		if token.Normalized == normalized && token.Content != "" {
			choice := regexp.QuoteMeta(token.Content)
			if token.TakesSpaces {
				choice = `[` + space + `]*` + choice
			}
			choices = append(choices, choice)
		}
	}
	pattern := regexp.MustCompile(strings.Join(choices, "|"))
	pattern.Longest()
	return pattern
}

func (b *bytePairs) id(token string) (int64, bool) { id, known := b.ids[token]; return id, known }
func (b *bytePairs) token(id int64) string         { return b.tokens[id] }

func (b *bytePairs) encode(text string, limit int) (ids []int64) {
	for given, added := range splitAt(b.addedAsGiven, strings.ToValidUTF8(text, "\ufffd")) {
		for plain, added := range splitAt(b.addedNormalized, norm.NFC.String(given)) {
			for word := range words(plain) {
				if ids = append(ids, b.mergeBytes(word)...); len(ids) > limit {
					return ids
				}
			}
			if ids = b.appendAdded(ids, added); len(ids) > limit {
				return ids
			}
		}
		ids = b.appendAdded(ids, added)
	}
	return ids
}

func (b *bytePairs) appendAdded(ids []int64, token string) []int64 {
	if token == "" {
		return ids
	}
	id, known := b.ids[token]
	if !known {
		id = b.ids[strings.TrimLeftFunc(token, unicode.IsSpace)]
	}
	return append(ids, id)
}

// splitAt yields each match with the text before it, and then the rest with no match.
func splitAt(pattern *regexp.Regexp, text string) iter.Seq2[string, string] {
	return func(yield func(before, match string) bool) {
		for text != "" {
			at := pattern.FindStringIndex(text)
			if at == nil {
				at = []int{len(text), len(text)}
			}
			if !yield(text[:at[0]], text[at[0]:at[1]]) {
				return
			}
			text = text[at[1]:]
		}
	}
}

func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			next := word.FindString(text)
			// A run of spaces leaves its last one to the word after it.
			if last, size := utf8.DecodeLastRuneInString(next); unicode.IsSpace(last) && size < len(next) && len(next) < len(text) {
				next = next[:len(next)-size]
			}
			if !yield(next) {
				return
			}
			text = text[len(next):]
		}
	}
}
