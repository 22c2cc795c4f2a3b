package words

import (
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	mailPrefixes = regexp.MustCompile(
		`(?i)^\s*(?:(?:re|fwd?|aw|wg|antw)(?:\[\d+\])? ?:(?:\s+|$))*(?:[(<\[]no subject[)>\]])?`)
	forwarded  = regexp.MustCompile(`(?i)^\s*.{0,40}\b(?:fwd?|wg) ?:|forwarded message`)
	quotedMail = regexp.MustCompile(
		`(?i)\n(?:(?:on|am|le|el) .*(?:\d{4},|\d:\d\d|@).*(?:\n\S* ?)?` +
			`(?:wrote|schrieb .+|a écrit ?|escribió):\s*(?:\n>.*)+` +
			`|(?:-{2,} ?original message ?-{2,}|from: .+\nsent: .+\nto: )(?s:.*))`)
)

// withoutMailParts puts spaces in place of mail prefixes and quoted mail, so that offsets stay those of the text.
func withoutMailParts(text string) string {
	spaces := func(match string) string { return strings.Repeat(" ", len(match)) }
	if !forwarded.MatchString(text) { // In a forwarded mail, the quoted part is the question.
		text = quotedMail.ReplaceAllStringFunc(text, spaces)
	}
	return mailPrefixes.ReplaceAllStringFunc(text, spaces)
}

// field is a run of characters between white space.
type field struct {
	written string
	read    string // in lower case if its line is in capitals; it has as many characters as written
	start   int
}

func fields(text string) iter.Seq[field] {
	return func(yield func(field) bool) {
		end := 0
		for line := range strings.Lines(text) {
			capitals, first := inCapitals(line), true
			for written := range strings.FieldsFuncSeq(line, isSpace) {
				f := field{written, written, end + strings.Index(text[end:], written)}
				if capitals {
					kept := 0
					if first {
						_, kept = utf8.DecodeRuneInString(written)
					}
					f.read = written[:kept] + strings.ToLower(written[kept:])
				}
				if !yield(f) {
					return
				}
				end, first = f.start+len(written), false
			}
		}
	}
}

// isSpace includes control characters, the zero-width space and the byte order mark.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\u200b' || r == '\ufeff'
}

// inCapitals reports whether more than four in five of a line's cased letters are capitals.
func inCapitals(line string) bool {
	upper, lower := 0, 0
	for _, r := range line {
		if unicode.IsUpper(r) {
			upper++
		} else if unicode.IsLower(r) {
			lower++
		}
	}
	return upper > 4*lower
}
