package archive

import (
	"regexp"
	"strings"
	"unicode"

	"match2/internal/dataset/table"
)

// class is a set of the kinds of word of which marks are made. exports.yaml explains them.
type class uint32

const (
	unknown class = 1 << iota
	secret
	withheld
	showing
	audience
	kind
	status
	label
	answer
	message
	note
	record
	staff
	viewer
	reaching
	negation
	filler
	thing
	other

	hiding = secret | withheld
)

// classKeys are the classes' keys in exports.yaml, in the same order.
var classKeys = strings.Fields(`unknown secret withheld showing audience kind status label answer message note record
	staff viewer reaching negation filler thing other`)

// phrase is a column's name or a short value.
type phrase struct {
	key              string
	all, first, last class
}

func (p phrase) has(some class) bool { return p.all&some != 0 }

type vocabulary struct {
	classOf map[string]class
	memo    map[string]phrase
}

func newVocabulary() *vocabulary {
	v := &vocabulary{classOf: map[string]class{}, memo: map[string]phrase{}}
	for i, key := range classKeys {
		for _, word := range known().Marks[key] {
			v.classOf[word] = 1 << i
		}
	}
	return v
}

var staffOnly = regexp.MustCompile(`(?i)(staff|agent|admin|employee|team|member)s?[\W_]*only|work[\W_]*notes?`)

func (v *vocabulary) classify(text string) phrase {
	p, known := v.memo[text]
	if known {
		return p
	} else if len(text) > 200 {
		return phrase{all: unknown}
	}
	p.key = table.Letters(text)
	plain := strings.TrimSuffix(text, ".name")
	if strings.Contains(p.key, "only") || strings.Contains(p.key, "work") {
		plain = staffOnly.ReplaceAllString(plain, " private ")
	}
	for i, word := range wordsOf(plain) {
		p.last = v.classOf[word]
		for end := 2; end < len(word) && p.last == 0; end++ { // As in "isprivate".
			if start, rest := v.classOf[word[:end]], v.classOf[word[end:]]; start != 0 && rest != 0 {
				p.last = start | rest
			}
		}
		if p.last = max(p.last, unknown); i == 0 {
			p.first = p.last
		}
		p.all |= p.last
	}
	if p.has(reaching) && p.has(viewer) {
		p.all |= showing
	}
	switch {
	case p.has(negation) && p.has(hiding):
		p.all = p.all&^hiding | showing
	case p.has(negation) && p.has(showing):
		p.all = p.all&^showing | withheld
	}
	if len(v.memo) < 10_000 {
		v.memo[text] = p
	}
	return p
}

// wordsOf returns the words of a text or of a name in camel case, in lower case and without digits.
func wordsOf(text string) (words []string) {
	for word := range strings.FieldsFuncSeq(text, func(char rune) bool { return !unicode.IsLetter(char) }) {
		start, afterLower := 0, false
		for i, char := range word {
			if afterLower && unicode.IsUpper(char) {
				words, start = append(words, strings.ToLower(word[start:i])), i
			}
			afterLower = unicode.IsLower(char)
		}
		words = append(words, strings.ToLower(word[start:]))
	}
	return words
}
