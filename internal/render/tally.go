package render

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	keptNames  = 1000
	shownNames = 5
)

// Reason is one reason to leave input out.
type Reason struct {
	Code    string `json:"code"`    // stable, for programs
	Message string `json:"message"` // what these cases are, and the fix
	// Expected marks what sound input has too, so it does not change the exit code.
	Expected bool `json:"expected"`
}

// TallyEntry holds the cases of one kind.
type TallyEntry struct {
	Reason
	Count int      `json:"count"`
	Names []string `json:"names"` // of the first 1,000
}

// Examples lists the first few names on one line.
func (e TallyEntry) Examples() string {
	examples := strings.Join(e.Names[:min(len(e.Names), shownNames)], "; ")
	if e.Count > shownNames {
		examples += fmt.Sprintf("; and %d more", e.Count-shownNames)
	}
	return Line(examples)
}

// Tally holds its entries in the order in which their kinds first came up.
type Tally []TallyEntry

// Add counts one case, named as by fmt.Sprintf.
func (t *Tally) Add(kind Reason, format string, args ...any) {
	i := slices.IndexFunc(*t, func(entry TallyEntry) bool { return entry.Reason == kind })
	if i < 0 {
		i, *t = len(*t), append(*t, TallyEntry{Reason: kind})
	}
	entry := &(*t)[i]
	if entry.Count++; entry.Count <= keptNames {
		entry.Names = append(entry.Names, fmt.Sprintf(format, args...))
	}
}

// Of returns the cases of a kind, which may be none.
func (t Tally) Of(kind Reason) TallyEntry {
	if i := slices.IndexFunc(t, func(entry TallyEntry) bool { return entry.Reason == kind }); i >= 0 {
		return t[i]
	}
	return TallyEntry{Reason: kind}
}

// Counts returns the number of cases by code.
func (t Tally) Counts() map[string]int {
	counts := map[string]int{}
	for _, entry := range t {
		counts[entry.Code] += entry.Count
	}
	return counts
}

// Faults counts the cases that are not expected.
func (t Tally) Faults() (count int) {
	for _, entry := range t {
		if !entry.Expected {
			count += entry.Count
		}
	}
	return count
}

// WriteText lists the entries for a terminal. It writes nothing if there are none.
func (t Tally) WriteText(w io.Writer) {
	if len(t) > 0 {
		fmt.Fprintln(w, "\nLeft out")
	}
	for _, entry := range t {
		fmt.Fprintf(w, "  %d × %s\n      %s\n", entry.Count, entry.Message, entry.Examples())
	}
}
