package archive

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bodgit/sevenzip"

	"match2/internal/dataset/table"
	"match2/internal/dataset/textfile"
	"match2/internal/document"
)

const (
	postsName, linksName = "Posts.xml", "PostLinks.xml"
	postAttributes       = "Id PostTypeId ParentId AcceptedAnswerId Score Title Body DeletionDate"
	// Stack Exchange's codes.
	questionPost, answerPost, duplicateLink = "1", "2", "3"
	// plantedQuestion is a made-up post that Stack Exchange has put into every site's dump since 2025.
	plantedQuestion = 1000000001
)

func (r *reading) dumpFolder(postsFolder, linksFolder fs.FS) error {
	posts, err := openDumpFile(postsFolder, postsName)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("it has no Posts.xml; give a Stack Exchange dump's folder or .7z, or a table's file")
	} else if err != nil {
		return err
	}
	defer posts.Close()
	return r.dump(posts, linksFolder)
}

func (r *reading) sevenZip(content io.Reader, location string) error {
	posts, err := openSevenZip(content, location)
	links := posts
	// Stack Overflow's dump has one archive for each table.
	if site, split := strings.CutSuffix(location, "-Posts.7z"); split && err == nil {
		if file, missing := os.Open(site + "-PostLinks.7z"); missing == nil {
			defer file.Close()
			links, err = openSevenZip(file, file.Name())
		}
	}
	if err != nil {
		return fmt.Errorf("the 7z archive is damaged or cut short (%w); download it again", err)
	}
	return r.dumpFolder(posts, links)
}

// openSevenZip stores a stream first, as the index of a 7z is at its end.
func openSevenZip(content io.Reader, location string) (fs.FS, error) {
	if strings.EqualFold(path.Ext(location), ".7z") {
		return sevenzip.OpenReader(location)
	}
	var stored textfile.Spill
	size, err := io.Copy(&stored, content)
	if err != nil {
		return nil, err
	}
	return sevenzip.NewReader(&stored, size)
}

// openDumpFile looks in the folder, and in its subfolder if it holds nothing else.
func openDumpFile(folder fs.FS, name string) (fs.File, error) {
	for dir := "."; folder != nil; {
		entries, err := fs.ReadDir(folder, dir)
		for _, entry := range entries {
			if isDumpFile(entry.Name(), name) {
				return folder.Open(path.Join(dir, entry.Name()))
			}
		}
		if len(entries) != 1 || !entries[0].IsDir() {
			return nil, cmp.Or(err, fs.ErrNotExist)
		}
		dir = path.Join(dir, entries[0].Name())
	}
	return nil, fs.ErrNotExist
}

func isDumpFile(actual, name string) bool {
	return strings.EqualFold(actual, name) || strings.EqualFold(actual, name+".gz")
}

// dumpPost is a question or an answer, which may lie anywhere in the file. Its row waits on disk.
type dumpPost struct {
	question, id, score int64
	row                 textfile.Span
}

// dump reads posts, and PostLinks.xml if linksFolder is not nil and has one.
func (r *reading) dump(file io.Reader, linksFolder fs.FS) error {
	links, err := r.dumpLinks(linksFolder)
	if err != nil {
		return fmt.Errorf("%s: %w", linksName, err)
	}
	rows, err := r.openDump(file, r.options.Keep, postAttributes)
	if err != nil {
		return err
	}
	defer rows.Close()
	r.settleKept(rows.Sample)
	var posts []dumpPost
	deleted := 0
	err = r.each(rows.Rows, func(row table.Row) error {
		kind, isDeleted := row.Text("PostTypeId"), row.Text("DeletionDate") != ""
		deleted += count(isDeleted)
		if isAnswer := kind == answerPost && !isDeleted && row.Text("Body") != ""; kind != questionPost && !isAnswer {
			return nil
		}
		next, err := dumpPostOf(row)
		if err == nil && next.question != plantedQuestion {
			next.row = rows.SetAside(row)
			posts = append(posts, next)
		}
		return err
	})
	if err != nil {
		return err
	}
	if deleted > 0 {
		r.note("posts left out as deleted: %d", deleted)
	}
	slices.SortStableFunc(posts, func(a, b dumpPost) int {
		return cmp.Or(cmp.Compare(a.question, b.question), cmp.Compare(b.score, a.score), cmp.Compare(a.id, b.id))
	})
	for i, question := range posts {
		if question.id != question.question {
			continue
		}
		row, err := rows.Fetch(question.row)
		answer := rows.NewRow(nil)
		for j := i + 1; err == nil && j < len(posts) && posts[j].question == question.id; j++ {
			isAccepted := strconv.FormatInt(posts[j].id, 10) == row.Text("AcceptedAnswerId")
			if posts[j].id != question.id && (answer.Line == 0 || isAccepted) {
				answer, err = rows.Fetch(posts[j].row)
			}
		}
		if err == nil && i > 0 && posts[i-1].id == question.id {
			err = &table.RowError{Line: row.Line, Err: errors.New("its Id was already used; remove one of the rows")}
		} else if err == nil {
			err = r.dumpQuestion(row, answer, links)
		}
		if err = r.skip(err); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) openDump(file io.Reader, keep []*Kept, attributes string) (*table.Table, error) {
	columns := keptColumns(keep)
	for name := range strings.FieldsSeq(attributes) {
		columns = append(columns, table.Column{Key: name, Names: name})
	}
	return table.Open(file, table.Options{Columns: columns, Encoding: r.options.Encoding})
}

// dumpPostOf gives a question the highest score, so that it is sorted before its answers.
func dumpPostOf(row table.Row) (p dumpPost, err error) {
	p.id, err = strconv.ParseInt(row.Text("Id"), 10, 64)
	if p.question, p.score = p.id, math.MaxInt64; row.Text("PostTypeId") == answerPost && err == nil {
		p.score, _ = strconv.ParseInt(row.Text("Score"), 10, 64)
		p.question, err = strconv.ParseInt(row.Text("ParentId"), 10, 64)
	}
	if err != nil || p.question == p.id && row.Text("Title") == "" {
		err = errors.New("a post needs a whole number as its Id, and a Title or a ParentId; fix or remove the row")
		return p, &table.RowError{Line: row.Line, Err: err}
	}
	return p, nil
}

func (r *reading) dumpQuestion(row, answer table.Row, links map[string][]string) error {
	question := Question{
		ID: row.Text("Id"), Title: Tidy(row.Text("Title")), Duplicates: links[row.Text("Id")],
		Body: Tidy(document.HTMLToText(row.Text("Body"))), Answer: Tidy(document.HTMLToText(answer.Text("Body"))),
	}
	if question.Lacks = (Parts{Duplicates: links == nil, Wordings: true}); row.Text("DeletionDate") != "" {
		question.Visibility = Private
	}
	if err := r.keep(&question, row); err != nil {
		return err
	}
	return r.emit(question)
}

// dumpLinks returns the ids that each question repeats, or nil if the dump has no file of links.
func (r *reading) dumpLinks(folder fs.FS) (map[string][]string, error) {
	file, err := openDumpFile(folder, linksName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	rows, err := r.openDump(file, nil, "PostId RelatedPostId LinkTypeId")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	links := map[string][]string{}
	for row, err := range rows.Rows {
		if err != nil && r.skip(fmt.Errorf("%s: %w", linksName, err)) != nil {
			return nil, err
		}
		from, to := row.Text("PostId"), row.Text("RelatedPostId")
		if row.Text("LinkTypeId") == duplicateLink && from != to && !slices.Contains(links[from], to) {
			links[from] = append(links[from], to)
		}
	}
	return links, nil
}
