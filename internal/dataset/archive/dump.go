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

	"match2/internal/document"
)

// Stack Exchange's codes.
const (
	questionPost  = "1"
	answerPost    = "2"
	duplicateLink = "3"
)

// dumpIndex joins questions to answers, which may lie anywhere in the file. The texts wait on disk.
type dumpIndex struct {
	texts     *spill
	questions []indexedQuestion
	answers   []indexedAnswer
	links     map[int64][]int64
}

type indexedQuestion struct {
	id, acceptedAnswer int64
	line               int
	text               span // The title, a NUL, the body.
}

type indexedAnswer struct {
	id, question, score int64
	text                span
}

// dump reads posts, and PostLinks.xml if linksFolder is not nil and has one.
func (r *reading) dump(posts io.Reader, linksFolder fs.FS) error {
	texts, err := newSpill()
	if err != nil {
		return err
	}
	defer texts.discard()
	index := &dumpIndex{texts: texts, links: map[int64][]int64{}}
	if err := r.xmlRows(posts, postsName, index.addPost); err != nil {
		return err
	}
	if err := r.links(linksFolder, index); err != nil {
		return err
	}
	if err := texts.flush(); err != nil {
		return err
	}
	slices.SortStableFunc(index.questions, func(a, b indexedQuestion) int { return cmp.Compare(a.id, b.id) })
	slices.SortFunc(index.answers, func(a, b indexedAnswer) int {
		return cmp.Or(cmp.Compare(a.question, b.question), cmp.Compare(b.score, a.score), cmp.Compare(a.id, b.id))
	})
	if r.options.OnTotal != nil {
		r.options.OnTotal(len(index.questions))
	}
	for i, entry := range index.questions {
		var question Question
		if i > 0 && index.questions[i-1].id == entry.id {
			err = badRow(postsName, entry.line, fmt.Errorf("the Id %d was already used; remove one of the rows", entry.id))
		} else if question, err = index.question(entry); err == nil {
			err = r.emit(question)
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
	return r.xmlRows(links, linksName, index.addLink)
}

func (d *dumpIndex) addPost(row *xmlRow) {
	switch row.required("PostTypeId") {
	case questionPost:
		entry := indexedQuestion{id: row.number("Id"), acceptedAnswer: row.optionalNumber("AcceptedAnswerId"), line: row.line}
		if title := row.required("Title"); row.err == nil {
			entry.text = d.texts.add(title + "\x00" + row.text("Body"))
			d.questions = append(d.questions, entry)
		}
	case answerPost:
		entry := indexedAnswer{id: row.number("Id"), question: row.number("ParentId"), score: row.optionalNumber("Score")}
		if body := row.text("Body"); row.err == nil && body != "" {
			entry.text = d.texts.add(body)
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

func (d *dumpIndex) question(entry indexedQuestion) (Question, error) {
	text, err := d.texts.get(entry.text)
	if err != nil {
		return Question{}, err
	}
	answer, err := d.texts.get(d.bestAnswer(entry))
	if err != nil {
		return Question{}, err
	}
	title, body, _ := strings.Cut(text, "\x00")
	question := Question{
		ID:     strconv.FormatInt(entry.id, 10),
		Title:  tidy(title), // Titles are plain text.
		Body:   tidy(document.HTMLToText(body)),
		Answer: tidy(document.HTMLToText(answer)),
	}
	for _, id := range d.links[entry.id] {
		question.Duplicates = append(question.Duplicates, strconv.FormatInt(id, 10))
	}
	return question, nil
}

// bestAnswer is the accepted one, else the highest scored, else an empty span.
func (d *dumpIndex) bestAnswer(question indexedQuestion) span {
	first, found := slices.BinarySearchFunc(d.answers, question.id, func(answer indexedAnswer, id int64) int {
		return cmp.Compare(answer.question, id)
	})
	if !found {
		return span{}
	}
	for _, answer := range d.answers[first:] {
		if answer.question != question.id {
			break
		}
		if answer.id == question.acceptedAnswer {
			return answer.text
		}
	}
	return d.answers[first].text
}
