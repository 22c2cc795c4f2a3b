package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Line returns text as one line for a terminal, with control characters spelled out.
func Line(text string) string {
	return escape(strings.Join(strings.Fields(text), " "), false)
}

// Shorten cuts a text to at most that many code points, and marks the cut. It does not part a letter from its marks.
func Shorten(text string, most int) string {
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	characters, end := uniseg.NewGraphemes(text), 0
	for count := 0; count < most && characters.Next(); count += len(characters.Runes()) {
		end, _ = characters.Positions()
	}
	return text[:end] + "…"
}

var (
	formula = regexp.MustCompile(`^[-=+@＝＋－＠]`)
	// Such as 007, 1e5, 3/4 and MAR-1, which a spreadsheet would rewrite.
	numberOrDate = regexp.MustCompile(`(?i)^([-+\d.,/:%$() e]|jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)+$`)
	safeInteger  = regexp.MustCompile(`^(0|[1-9]\d{0,10})$`)
)

// Cell returns text for a CSV cell, with an apostrophe in front if a spreadsheet would otherwise run
// it as a formula, or show it changed.
func Cell(text string) string {
	text = Line(text)
	rewritten := numberOrDate.MatchString(text) && strings.ContainsAny(text, "0123456789") &&
		!safeInteger.MatchString(text)
	if rewritten || formula.MatchString(text) {
		return "'" + text
	}
	return text
}

// WriteJSON writes value as one line of JSON, escaping also the control characters that JSON allows.
func WriteJSON(w io.Writer, value any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, escape(line.String(), true))
	return err
}

func escape(text string, keepNewlines bool) string {
	var escaped strings.Builder
	escaped.Grow(len(text))
	for _, char := range text {
		acts := unicode.IsControl(char) || char > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, char)
		if acts && (char != '\n' || !keepNewlines) {
			fmt.Fprintf(&escaped, `\u%04x`, char)
		} else {
			escaped.WriteRune(char)
		}
	}
	return escaped.String()
}
