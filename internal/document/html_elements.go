package document

import "strings"

// role is what an element does to the text around it.
type role int

const (
	notAnElement role = iota
	inline
	cell
	block
	hidden
)

var roles = func() map[string]role {
	byName := map[string]role{}
	for kind, names := range map[role]string{
		inline: `a abbr acronym area audio b base bdi bdo big button cite code col colgroup data del dfn em embed
			font i iframe img input ins kbd label link map mark meta nobr noscript object param path picture q
			rp rt ruby s samp select small source span strike strong sub sup svg textarea time track tt u var
			video wbr`,
		cell: `td th option`,
		block: `address article aside blockquote body br caption center dd details div dl dt fieldset figcaption
			figure footer form h1 h2 h3 h4 h5 h6 head header hr html legend li main nav ol p pre section summary
			table tbody tfoot thead tr ul`,
		hidden: `script style title`,
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = kind
		}
	}
	return byName
}()

// elementOf names the element whose start or end tag begins the text.
func elementOf(tag string) (string, role) {
	name := strings.TrimPrefix(tag[1:], "/")
	end := strings.IndexAny(name, " \t\r\n\f/<>")
	if end <= 0 || name[end] == '<' {
		return "", notAnElement
	}
	name = name[:end]
	lower := strings.ToLower(name)
	switch {
	case name != lower && name != strings.ToUpper(name): // A type, as in List<Object>.
		return "", notAnElement
	case lower == "o:p": // Outlook's paragraph mark.
		return lower, inline
	}
	return lower, roles[lower]
}
