package importer

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"match2/internal/dataset/archive"
	"match2/internal/dataset/textfile"
	"match2/internal/document"
	"match2/internal/language"
	"match2/internal/weaviate/duplicates"
)

// survey is what the whole archive would do to the collection. It is taken before anything is written.
type survey struct {
	pending      textfile.Spill // The questions that differ.
	pendingCount int
	seen         map[uuid.UUID]bool // The archive's questions, where pruning or former ids need them.
	language     language.Profile

	hasBodies, hasWordings bool
	mayLink                bool // The archive can change which questions are duplicates, or their texts.
	underFormer            int  // Questions found under their former ids.
	matched, unrelated     int
	example                string
	// By part: how many of the archive's questions have it stored, and how many would lose it or its end.
	filled, lost map[string]int
}

// pendingQuestion has the fields that a question's own JSON leaves out.
type pendingQuestion struct {
	Question archive.Question
	Evidence archive.Evidence
}

// surveyBatch compares questions with what is stored, and sets aside those that differ.
func (r *run) surveyBatch(_ context.Context, batch []*entry) error {
	var titles []string
	for _, e := range batch {
		if r.seen[seenKey(e.ID)] {
			e.refusal = fmt.Errorf("question %q: an earlier release gave that id to another question; "+
				"import into a new --collection", e.ID)
			r.count(e)
			continue
		}
		pending := pendingQuestion{e.Question, e.Evidence}
		pending.Evidence.FormerID = "" // Its id is settled.
		if r.observe(e); e.Visibility == archive.Public {
			titles = append(titles, e.Title)
			r.hasBodies, r.hasWordings = r.hasBodies || e.Body != "", r.hasWordings || e.Wordings != nil
		}
		if e.change().Action == "" && (!r.wantsWordings() || r.wordings != "" || e.Wordings == nil) {
			r.count(e)
			continue
		}
		r.pendingCount++
		if err := json.NewEncoder(&r.pending).Encode(pending); err != nil {
			return err
		}
	}
	r.language.Add(titles)
	return nil
}

func (r *run) readPending(yield func(archive.Question, error) bool) {
	decoder := json.NewDecoder(bufio.NewReaderSize(r.pending.All(), 1<<20))
	for range r.pendingCount {
		var next pendingQuestion
		err := decoder.Decode(&next)
		if next.Question.Evidence = next.Evidence; !yield(next.Question, err) {
			return
		}
	}
}

func (r *run) observe(e *entry) {
	// A deleted question may have a placeholder for its title, such as "[deleted]".
	if e.stored != nil && (e.Visibility == archive.Public || strings.Contains(e.Title, " ")) {
		if r.matched++; e.isUnrelated() {
			r.unrelated++
			r.example = fmt.Sprintf("%s is %.60q, and would become %.60q", e.ID, e.storedText(titleProperty), e.Title)
		}
	}
	for part, risk := range r.compare(e) {
		if risk == shortened || risk == doubtful && r.claimsWhole() || risk == cutOff && r.Limit > 0 {
			r.lost[part]++
		}
	}
	for _, part := range append(slices.Collect(maps.Keys(e.stored)), answerPart) {
		if e.storedText(part) != "" {
			r.filled[part]++
		}
	}
	if e.underFormer {
		r.underFormer++
	}
	r.mayLink = r.mayLink || e.stored[document.LinksProperty] != nil || e.stored[duplicates.BorrowedProperty] != nil
	if (r.Prune || e.FormerID != "") && (e.Visibility == archive.Public || e.removed) {
		r.seen[seenKey(e.ID)] = true
	}
}

// checkSameArchive allows one question in fifty, and at least one, to be rewritten from scratch.
func (r *run) checkSameArchive() error {
	if r.unrelated <= max(r.Limit, r.matched/50, 1) {
		return nil
	}
	return fmt.Errorf("nothing was written, as this seems to be another archive: %d of its ids name unrelated "+
		"questions in %s (%s); give it its own --id-prefix or --collection, "+
		"or pass --prune-limit %[1]d to replace them", r.unrelated, r.class.Class, r.example)
}

// findExcessiveLosses protects the parts that too many questions would lose. One may always go, as a file may hold just
// the question that changed. Kept values and links come and go, so for those it takes an emptied column.
func (r *run) findExcessiveLosses() (err error) {
	for _, part := range slices.Sorted(maps.Keys(r.lost)) {
		lost, filled := r.lost[part], r.filled[part]
		limit := max(1, r.limit(filled))
		comesAndGoes := !isText(part) && part != r.wordings && part != wholePart
		if lost <= limit || comesAndGoes && lost < filled || part == duplicates.BorrowedProperty {
			continue
		}
		r.protected = append(r.protected, part)
		loss := part + " was emptied or shortened"
		if part == wholePart {
			loss = "question was deleted for having an empty mark, as under Public or Published"
		}
		err = errors.Join(err, fmt.Errorf("no %s: the archive would do so to %d of the %d stored, more than the limit "+
			"of %d, so it may be cut short or lack their texts; if it is whole, pass --prune-limit %[2]d",
			loss, lost, max(lost, filled), limit))
	}
	return err
}

// protect holds back what the archive would lose without evidence.
func (r *run) protect(e *entry) {
	held := map[risk][]string{}
	isWhole := r.claimsWhole() && !r.distrusted && !r.damaged
	for part, risk := range r.compare(e) {
		if risk == doubtful && !isWhole || risk == cutOff && r.Limit == 0 {
			held[risk] = append(held[risk], part)
		}
		if slices.Contains(held[risk], part) || slices.Contains(r.protected, part) {
			delete(e.changes, part)
		}
	}
	if r.partialThreads += min(1, len(held[doubtful])); held[cutOff] != nil {
		r.damaged = true
		slices.Sort(held[cutOff])
		r.Status.Skip(fmt.Errorf("question %q: the stored %s stays, as the file seems to be cut short there; "+
			"if it is not, pass --prune-limit 1", e.ID, strings.Join(held[cutOff], " and ")))
	}
}
