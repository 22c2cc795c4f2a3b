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

func isAlphanumeric(char rune) bool { return unicode.IsLetter(char) || unicode.IsDigit(char) }

var (
	yesWords = strings.Fields("true t yes y 1 1.0 x ja oui sí sim tak kyllä да wahr vrai verdadero истина")
	noWords  = strings.Fields("false f no n 0 0.0 nein nee nej nei ei non não nie нет falsch faux falso ложь")
)

func isYes(text string) bool {
	return len(text) < 13 && slices.Contains(yesWords, strings.ToLower(text))
}

func isNo(text string) bool {
	return len(text) < 13 && slices.Contains(noWords, strings.ToLower(text))
}

// The two readings of a date such as 3/4/2025.
const (
	monthFirst = "1/2/"
	dayFirst   = "2/1/"
)

var (
	unixTime  = regexp.MustCompile(`^\d{9,10}(\.\d+)?$|^\d{13}$`)
	slashDate = regexp.MustCompile(`^(\d\d?)[/-](\d\d?)[/-](\d{4}|\d\d)\b`)
	// dateLayouts leave day and month in no doubt.
	dateLayouts = []string{
		"2006-1-2", "2006/1/2", "2/Jan/06", "2/Jan/2006", "2-Jan-06", "2-Jan-2006", "2.1.2006", "2.1.06",
		"Jan 2 2006", "January 2 2006", "2 January 2006", "2 Jan 2006",
	}
	clockLayouts = []string{
		"", " 15:04", " 15:04:05", " 3:04 PM", " 3:04:05 PM", " 3:04PM", "T15:04", " 15:04 MST", " 15:04:05 MST",
		" 3:04 PM MST", " 15:04:05-07", " 15:04 -07:00", " 15:04 -0700",
	}
	dateNoise = strings.NewReplacer(",", "", " AT ", " ", "\u202f", " ", "\u00a0", " ")
	errNoDate = errors.New("write it as 2025-03-04 or 2025-03-04T09:00:00Z, which leaves no doubt of day and month")
)

// parseDate takes a time without a zone for UTC. It reads a date such as 3/4/2025 only in the given order, if any.
func parseDate(text, dayOrder string) (time.Time, error) {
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
	layouts, plain := dateLayouts, dateNoise.Replace(strings.ToUpper(text))
	if slashDate.MatchString(text) && dayOrder != "" {
		layouts, plain = []string{dayOrder + "2006", dayOrder + "06"}, slashDate.ReplaceAllString(plain, "$1/$2/$3")
	}
	for _, date := range layouts {
		for _, clock := range clockLayouts {
			if moment, err := time.Parse(date+clock, plain); err == nil {
				return moment, nil
			}
		}
	}
	if moment, err := cast.StringToDate(text); err == nil && moment.Year() > 0 {
		return moment, nil
	}
	return time.Time{}, errNoDate
}

// dayOrders returns the orders in which all the values are dates.
func dayOrders(values []string) []string {
	return slices.DeleteFunc([]string{monthFirst, dayFirst}, func(order string) bool {
		return slices.ContainsFunc(values, func(value string) bool {
			_, err := parseDate(value, order)
			return err != nil
		})
	})
}
