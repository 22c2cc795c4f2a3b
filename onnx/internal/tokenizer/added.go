package tokenizer

import (
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// addedToken is a token such as [SEP], which is recognized before anything else.
type addedToken struct {
	ID          int64  `json:"id"`
	Content     string `json:"content"`
	Normalized  bool   `json:"normalized"`
	TakesSpaces bool   `json:"lstrip"` // those before it
	SingleWord  bool   `json:"single_word"`
}

// addedTokens finds either those that are looked for in the text as it came, or those in the normalized text.
type addedTokens struct {
	pattern   *regexp.Regexp
	byContent map[string]*addedToken
}

func newAddedTokens(all []addedToken, normalized bool) addedTokens {
	a := addedTokens{byContent: map[string]*addedToken{}}
	var choices []string
	for _, token := range all {
		if token.Normalized == normalized && token.Content != "" {
			choice := regexp.QuoteMeta(token.Content)
			if token.TakesSpaces {
				choice = `[` + space + `]*` + choice
			}
			choices, a.byContent[token.Content] = append(choices, choice), &token
		}
	}
	if len(choices) > 0 {
		a.pattern = regexp.MustCompile(strings.Join(choices, "|"))
		a.pattern.Longest()
	}
	return a
}

// split yields each token with the text before it, and then the rest with nil.
func (a addedTokens) split(text string) iter.Seq2[string, *addedToken] {
	return func(yield func(string, *addedToken) bool) {
		yielded := 0
		for end := 0; a.pattern != nil; {
			at := a.pattern.FindStringIndex(text[end:])
			if at == nil {
				break
			}
			start := end + at[0]
			end += at[1]
			token := a.byContent[text[start:end]]
			if token == nil {
				token = a.byContent[strings.TrimLeftFunc(text[start:end], unicode.IsSpace)]
			}
			if token == nil || token.SingleWord && touchesWord(text[:start], text[end:]) {
				continue
			}
			if !yield(text[yielded:start], token) {
				return
			}
			yielded = end
		}
		yield(text[yielded:], nil)
	}
}

func touchesWord(before, after string) bool {
	inWord := func(r rune, _ int) bool {
		return unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc, unicode.Other_Alphabetic,
			unicode.Join_Control)
	}
	return inWord(utf8.DecodeLastRuneInString(before)) || inWord(utf8.DecodeRuneInString(after))
}
