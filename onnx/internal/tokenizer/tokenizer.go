// Package tokenizer turns text into the token ids that Hugging Face's tokenizers give, and frames them for an encoder.
// It reads BERT's WordPiece and the byte-level BPE of ModernBERT and of multilingual Granite.
package tokenizer

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Tokenizer is safe for concurrent use.
type Tokenizer struct {
	vocabulary
	ignored    []*regexp.Regexp
	start, end int64
}

// vocabulary is one way to split text into subwords.
type vocabulary interface {
	// encode may stop once it has more than limit ids.
	encode(text string, limit int) []int64
	id(token string) (int64, bool)
	token(id int64) string
	startsCharacter(id int64) bool
	// legible rewrites a text's tokens, one for one, as Subwords has them.
	legible(tokens []string) []string
}

// Parse reads a tokenizer.json. Whatever the ignored patterns match is left out of every text.
func Parse(content []byte, ignored ...string) (*Tokenizer, error) {
	f, err := parseFile(content)
	if err != nil {
		return nil, fmt.Errorf("not a tokenizer.json: %w", err)
	}
	t := new(Tokenizer)
	if f.Model.Type == "BPE" {
		t.vocabulary, err = newBytePairs(f)
	} else {
		t.vocabulary, err = newWordPieces(f)
	}
	if err != nil {
		return nil, err
	}
	start, end := f.frame()
	for id, name := range map[*int64]string{&t.start: start, &t.end: end} {
		var known bool
		if *id, known = t.id(name); !known {
			return nil, fmt.Errorf("the tokenizer has no %s token", name)
		}
	}
	for _, pattern := range ignored {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("a pattern of text to ignore: %w", err)
		}
		t.ignored = append(t.ignored, compiled)
	}
	return t, nil
}

// Encode returns the ids of a text's first limit tokens, and whether more followed.
// It returns fewer where the last would hold only the first bytes of a character.
func (t *Tokenizer) Encode(text string, limit int) (ids []int64, cut bool) {
	for _, pattern := range t.ignored {
		text = pattern.ReplaceAllLiteralString(text, " ")
	}
	if len(t.ignored) > 0 {
		text = strings.Trim(text, " \t\r\n")
	}
	if ids = t.encode(text, limit); len(ids) <= limit {
		return ids, false
	}
	for end := limit; end > 0; end-- {
		if t.startsCharacter(ids[end]) {
			return ids[:end], true
		}
	}
	return ids[:limit], true // Part of a character says more than nothing.
}

// Blank tells whether a text has nothing to read even before anything is ignored.
// Byte-level BPE has tokens for invisible characters.
func (t *Tokenizer) Blank(text string) bool {
	visible := func(r rune) bool { return !unicode.IsSpace(r) && !isControl(r) && r != utf8.RuneError }
	return !strings.ContainsFunc(text, visible) || len(t.encode(text, 0)) == 0
}

// Subwords returns a text for each id, of whole characters and without spaces. ## marks one that follows no space.
func (t *Tokenizer) Subwords(ids []int64) []string { return t.legible(t.Tokens(ids)) }

// Tokens returns what ids stand for in the vocabulary. In byte-level BPE, that may be part of a character.
func (t *Tokenizer) Tokens(ids []int64) []string {
	tokens := make([]string, len(ids))
	for i, id := range ids {
		tokens[i] = t.token(id)
	}
	return tokens
}
