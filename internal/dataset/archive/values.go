package archive

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cast"
)

// UnlessPlaceholder drops what databases and spreadsheets write for "no value". Scored as an answer,
// it would count against its question.
func UnlessPlaceholder(text string) string {
	switch text {
	case "NULL", `\N`, "NaN", "N/A", "#N/A", "#REF!", "#VALUE!":
		return ""
	}
	return text
}

// letters reduces a word to the form in which the sets of names.go have it.
func letters(text string) string {
	return strings.Map(func(char rune) rune {
		if unicode.IsLetter(char) || unicode.IsDigit(char) {
			return unicode.ToLower(char)
		}
		return -1
	}, text)
}

var (
	yesWords = wordSet("true t yes y 1 1.0 x")
	noWords  = wordSet("false f no n 0 0.0")
)

func isYes(text string) bool { return yesWords[strings.ToLower(text)] }
func isNo(text string) bool  { return noWords[strings.ToLower(text)] }

var (
	unixTime = regexp.MustCompile(`^\d{9,10}(\.\d+)?$|^\d{13}$`)
	// moreDateLayouts are those of exports that cast does not know. None leaves day and month in doubt.
	moreDateLayouts = []string{
		"2006-01-02 15:04", "2006-01-02T15:04", "2006-01-02 15:04:05 MST", "2006-01-02 15:04:05-07", "2006/01/02", "2006/01/02 15:04:05",
		"2/Jan/06 3:04 PM", "2/Jan/06 15:04", "2/Jan/2006 3:04 PM", "2/Jan/2006 15:04", "2/Jan/06", "2-Jan-06", "2-Jan-2006",
		"Jan 2, 2006", "January 2, 2006", "2 January 2006", "2 Jan 2006", "2.1.2006", "2.1.2006 15:04", "2.1.2006 15:04:05", time.RubyDate,
	}
	errNoDate = errors.New("write it as 2025-03-04 or 2025-03-04T09:00:00Z, which leaves no doubt of day and month")
)

// parseDate takes a time without a zone for UTC.
func parseDate(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, errNoDate
	}
	if moment, err := time.Parse(time.RFC3339, text); err == nil {
		return moment, nil
	}
	if unixTime.MatchString(text) {
		seconds, err := strconv.ParseFloat(text, 64)
		if seconds > 1e11 {
			seconds /= 1000
		}
		return time.UnixMicro(int64(seconds*1e6 + 0.5)), err
	}
	if moment, err := cast.StringToDate(text); err == nil && moment.Year() > 0 {
		return moment, nil
	}
	for _, layout := range moreDateLayouts {
		if moment, err := time.Parse(layout, text); err == nil {
			return moment, nil
		}
	}
	return time.Time{}, errNoDate
}

// The two readings of a date such as 3/4/2025.
const (
	monthFirst = "1/2/"
	dayFirst   = "2/1/"
)

// parseSlashDate reads the text in one of those orders.
func parseSlashDate(text, order string) (time.Time, error) {
	for _, year := range []string{"2006", "06"} {
		for _, clock := range []string{"", " 15:04", " 15:04:05", " 3:04 PM", " 3:04:05 PM"} {
			if moment, err := time.Parse(order+year+clock, text); err == nil {
				return moment, nil
			}
		}
	}
	return time.Time{}, errNoDate
}

// slashOrders returns the orders in which all the values are dates.
func slashOrders(values []string) []string {
	return slices.DeleteFunc([]string{monthFirst, dayFirst}, func(order string) bool {
		return len(values) == 0 || slices.ContainsFunc(values, func(value string) bool {
			_, err := parseSlashDate(value, order)
			return err != nil
		})
	})
}
