package compare

import (
	"bytes"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
)

// QrelsFile names the labels among the TREC files.
const QrelsFile = "qrels"

var breaksFields = regexp.MustCompile(`[%\pZ\pC]`)

func trecID(id string) string { return breaksFields.ReplaceAllStringFunc(id, url.PathEscape) }

// TREC returns a run file for each arm, and the labels as QrelsFile, by file name. A run's scores only
// count down, because trec_eval rounds scores and breaks ties by id, which would change the order.
func (r *Report) TREC() map[string][]byte {
	files := map[string][]byte{}
	for _, arm := range r.Arms {
		var run bytes.Buffer
		for _, query := range r.Queries {
			for i, position := range query.order(arm.Name) {
				fmt.Fprintf(&run, "%s Q0 %s %d %d %s\n",
					trecID(query.ID), trecID(query.Candidates[position]), i+1, len(query.Candidates)-i, arm.Name)
			}
		}
		files[arm.Name+".run"] = run.Bytes()
	}
	for _, query := range r.Queries {
		if len(query.Duplicates) == 0 {
			continue // It has no part in the ranking metrics.
		}
		for _, id := range slices.Sorted(maps.Keys(query.grades)) {
			files[QrelsFile] = fmt.Appendf(files[QrelsFile], "%s 0 %s %d\n", trecID(query.ID), trecID(id),
				query.grades[id])
		}
	}
	return files
}
