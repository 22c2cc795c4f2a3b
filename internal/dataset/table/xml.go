package table

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"golang.org/x/net/html"
)

// readXML yields the attributes of each <row> in a file of a Stack Exchange dump. encoding/xml would stop at the
// first control character, which XML forbids but real dumps hold.
func readXML(text io.Reader, yield sink) error {
	tags := html.NewTokenizer(text)
	tags.SetMaxBuf(maxRowBytes)
	withoutControls := func(char rune) rune {
		if char < ' ' && !strings.ContainsRune("\t\n\r", char) {
			return -1
		}
		return char
	}
	opened, closed := false, false
	for next := 1; tags.Next() != html.ErrorToken; {
		// XML allows no "<" inside a tag, so a second one shows that a quote was left open.
		line, isSound := next, bytes.Count(tags.Raw(), []byte("<")) == 1
		next += bytes.Count(tags.Raw(), []byte("\n"))
		switch tag := tags.Token(); {
		case tag.Type == html.TextToken:
		case tag.Data == "posts" || tag.Data == "postlinks":
			opened, closed = true, tag.Type != html.StartTagToken
		case !opened || tag.Data != "row" || tag.Type == html.EndTagToken:
		case !isSound && !yield(Row{}, &RowError{line, errors.New("the row is not valid XML; fix or remove it")}):
			return nil
		case isSound:
			row := Row{Line: line}
			for _, attribute := range tag.Attr {
				row.keys = append(row.keys, attribute.Key)
				row.cells = append(row.cells, strings.Map(withoutControls, attribute.Val))
			}
			if !yield(row, nil) {
				return nil
			}
		}
	}
	switch {
	case !errors.Is(tags.Err(), io.EOF):
		return tags.Err()
	case !opened:
		return errors.New("there is no <posts> element, so this is not a Stack Exchange dump; " +
			"other XML, such as Bugzilla's, is not read, so export CSV or JSON")
	case !closed: // Any question may lack its answer.
		return errors.New("the file ends before its closing tag; download or unpack it again")
	}
	return nil
}
