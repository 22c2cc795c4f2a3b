package tokenizer

import (
	"fmt"
	"strings"

	"github.com/sugarme/tokenizer/model"
	"github.com/sugarme/tokenizer/model/wordpiece"
)

// wordPieces is BERT's tokenizer. The subwords come from sugarme/tokenizer. Its normalizer, pre-tokenizer and
// truncation differ from Hugging Face's, and some of its paths end the process, so those parts are ours.
type wordPieces struct {
	normalizer
	subwords wordpiece.WordPiece
	added    addedTokens
	unknown  int64
}

func newWordPieces(f file) (*wordPieces, error) {
	if f.Normalizer.Type != "BertNormalizer" || f.Model.MaxWord < 1 {
		return nil, fmt.Errorf("not a BERT WordPiece tokenizer: its normalizer is %q", f.Normalizer.Type)
	}
	for _, token := range f.AddedTokens {
		if token.Normalized || token.Content == "" || strings.ContainsFunc(token.Content, isPlainSpace) {
			return nil, fmt.Errorf("the tokenizer's added token %q is not supported", token.Content)
		}
	}
	vocab := model.Vocab{}
	if err := f.eachToken(func(token []byte, id int32) { vocab[string(token)] = int(id) }); err != nil {
		return nil, fmt.Errorf("the tokenizer's vocabulary: %w", err)
	}
	unknown, known := vocab[f.Model.Unknown]
	if !known {
		return nil, fmt.Errorf("the tokenizer has no %s token", f.Model.Unknown)
	}
	t := &wordPieces{added: newAddedTokens(f.AddedTokens, false), unknown: int64(unknown)}
	n := f.Normalizer
	t.normalizer = normalizer{lowercase: n.Lowercase, stripAccents: n.Lowercase, splitChinese: n.Chinese}
	if n.StripAccents != nil {
		t.stripAccents = *n.StripAccents
	}
	t.subwords = wordpiece.NewWordPieceBuilder().Vocab(&vocab).UnkToken(f.Model.Unknown).
		ContinuingSubwordPrefix(f.Model.Prefix).MaxInputCharsPerWord(f.Model.MaxWord).Build()
	return t, nil
}

// encode reads little further than it must, so a long text costs no more than a short one.
func (t *wordPieces) encode(text string, limit int) (ids []int64) {
	for field := range strings.FieldsFuncSeq(text, isPlainSpace) {
		for before, added := range t.added.split(field) {
			for word := range t.words(before) {
				if ids = t.appendWord(ids, word); len(ids) > limit {
					return ids
				}
			}
			if added != nil {
				if ids = append(ids, added.ID); len(ids) > limit {
					return ids
				}
			}
		}
	}
	return ids
}

func (t *wordPieces) appendWord(ids []int64, word string) []int64 {
	tokens, err := t.subwords.Tokenize(word)
	if err != nil { // only for want of the unknown token, which was found on parsing
		return append(ids, t.unknown)
	}
	for _, token := range tokens {
		ids = append(ids, int64(token.Id))
	}
	return ids
}

func (t *wordPieces) id(token string) (int64, bool) {
	id, known := t.subwords.TokenToId(token)
	return int64(id), known
}

func (t *wordPieces) startsCharacter(int64) bool { return true }

func (t *wordPieces) legible(tokens []string) []string { return tokens }

func (t *wordPieces) token(id int64) string {
	token, _ := t.subwords.IdToToken(int(id))
	return token
}
