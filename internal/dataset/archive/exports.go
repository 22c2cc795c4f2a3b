package archive

import (
	"bytes"
	_ "embed"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"match2/internal/dataset/table"
)

// Columns are the user's names for a table's columns. An empty one is found by its usual names, and table.None is off.
type Columns struct{ ID, Question, Body, Answer, Duplicates, Wordings, Thread, Author, Time string }

// The columns of a table, which exports.yaml explains. The kept ones follow them.
const (
	idColumn = iota
	questionColumn
	bodyColumn
	answerColumn
	duplicatesColumn
	wordingsColumn
	formerIDColumn
	subjectColumn
	openingColumn
	askerColumn
	assigneeColumn
	threadColumn
	parentColumn
	acceptedColumn
	answerListColumn
	replyListColumn
	postListColumn
	repliesColumn
	replyAuthorsColumn
	articleColumn
	pullRequestColumn
	pairColumn
	restrictionColumn
	linksColumn
	linkKindColumn
	linkTargetColumn
	postText
	itemText
	postID
	postCommenter
	postAuthor
	postOwner
	postRole
	postPosition
	postTime
	postMarked
	postVotes
	postStaff
	postAutomatic
	postBotID
	postIncoming
	postKind
	chosenAuthorColumn
	chosenTextColumn
	marksColumn
	firstKeptColumn
)

// columnKeys are the columns' keys in exports.yaml, in the same order.
var columnKeys = strings.Fields(`id question body answer duplicates wordings formerID subject opening asker assignee
	thread parent accepted answerList replyList postList replies replyAuthors article pullRequest pair restriction links
	linkKind linkTarget text itemText postID commenter author owner role position time marked votes staff automatic
	botID incoming kind`)

// words is a list that is written with spaces between its items.
type words []string

func (w *words) UnmarshalText(text []byte) error {
	*w = strings.Fields(string(text))
	return nil
}

// has compares letters and digits alone.
func (w words) has(text string) bool {
	return len(text) <= 60 && slices.Contains(w, table.Letters(text))
}

type export struct {
	Name, Posts          string
	Signs, Public, Kinds words
	Columns, Markup      map[string]words
}

type knowledge struct {
	Columns, Words map[string]words
	Phrases        map[string][]string
	Person         words
	Exports        []export
}

//go:embed exports.yaml
var exportsFile []byte

var known = sync.OnceValue(func() *knowledge { return mustDecode[knowledge](exportsFile) })

func mustDecode[T any](file []byte) (decoded *T) {
	decoder := yaml.NewDecoder(bytes.NewReader(file))
	decoder.KnownFields(true)
	if err := decoder.Decode(&decoded); err != nil {
		panic(err)
	}
	return decoded
}

// isWord says whether the text is in one of the lists of words.
func isWord(list, text string) bool { return known().Words[list].has(text) }

func formats() (formats []table.Format) {
	for _, export := range known().Exports {
		format := table.Format{Signs: export.Signs, Names: map[int][]string{}}
		for key, names := range export.Columns {
			format.Names[slices.Index(columnKeys, key)] = names
		}
		formats = append(formats, format)
	}
	return formats
}

func (c Columns) wanted(kept []*Kept, isMark func(name string) bool) []table.Column {
	columns := make([]table.Column, firstKeptColumn)
	for i := range columns {
		columns[i].Extra = i > duplicatesColumn
	}
	for i, key := range columnKeys {
		columns[i].Names = known().Columns[key]
	}
	for _, i := range []int{askerColumn, assigneeColumn, postCommenter, postAuthor, postOwner} {
		columns[i].Names = slices.Clone(columns[i].Names)
		for _, role := range columns[i].Names {
			for _, detail := range known().Person {
				columns[i].Names = append(columns[i].Names, role+detail)
			}
		}
	}
	for _, i := range []int{answerListColumn, replyListColumn, postListColumn, linksColumn} {
		columns[i].Lists = true
	}
	for _, i := range []int{wordingsColumn, repliesColumn, replyAuthorsColumn} {
		columns[i].Numbered = true
	}
	choose := func(i int, chosen, flag string) { columns[i].Chosen, columns[i].Flag = chosen, flag }
	choose(idColumn, c.ID, "--id-column")
	choose(questionColumn, c.Question, "--question-column")
	choose(bodyColumn, c.Body, "--body-column")
	choose(answerColumn, c.Answer, "--answer-column")
	choose(duplicatesColumn, c.Duplicates, "--duplicates-column")
	choose(wordingsColumn, c.Wordings, "--wordings-column")
	choose(threadColumn, c.Thread, "--thread-column")
	choose(chosenAuthorColumn, c.Author, "--author-column")
	if isOff(c.Time) {
		columns[postTime].Names = nil
	} else {
		choose(postTime, c.Time, "--time-column")
	}
	// An answer such as "log.entries.text" may be in a list, whose items have their own marks.
	if dot := strings.LastIndexByte(c.Answer, '.'); dot > 0 {
		columns[answerListColumn].Names = append([]string{c.Answer[:dot]}, columns[answerListColumn].Names...)
		columns[chosenTextColumn].Names = []string{c.Answer[dot+1:]}
	}
	columns[questionColumn].Required, columns[questionColumn].Unless = true, [][]int{
		{threadColumn, postText, postAuthor}, {threadColumn, postText, postRole}, {parentColumn, postText, postAuthor},
		{threadColumn, postText, chosenAuthorColumn}, {idColumn, subjectColumn},
		{idColumn, answerListColumn}, {idColumn, replyListColumn}, {idColumn, postListColumn},
	}
	columns[answerColumn].Decisive, columns[answerColumn].Repeats = true, true
	columns[duplicatesColumn].Repeats, columns[marksColumn].Match = true, isMark
	for _, column := range kept {
		columns = append(columns, table.Column{Extra: true, Chosen: column.Column, Flag: "--keep"})
	}
	return columns
}

func isOff(chosen string) bool { return strings.EqualFold(chosen, table.None) }
