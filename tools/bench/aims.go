package bench

import (
	"fmt"

	"match2/internal/render"
)

const storedAimKB, onDiskAimKB = 12, 16

// aim bounds the ratio of two medians: that of the fastest of over, to that of under.
type aim struct {
	title  string
	over   []cell
	under  cell
	bound  float64
	atMost bool
}

func aimCell(name string) cell { return cell{name, aimSize, 1} }

var aims = []aim{
	{"Cached, against sentence-transformers", []cell{aimCell(sentenceTransformers)}, aimCell(cached), 150, false},
	{"The same for match2-v1, as in release 0.1.0", []cell{aimCell(sentenceTransformers)}, aimCell(cachedV1), 197, false},
	{
		"Cached, against the fastest cross-encoder over the question alone",
		[]cell{aimCell(questionInt8), aimCell(questionBatched), aimCell(questionFloat16)}, aimCell(cached), 5, false,
	},
	{"Uncached, against sentence-transformers", []cell{aimCell(sentenceTransformers)}, aimCell(uncached), 2, false},
	{"Hybrid query with a cached rerank, against without", []cell{aimCell(hybridRerank)}, aimCell(hybrid), 1.5, true},
	{"The same, with the vector from the client", []cell{aimCell(vectorRerank)}, aimCell(vector), 3, true},
	{"Cached, 1,000 candidates against 100", []cell{{cached, longSize, 1}}, cell{cached, shortSize, 1}, 11, true},
	{"Cached beside an uncached client, against alone", []cell{aimCell(besideUncached)}, aimCell(cached), 5, true},
	{"The same beside small uncached queries", []cell{aimCell(besideSmall)}, aimCell(cached), 5, true},
	{"The same beside the cross-encoder", []cell{aimCell(besideCrossEncoder)}, aimCell(cached), 5, true},
}

// judge returns the aim, the figures and the verdict. A rival that was left out of the run is passed over,
// but one that failed might have been the fastest.
func (a aim) judge(results map[cell]*result) (wanted, figures, verdict string) {
	if wanted = fmt.Sprintf("%v times as fast", a.bound); a.atMost {
		wanted = fmt.Sprintf("at most %v times as long", a.bound)
	}
	var over float64
	var fastest cell
	for _, c := range a.over {
		if r := results[c]; r != nil && (fastest == cell{} || r.latency().P50 < over) {
			over, fastest = r.latency().P50, c
		}
	}
	if over == 0 || results[a.under] == nil || results[a.under].latency().P50 == 0 {
		return wanted, render.None, "not measured"
	}
	under := results[a.under].latency().P50
	ratio := over / under
	figures = fmt.Sprintf("%.2f (`%s` %s ms / `%s` %s ms)", ratio, fastest.name, figure(over), a.under.name, figure(under))
	return wanted, figures, metOrMissed(a.atMost && ratio <= a.bound || !a.atMost && ratio >= a.bound)
}

func metOrMissed(met bool) string {
	if met {
		return "met"
	}
	return "missed"
}

func aimsTable(results map[cell]*result, stored storage) render.Table {
	table := render.Table{
		Title: "Aims", Head: []string{"", "Aim", "Measured", "Verdict"},
		Note: fmt.Sprintf("Ratios of medians, at one client and, unless stated, %d candidates. "+
			"The sizes are means over up to %d of the archive's questions: of their encodings, and of a new store's files with its index.", aimSize, storedSample),
	}
	for _, a := range aims {
		wanted, figures, verdict := a.judge(results)
		table.Add(a.title, wanted, figures, verdict)
	}
	addSize := func(title string, bytes, aimKB float64) {
		table.Add(title, fmt.Sprintf("at most %v KB", aimKB), figure(bytes/1000)+" KB", metOrMissed(bytes/1000 <= aimKB))
	}
	addSize("Stored for an answered title", stored.encoded, storedAimKB)
	addSize("The same on disk", stored.onDisk, onDiskAimKB)
	return table
}
