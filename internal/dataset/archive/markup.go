package archive

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"match2/internal/dataset/table"
	"match2/internal/document"
)

// The modes that say which texts of a table are HTML. An empty one is HTMLAuto.
const HTMLAuto, HTMLAlways, HTMLNever = "auto", "always", "never"

// converters turn each markup of exports.yaml into plain text.
var converters = map[string]func(string) string{
	"html":        document.HTMLToText,
	"entities":    html.UnescapeString,
	"backslashes": strings.NewReplacer(`\\`, `\`, `\n`, "\n").Replace,
	"wiki":        wikiToText,
}

var (
	htmlName = regexp.MustCompile(`(?i)html|cooked|rendered`)
	// paragraphs is HTML as an editor saves it. Plain text about HTML does not start and end so.
	paragraphs = regexp.MustCompile(`(?is)^(<blockquote>\s*)?<p[ >].*</(p|pre|ul|ol|blockquote|table|div)>$`)
	unshown    = regexp.MustCompile(`(?i)<(script|style)`)
	entity     = regexp.MustCompile(`&(amp|lt|gt|quot|nbsp|#\d+|#x[0-9a-fA-F]+);`)
)

// text returns a field as plain text. It goes by the format, the field's name and the flag, and never by other rows.
func (t *tableReading) text(field table.Field) string {
	convert, known := t.markup[field.Name]
	if !known {
		if htmlName.MatchString(field.Name) {
			convert = document.HTMLToText
		}
		for markup, names := range t.export.Markup {
			isField := func(name string) bool { return table.SameName(name, field.Name) }
			if slices.ContainsFunc(strings.Fields(names), isField) {
				convert = converters[markup]
			}
		}
		t.markup[field.Name] = convert
	}
	text := field.Text
	switch {
	case t.options.HTML == HTMLNever:
	case convert != nil:
		text = convert(text)
	case t.options.HTML == HTMLAlways,
		strings.HasSuffix(text, ">") && paragraphs.MatchString(text) && !unshown.MatchString(text):
		text = document.HTMLToText(text)
	}
	return Tidy(text)
}

func looksLikeHTML(text string) bool {
	return document.HasMarkup(text) || strings.Contains(text, "&") && entity.MatchString(text)
}

// isDoubleEncoded knows UTF-8 that was read as Windows-1252 and saved again, as in "canâ€™t".
func isDoubleEncoded(text string) bool {
	if strings.IndexByte(text, 0xc3) < 0 {
		return false
	}
	original, err := charmap.Windows1252.NewEncoder().String(text)
	return err == nil && utf8.ValidString(original)
}

var (
	wikiCode = regexp.MustCompile(`(?s)\{code(?::[^}]*)?\}(.*?)\{code\}|` +
		`\{noformat[^}]*\}(.*?)\{noformat\}|\{\{(.*?)\}\}`)
	// Macros, headings, rules, images, mentions and attachments.
	wikiNoise = regexp.MustCompile(`(?m)\{(color|quote|panel|anchor)(:[^}]*)?\}|^ *(h[1-6]|bq)\. +|^----$|` +
		`![^\s!][^!\n]*\.(?i:png|jpe?g|gif|svg|webp|bmp)(\|[^!\n]*)?!|\[[~^][^\]\n]+\] ?`)
	wikiBreaks = strings.NewReplacer(`\\ `, "\n", "\\\\\n", "\n", "||", "|")
	wikiLink   = regexp.MustCompile(`\[([^\[\]|\n]+)\|(?:https?:|mailto:)[^\]\n]+\]|\[(https?://[^\]|\s]+)\]`)
	wikiStyle  = regexp.MustCompile(`(?m)(^|[\s(])(?:\*([^\s*](?:[^*\n]*[^\s*])?)\*\B|_([^\s_](?:[^_\n]*[^\s_])?)_\b)`)
)

// wikiToText reads Jira's wiki markup. Code stays as it is.
func wikiToText(wiki string) string {
	prose := func(text string) string {
		text = wikiLink.ReplaceAllString(wikiNoise.ReplaceAllString(text, ""), "$1$2")
		return wikiBreaks.Replace(wikiStyle.ReplaceAllString(text, "$1$2$3"))
	}
	var text []byte
	end := 0
	for _, code := range wikiCode.FindAllStringSubmatchIndex(wiki, -1) {
		text = wikiCode.ExpandString(append(text, prose(wiki[end:code[0]])...), "$1$2$3", wiki, code)
		end = code[1]
	}
	return string(text) + prose(wiki[end:])
}
