package words

import (
	"cmp"
	"hash/crc32"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

const punctuation = `.,;:!?"'()[]`

// HashedNgrams hashes the set of the words' n-grams of the given sizes into a vector. The hashes have signs,
// so the cosine of two such vectors estimates the share of n-grams that two texts have in common.
func HashedNgrams(words []Word, width int, sizes ...int) []int8 {
	seen, counts := map[string]bool{" ": true}, make([]int, width)
	for _, word := range words {
		spaced := []rune(" " + strings.ToLower(cmp.Or(strings.Trim(word.Text, punctuation), word.Text)) + " ")
		for _, size := range sizes {
			for start := range len(spaced) - size + 1 {
				if gram := string(spaced[start : start+size]); !seen[gram] {
					seen[gram] = true
					hash := crc32.ChecksumIEEE([]byte(gram))
					counts[hash%uint32(width)] += 1 - 2*int(hash>>31)
				}
			}
		}
	}
	vector := make([]int8, width)
	for i, count := range counts {
		vector[i] = int8(max(-math.MaxInt8, min(count, math.MaxInt8)))
	}
	return vector
}

// LatinShare returns the share of the letters and digits that are ASCII.
// It counts bytes, because a Chinese character says more than a Latin one.
func LatinShare(words []Word) float32 {
	latin, total := 0, 0
	for _, word := range words {
		for _, r := range word.Text {
			if unicode.IsLetter(r) || unicode.IsNumber(r) {
				total += utf8.RuneLen(r)
				if r < utf8.RuneSelf {
					latin++
				}
			}
		}
	}
	return float32(latin) / float32(max(total, 1))
}
