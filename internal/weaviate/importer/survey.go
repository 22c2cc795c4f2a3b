package importer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"match2/internal/dataset/archive"
	"match2/internal/weaviate/duplicates"
)

// ErrOtherArchive is wrapped by the refusal of a file whose ids name other questions than the stored ones.
var ErrOtherArchive = errors.New("this seems to be another archive")

// survey is what the whole archive would do to the collection. It is taken before anything is written.
type survey struct {
	matched, unrelated int
	example            string
	// By part: how many of the archive's questions have it stored, and how many would lose it or its end.
	filled, lost map[string]int
}

// survey compares a batch with what is stored, and queues the questions that differ.
func (r *run) survey(ctx context.Context, batch []archive.Question, pending *queue) error {
	entries, err := r.lookUpAll(ctx, batch)
	if err != nil {
		return err
	}
	var settled []*entry
	for _, e := range entries {
		id := uuid.MustParse(QuestionUUID(e.ID))
		if r.seen[id] {
			e.refusal = fmt.Errorf("question %q: an earlier release gave that id to another question; "+
				"import into a new --collection", e.ID)
			settled = append(settled, e)
			continue
		}
		r.hasBodies = r.hasBodies || e.Body != "" && e.Visibility == archive.Public
		question := e.Question
		question.FormerID = "" // Its id is settled.
		r.observe(e)
		if e.underFormer {
			r.underFormer++
		}
		r.noteLinks(e)
		if (r.options.Prune || e.FormerID != "") && (e.Visibility == archive.Public || e.removed) {
			r.seen[id] = true
		}
		if r.change(e).Action == "" && (!r.options.Wordings || r.wordings != "" || e.Wordings == nil) {
			settled = append(settled, e)
		} else if err := pending.add(question); err != nil {
			return err
		}
	}
	r.count(settled)
	return nil
}

func (r *run) observe(e *entry) {
	s := &r.surveyed
	// A deleted question may have a placeholder for its title, such as "[deleted]".
	if e.stored != nil && (e.Visibility == archive.Public || strings.Contains(e.Title, " ")) {
		if s.matched++; e.isUnrelated() {
			s.unrelated++
			s.example = fmt.Sprintf("%s is %.60q, and would become %.60q", e.ID, e.storedText(titleProperty), e.Title)
		}
	}
	risks := r.judge(e)
	for _, part := range append(slices.Collect(maps.Keys(e.stored)), answerPart) {
		if e.storedText(part) != "" {
			s.filled[part]++
		}
	}
	if r.options.claimsWhole() {
		risks.shortened = append(risks.shortened, risks.doubtful...)
	}
	if r.options.Limit > 0 {
		risks.shortened = append(risks.shortened, risks.cutOff...)
	}
	for _, part := range risks.shortened {
		s.lost[part]++
	}
}

// judge adjusts an entry to what is stored for it.
func (r *run) judge(e *entry) risks {
	if e.Visibility != archive.Public {
		return e.hide(!slices.Contains(r.protected, wholePart))
	}
	e.keepTitle()
	return r.risksOf(e)
}

// checkSameArchive allows one question in fifty, and at least one, to be rewritten from scratch.
func (r *run) checkSameArchive() error {
	s := r.surveyed
	if s.unrelated <= max(r.options.Limit, s.matched/50, 1) {
		return nil
	}
	return fmt.Errorf("nothing was written, as %w: %d of its ids name unrelated questions in %s (%s); give it its own "+
		"--id-prefix or --collection, or pass --prune-limit %[2]d to replace them", ErrOtherArchive, s.unrelated,
		r.class.Class, s.example)
}

// excessiveLosses returns the parts that too many questions would lose. One may always go, as a file may hold just the
// question that changed. Kept values and links come and go, so for those it takes an emptied column.
func (r *run) excessiveLosses() (parts []string, err error) {
	for _, part := range slices.Sorted(maps.Keys(r.surveyed.lost)) {
		lost, filled := r.surveyed.lost[part], r.surveyed.filled[part]
		limit := max(1, r.options.limit(filled))
		comesAndGoes := !isText(part) && part != r.wordings && part != wholePart
		if lost <= limit || comesAndGoes && lost < filled || part == duplicates.BorrowedProperty {
			continue
		}
		parts = append(parts, part)
		loss := part + " was emptied or shortened"
		if part == wholePart {
			loss = "question was deleted for having an empty mark, as under Public or Published"
		}
		err = errors.Join(err,
			fmt.Errorf("no %s: the archive would do so to %d of the %d stored, "+
				"more than the limit of %d, so it may be cut short or lack their texts; if it is whole, "+
				"pass --prune-limit %[2]d",
				loss, lost, max(lost, filled), limit))
	}
	return parts, err
}

// protect holds back what the archive would lose without evidence.
func (r *run) protect(e *entry) {
	risks := r.judge(e)
	if len(risks.doubtful) > 0 && (!r.options.claimsWhole() || r.distrusted || r.isDamaged()) {
		e.hold(risks.doubtful...)
		r.partialThreads++
	}
	if len(risks.cutOff) > 0 && r.options.Limit == 0 {
		e.hold(risks.cutOff...)
		r.cutOff = true
		r.options.refuse(fmt.Errorf("question %q: the stored %s stays, as the file seems to be cut short there; "+
			"if it is not, pass --prune-limit 1", e.ID, strings.Join(risks.cutOff, " and ")))
	}
	for _, part := range slices.Concat(risks.shortened, risks.doubtful, risks.cutOff) {
		if slices.Contains(r.protected, part) {
			e.hold(part)
		}
	}
}

func (r *run) isDamaged() bool {
	return r.cutOff || r.options.Damaged != nil && r.options.Damaged()
}
