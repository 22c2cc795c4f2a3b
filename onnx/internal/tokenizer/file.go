package tokenizer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/buger/jsonparser"
)

// file is a tokenizer.json.
type file struct {
	AddedTokens []addedToken `json:"added_tokens"`
	Normalizer  struct {
		Type         string
		Chinese      bool  `json:"handle_chinese_chars"`
		StripAccents *bool `json:"strip_accents"`
		Lowercase    bool
	}
	PreTokenizer  preTokenizer `json:"pre_tokenizer"`
	PostProcessor struct {
		Single []struct{ SpecialToken struct{ ID string } }
	} `json:"post_processor"`
	Model struct {
		Type         string
		Unknown      string `json:"unk_token"`
		Prefix       string `json:"continuing_subword_prefix"`
		MaxWord      int    `json:"max_input_chars_per_word"`
		IgnoreMerges bool   `json:"ignore_merges"`
	}

	// These are left as JSON. They have up to 600,000 entries, which encoding/json is slow to decode.
	vocab, merges []byte
}

type preTokenizer struct {
	Type        string
	PrefixSpace bool `json:"add_prefix_space"`
	UseRegex    bool `json:"use_regex"`
	Pattern     struct{ Regex string }
	Steps       []preTokenizer `json:"pretokenizers"`
}

func parseFile(content []byte) (f file, err error) {
	f.merges, content = cutFromModel(content, "merges")
	f.vocab, content = cutFromModel(content, "vocab")
	err = json.Unmarshal(content, &f)
	return f, err
}

func cutFromModel(content []byte, key string) (value, rest []byte) {
	value, _, end, err := jsonparser.Get(content, "model", key)
	if err != nil || !bytes.HasSuffix(content[:end], value) {
		return nil, content
	}
	return value, slices.Concat(content[:end-len(value)], []byte("null"), content[end:])
}

// frame returns the special tokens before and after a text.
func (f file) frame() (start, end string) {
	if single := f.PostProcessor.Single; len(single) == 3 {
		return single[0].SpecialToken.ID, single[2].SpecialToken.ID
	}
	return "[CLS]", "[SEP]"
}

// wordPattern is empty if the text is not split at the byte level in a way that is known.
func (p preTokenizer) wordPattern() string {
	byteLevel := func(p preTokenizer) bool { return p.Type == "ByteLevel" && !p.PrefixSpace }
	switch {
	case byteLevel(p):
		return gpt2Words
	case len(p.Steps) == 2 && p.Steps[0].Pattern.Regex == o200kWords && byteLevel(p.Steps[1]) && !p.Steps[1].UseRegex:
		return o200kWords
	}
	return ""
}

// eachToken stops at the first entry of the vocabulary that is malformed.
func (f file) eachToken(use func(token []byte, id int32)) error {
	return jsonparser.ObjectEach(f.vocab, func(token, value []byte, _ jsonparser.ValueType, _ int) error {
		id, err := strconv.ParseUint(string(value), 10, 31)
		if err == nil {
			use(token, int32(id))
		}
		return err
	})
}

// eachMerge goes from the lowest rank up.
func (f file) eachMerge(use func(left, right []byte)) error {
	var malformed error
	_, err := jsonparser.ArrayEach(f.merges, func(merge []byte, _ jsonparser.ValueType, _ int, _ error) {
		pair := make([][]byte, 0, 2)
		_, err := jsonparser.ArrayEach(merge, func(token []byte, _ jsonparser.ValueType, _ int, _ error) {
			token, _ = jsonparser.Unescape(token, nil) // A bad escape leaves nothing, which is no token.
			pair = append(pair, token)
		})
		if err != nil || len(pair) != 2 {
			malformed = fmt.Errorf("the merge %s is not a pair", merge)
			return
		}
		use(pair[0], pair[1])
	})
	return cmp.Or(err, malformed)
}
