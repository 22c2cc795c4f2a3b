package document

import (
	"regexp"
	"strings"
)

// A banner is known by the words outside its links, so "Possible duplicate keys in a map" is safe.
var (
	bannerHeading = regexp.MustCompile(`(?i)^((possible|exact) duplicates?( of)?|duplicate of|` +
		`this (question|post) already has (an answer|answers)( here)?)[ :.,]*$`)
	bannerDetail = regexp.MustCompile(`(?i)^[ ,.]*(\(?\d+ answers?\)?|closed .{1,30} ago\.?)?$`)
)

// page gathers text into lines.
type page struct {
	lines    []string
	line     strings.Builder
	unlinked strings.Builder // The part of line outside links.

	inLink, inHidden bool
	preDepth         int
	quoteStarts      []int // For each open blockquote, the index of its first line.

	inBanner         bool
	bannerQuoteDepth int // Depth of the blockquote that a banner began, or 0.
}

func (p *page) write(text string) {
	if p.inHidden {
		return
	}
	p.line.WriteString(text)
	if !p.inLink {
		p.unlinked.WriteString(text)
	}
}

func (p *page) open(name string, kind role) {
	p.separate(name, kind)
	p.inHidden = kind == hidden
	switch name {
	case "a":
		p.inLink = true
	case "pre":
		p.preDepth++
	case "blockquote":
		p.quoteStarts = append(p.quoteStarts, len(p.lines))
	}
}

func (p *page) close(name string, kind role) {
	if name != "br" {
		p.separate(name, kind)
	}
	p.inHidden = false
	switch name {
	case "a":
		p.inLink = false
	case "pre":
		p.preDepth = max(p.preDepth-1, 0)
	case "blockquote":
		p.closeQuote()
	case "aside":
		p.inBanner = false
	}
}

func (p *page) separate(name string, kind role) {
	switch {
	case name == "br" && p.preDepth > 0:
		p.write("\n")
	case kind == block:
		p.endLine()
	case kind == cell:
		p.write(" ")
	}
}

func (p *page) closeQuote() {
	depth := len(p.quoteStarts)
	if depth == 0 {
		return
	}
	if depth == p.bannerQuoteDepth {
		p.lines = p.lines[:p.quoteStarts[depth-1]]
		p.inBanner, p.bannerQuoteDepth = false, 0
	}
	p.quoteStarts = p.quoteStarts[:depth-1]
}

func (p *page) endLine() {
	line, unlinked := p.line.String(), p.unlinked.String()
	p.line.Reset()
	p.unlinked.Reset()
	switch {
	case strings.TrimSpace(line) == "":
	case p.preDepth > 0:
		p.inBanner = false
		p.lines = append(p.lines, strings.TrimRight(strings.TrimLeft(line, "\n"), " \t\n"))
	case !p.belongsToBanner(collapse(unlinked)):
		p.lines = append(p.lines, collapse(line))
	}
}

// belongsToBanner follows a banner from its heading through the links under it.
func (p *page) belongsToBanner(unlinked string) bool {
	if !bannerHeading.MatchString(unlinked) {
		p.inBanner = p.inBanner && bannerDetail.MatchString(unlinked)
		return p.inBanner
	}
	p.inBanner = true
	if depth := len(p.quoteStarts); depth > 0 && p.quoteStarts[depth-1] == len(p.lines) {
		p.bannerQuoteDepth = depth
	}
	return true
}

func (p *page) String() string {
	p.endLine()
	return strings.Join(p.lines, "\n")
}

func collapse(text string) string { return strings.Join(strings.Fields(text), " ") }
