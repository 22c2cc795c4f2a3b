// Package tokenizer turns text into the token ids that Hugging Face's BERT tokenizer gives.
//
// The subwords come from sugarme/tokenizer. Its normalizer, pre-tokenizer and truncation differ
// from Hugging Face's, and some of its paths end the process, so those parts are ours.
package tokenizer

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/sugarme/tokenizer/model"
	"github.com/sugarme/tokenizer/model/wordpiece"
)

// Tokenizer is safe for concurrent use.
type Tokenizer struct {
	normalizer
	subwords          wordpiece.WordPiece
	added             []addedToken
	cls, sep, unknown int64
}

// addedToken is a token such as [SEP], which is recognized before anything else.
type addedToken struct {
	ID         int64  `json:"id"`
	Content    string `json:"content"`
	Normalized bool   `json:"normalized"`
}

// Parse reads a tokenizer.json.
func Parse(content []byte) (*Tokenizer, error) {
	var file struct {
		AddedTokens []addedToken `json:"added_tokens"`
		Normalizer  struct {
			Type         string `json:"type"`
			Chinese      bool   `json:"handle_chinese_chars"`
			StripAccents *bool  `json:"strip_accents"`
			Lowercase    bool   `json:"lowercase"`
		} `json:"normalizer"`
		Model struct {
			Vocab   model.Vocab `json:"vocab"`
			Unknown string      `json:"unk_token"`
			Prefix  string      `json:"continuing_subword_prefix"`
			MaxWord int         `json:"max_input_chars_per_word"`
		} `json:"model"`
	}
	if err := json.Unmarshal(content, &file); err != nil {
		return nil, fmt.Errorf("not a BERT WordPiece tokenizer: %w", err)
	}
	if file.Normalizer.Type != "BertNormalizer" || file.Model.MaxWord < 1 {
		return nil, fmt.Errorf("not a BERT WordPiece tokenizer: its normalizer is %q", file.Normalizer.Type)
	}
	for _, token := range file.AddedTokens {
		if token.Normalized || token.Content == "" || strings.ContainsFunc(token.Content, isPlainSpace) {
			return nil, fmt.Errorf("the tokenizer's added token %q is not supported", token.Content)
		}
	}
	t := &Tokenizer{added: file.AddedTokens}
	for name, id := range map[string]*int64{"[CLS]": &t.cls, "[SEP]": &t.sep, file.Model.Unknown: &t.unknown} {
		found, known := file.Model.Vocab[name]
		if !known {
			return nil, fmt.Errorf("the tokenizer has no %s token", name)
		}
		*id = int64(found)
	}
	n := file.Normalizer
	t.normalizer = normalizer{lowercase: n.Lowercase, stripAccents: n.Lowercase, splitChinese: n.Chinese}
	if n.StripAccents != nil {
		t.stripAccents = *n.StripAccents
	}
	t.subwords = wordpiece.NewWordPieceBuilder().Vocab(&file.Model.Vocab).UnkToken(file.Model.Unknown).
		ContinuingSubwordPrefix(file.Model.Prefix).MaxInputCharsPerWord(file.Model.MaxWord).Build()
	return t, nil
}

// Encode returns the ids of a text's first limit tokens, and whether more followed.
// It reads little further than it must, so a long text costs no more than a short one.
func (t *Tokenizer) Encode(text string, limit int) (ids []int64, cut bool) {
	for field := range strings.FieldsFuncSeq(text, isPlainSpace) {
		for field != "" {
			before, added, after := t.cutAtAddedToken(field)
			for word := range t.words(before) {
				if ids = t.appendWord(ids, word); len(ids) > limit {
					return ids[:limit], true
				}
			}
			if added != nil {
				if ids = append(ids, added.ID); len(ids) > limit {
					return ids[:limit], true
				}
			}
			field = after
		}
	}
	return ids, false
}

func (t *Tokenizer) cutAtAddedToken(field string) (before string, added *addedToken, after string) {
	before = field
	for i, token := range t.added {
		if at := strings.Index(field, token.Content); at >= 0 && at < len(before) {
			before, added, after = field[:at], &t.added[i], field[at+len(token.Content):]
		}
	}
	return before, added, after
}

func (t *Tokenizer) appendWord(ids []int64, word string) []int64 {
	tokens, err := t.subwords.Tokenize(word)
	if err != nil { // only for want of the unknown token, which Parse found
		return append(ids, t.unknown)
	}
	for _, token := range tokens {
		ids = append(ids, int64(token.Id))
	}
	return ids
}

// Tokens returns the subwords that ids stand for.
func (t *Tokenizer) Tokens(ids []int64) []string {
	tokens := make([]string, len(ids))
	for i, id := range ids {
		tokens[i], _ = t.subwords.IdToToken(int(id))
	}
	return tokens
}
