package archive

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"match2/internal/dataset/table"
	"match2/internal/dataset/textfile"
	"match2/internal/document"
)

// Stack Exchange's codes.
const (
	questionPost  = "1"
	answerPost    = "2"
	duplicateLink = "3"
)

// plantedQuestion is a made-up post, with its answer, that Stack Exchange has put into every site's dump since 2025.
const plantedQuestion = 1000000001

// dumpIndex joins questions to answers, which may lie anywhere in the file. The texts wait on disk.
type dumpIndex struct {
	texts     *textfile.Spill
	questions []indexedQuestion
	answers   []indexedAnswer
	links     map[int64][]int64
	hasLinks  bool
	deleted   int
	kept      []*Kept
	keptCells [][][]string // Of each kept attribute, its first values.
}

type indexedQuestion struct {
	id, acceptedAnswer int64
	line               int
	deleted            bool
	text               textfile.Span // The title, the body and the kept attributes, with NULs between.
}

type indexedAnswer struct {
	id, question, score int64
	text                textfile.Span
}

// dump reads posts, and PostLinks.xml if linksFolder is not nil and has one.
func (r *reading) dump(posts io.Reader, linksFolder fs.FS) error {
	texts, err := textfile.NewSpill()
	if err != nil {
		return err
	}
	defer texts.Discard()
	index := &dumpIndex{
		texts: texts, links: map[int64][]int64{}, kept: r.options.Keep,
		keptCells: make([][][]string, len(r.options.Keep)),
	}
	if err := r.xmlRows(posts, postsName, index.addPost); err != nil {
		return err
	}
	if err := r.links(linksFolder, index); err != nil {
		return err
	}
	slices.SortStableFunc(index.questions, func(a, b indexedQuestion) int { return cmp.Compare(a.id, b.id) })
	slices.SortFunc(index.answers, func(a, b indexedAnswer) int {
		return cmp.Or(cmp.Compare(a.question, b.question), cmp.Compare(b.score, a.score), cmp.Compare(a.id, b.id))
	})
	if missing := slices.IndexFunc(index.keptCells, func(cells [][]string) bool { return cells == nil }); missing >= 0 {
		return fmt.Errorf("--keep names %q, which no question has; a dump has such as Tags, Score and CreationDate",
			index.kept[missing].Column)
	}
	r.settleKept(func(kept int) [][]string { return index.keptCells[kept] })
	if index.deleted > 0 {
		r.note(fmt.Sprintf("posts left out as deleted: %d", index.deleted))
	}
	for i, entry := range index.questions {
		if i > 0 && index.questions[i-1].id == entry.id {
			err = badRow(postsName, entry.line,
				fmt.Errorf("the Id %d was already used; remove one of the rows", entry.id))
		} else {
			err = r.dumpQuestion(index, entry)
		}
		if err = r.skip(err); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) links(folder fs.FS, index *dumpIndex) error {
	if folder == nil {
		return nil
	}
	links, err := openDumpFile(folder, linksName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer closeInput(links)
	index.hasLinks = true
	return r.xmlRows(links, linksName, index.addLink)
}

func (d *dumpIndex) addPost(row *xmlRow) {
	deleted := row.text("DeletionDate") != ""
	d.deleted += count(deleted)
	switch row.required("PostTypeId") {
	case questionPost:
		entry := indexedQuestion{
			id: row.number("Id"), acceptedAnswer: row.optionalNumber("AcceptedAnswerId"), line: row.line,
			deleted: deleted,
		}
		if title := row.required("Title"); row.err == nil && entry.id != plantedQuestion {
			texts := []string{title, row.text("Body")}
			for i, kept := range d.kept {
				value := row.text(table.Letters(kept.Column))
				if texts = append(texts, value); value != "" && len(d.keptCells[i]) < table.SampleRows {
					d.keptCells[i] = append(d.keptCells[i], []string{value})
				}
			}
			entry.text = d.texts.Add(strings.Join(texts, "\x00"))
			d.questions = append(d.questions, entry)
		}
	case answerPost:
		entry := indexedAnswer{
			id: row.number("Id"), question: row.number("ParentId"), score: row.optionalNumber("Score"),
		}
		if body := row.text("Body"); row.err == nil && body != "" && !deleted {
			entry.text = d.texts.Add(body)
			d.answers = append(d.answers, entry)
		}
	}
}

func (d *dumpIndex) addLink(row *xmlRow) {
	if row.text("LinkTypeId") != duplicateLink {
		return
	}
	from, to := row.number("PostId"), row.number("RelatedPostId")
	if row.err == nil && from != to && !slices.Contains(d.links[from], to) {
		d.links[from] = append(d.links[from], to)
	}
}

func (r *reading) dumpQuestion(index *dumpIndex, entry indexedQuestion) error {
	text, err := index.texts.Get(entry.text)
	if err != nil {
		return err
	}
	answer, err := index.texts.Get(index.bestAnswer(entry))
	if err != nil {
		return err
	}
	texts := strings.Split(text, "\x00")
	question := Question{
		ID:     strconv.FormatInt(entry.id, 10),
		Title:  Tidy(texts[0]), // Titles are plain text.
		Body:   Tidy(document.HTMLToText(texts[1])),
		Answer: Tidy(document.HTMLToText(answer)),
		Lacks:  Parts{Duplicates: !index.hasLinks, Wordings: true},
	}
	if entry.deleted {
		question.Visibility = Private
	}
	for _, id := range index.links[entry.id] {
		question.Duplicates = append(question.Duplicates, strconv.FormatInt(id, 10))
	}
	if err := r.keep(&question, entry.line, func(kept int) []string { return texts[2+kept:][:1] }); err != nil {
		return err
	}
	return r.emit(question)
}

// bestAnswer is the accepted one, else the highest scored, else an empty span.
func (d *dumpIndex) bestAnswer(question indexedQuestion) (best textfile.Span) {
	first, _ := slices.BinarySearchFunc(d.answers, question.id, func(answer indexedAnswer, id int64) int {
		return cmp.Compare(answer.question, id)
	})
	for i := first; i < len(d.answers) && d.answers[i].question == question.id; i++ {
		if i == first || d.answers[i].id == question.acceptedAnswer {
			best = d.answers[i].text
		}
	}
	return best
}
