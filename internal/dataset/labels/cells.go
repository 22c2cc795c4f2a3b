package labels

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"match2/internal/dataset/archive"
)

// ParseID reads an id as an import does. It is empty if there is none.
func ParseID(cell string) string { return archive.ParseID(archive.UnlessPlaceholder(cell)) }

// ParseGrade reads a label: 0 for no, and 1 or a higher whole number for yes.
func ParseGrade(cell string) (int, error) {
	switch strings.ToLower(cell) {
	case "true", "t", "yes", "y", "x", "duplicate", "click", "clicked", "accepted":
		return 1, nil
	case "false", "f", "no", "n", "not duplicate", "not_duplicate", "rejected":
		return 0, nil
	}
	number, err := strconv.ParseFloat(strings.Replace(norm.NFKC.String(cell), ",", ".", 1), 64)
	if isGrade := err == nil && number == math.Trunc(number) && math.Abs(number) < 1000; !isGrade {
		return 0, fmt.Errorf("the label is %.40q; write 1, true or yes, or else 0, false or no", cell)
	}
	return max(int(number), 0), nil
}
