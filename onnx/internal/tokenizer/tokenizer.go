// Package tokenizer turns text into the token ids that Hugging Face's tokenizers give, and frames them for an encoder.
// It reads BERT's WordPiece and ModernBERT's byte-level BPE.
package tokenizer

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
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
}

// addedToken is a token such as [SEP], which is recognized before anything else.
type addedToken struct {
	ID          int64  `json:"id"`
	Content     string `json:"content"`
	Normalized  bool   `json:"normalized"`
	TakesSpaces bool   `json:"lstrip"` // those before it
}

// Parse reads a tokenizer.json. Whatever the ignored patterns match is left out of every text.
func Parse(content []byte, ignored ...string) (*Tokenizer, error) {
	var file struct{ Model struct{ Type string } }
	if err := json.Unmarshal(content, &file); err != nil {
		return nil, fmt.Errorf("not a tokenizer.json: %w", err)
	}
	t := new(Tokenizer)
	var err error
	if file.Model.Type == "BPE" {
		t.vocabulary, err = parseBytePairs(content)
	} else {
		t.vocabulary, err = parseWordPieces(content)
	}
	if err != nil {
		return nil, err
	}
	for name, id := range map[string]*int64{"[CLS]": &t.start, "[SEP]": &t.end} {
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
func (t *Tokenizer) Encode(text string, limit int) (ids []int64, cut bool) {
	for _, pattern := range t.ignored {
		text = pattern.ReplaceAllLiteralString(text, " ")
	}
	if len(t.ignored) > 0 {
		text = strings.Trim(text, " \t\r\n")
	}
	if ids = t.encode(text, limit); len(ids) > limit {
		return ids[:limit], true
	}
	return ids, false
}

// Blank tells whether a text has no tokens even before anything is ignored.
func (t *Tokenizer) Blank(text string) bool { return len(t.encode(text, 0)) == 0 }

// Tokens returns the subwords that ids stand for.
func (t *Tokenizer) Tokens(ids []int64) []string {
	tokens := make([]string, len(ids))
	for i, id := range ids {
		tokens[i] = t.token(id)
	}
	return tokens
}
