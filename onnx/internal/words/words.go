// Package words cleans a text and divides it into words, and words into segments, as bundles of format 4 read it.
//
// The trainer's split/text.py does the same. A change here changes the scores of users' bundles,
// so it needs a new bundle format.
package words

import (
	"iter"
	"slices"
)

// wordTokens is the most tokens in a word. Longer runs are divided, such as a path, or a sentence without spaces.
const wordTokens = 6

// Word is a run of characters between white space, or a part of a long one.
type Word struct {
	Text       string // as the model reads it
	IDs        []int64
	Start, End int // byte offsets in the text as written
}

// Text is cleaned once, when it is first read. It is not safe for concurrent use until then.
type Text struct {
	Written string
	cleaned string
}

func (t *Text) fields() iter.Seq[field] {
	if t.cleaned == "" && t.Written != "" {
		t.cleaned = withoutMailParts(t.Written)
	}
	return fields(t.cleaned)
}

// Read returns as many whole words as have at most limit tokens, and whether more followed.
func (t *Text) Read(tokenize func(string) []int64, limit int) (read []Word, truncated bool) {
	return Within(t.words(tokenize), limit)
}

// Within is Read for words that are already tokenized.
func Within(words iter.Seq[Word], limit int) (read []Word, truncated bool) {
	for word := range words {
		if limit -= len(word.IDs); limit < 0 {
			return read, true
		}
		read = append(read, word)
	}
	return read, false
}

func (t *Text) words(tokenize func(string) []int64) iter.Seq[Word] {
	return func(yield func(Word) bool) {
		space := "" // Byte-level BPE has other tokens for a word that follows a space.
		for f := range t.fields() {
			for _, word := range f.words(tokenize(space + f.read)) {
				if !yield(word) {
					return
				}
				space = " "
			}
		}
	}
}

func (f field) words(ids []int64) (words []Word) {
	var offsets []int
	for offset := range f.written {
		offsets = append(offsets, f.start+offset)
	}
	offsets = append(offsets, f.start+len(f.written))
	characters := []rune(f.read)
	count := min((len(ids)+wordTokens-1)/wordTokens, len(characters))
	tokens := Divide(ids, count)
	for i, part := range Divide(characters, count) {
		words = append(words, Word{string(part), tokens[i], offsets[0], offsets[len(part)]})
		offsets = offsets[len(part):]
	}
	return words
}

// Divide returns at most the given number of runs, of nearly equal length.
func Divide[T any](items []T, most int) [][]T {
	runs := make([][]T, min(most, len(items)))
	for i := range runs {
		runs[i] = slices.Clip(items[i*len(items)/len(runs) : (i+1)*len(items)/len(runs)])
	}
	return runs
}

// IDs returns the tokens of all the words.
func IDs(words []Word) (ids []int64) {
	for _, word := range words {
		ids = append(ids, word.IDs...)
	}
	return ids
}
