package archive

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"match2/internal/dataset/table"
)

// Columns are the user's names for a table's columns. An empty one is found by its usual names, and table.None is off.
type Columns struct{ ID, Question, Body, Answer, Duplicates, Wordings, Thread, Author, Time string }

// words is a set that is written with spaces between its items.
type words map[string]bool

func (w *words) UnmarshalText(text []byte) error {
	*w = words{}
	for word := range strings.FieldsSeq(string(text)) {
		(*w)[word] = true
	}
	return nil
}

// export is a known one. exports.yaml explains its fields.
type export struct {
	table.Format        `yaml:",inline"`
	Name, Posts, Public string
	Kinds               words
	Markup              map[string]string
}

// knowledge is the content of exports.yaml and marks.yaml.
type knowledge struct {
	Columns map[string]string
	Phrases map[string][]string
	Words   map[string]words
	Person  string
	Exports []export
	Marks   vocabulary `yaml:",inline"`
}

var (
	//go:embed exports.yaml
	exportsFile string
	//go:embed marks.yaml
	marksFile string
)

var known = sync.OnceValue(func() (k *knowledge) {
	decoder := yaml.NewDecoder(strings.NewReader(exportsFile + marksFile))
	decoder.KnownFields(true)
	if err := decoder.Decode(&k); err != nil {
		panic(err)
	}
	return k
})

// isWord says whether the text is in one of the lists of words. It compares letters and digits alone.
func isWord(list, text string) bool {
	return len(text) <= 60 && known().Words[list][table.Letters(text)]
}

// tableOptions asks for each column of exports.yaml, under its key there.
func (o Options) tableOptions() table.Options {
	c := o.Columns
	// Of these, each name serves only the first that has it.
	main := []string{"id", "question", "body", "answer", "duplicates"}
	chosen := map[string]string{
		"id": c.ID, "question": c.Question, "body": c.Body, "answer": c.Answer, "duplicates": c.Duplicates,
		"wordings": c.Wordings, "thread": c.Thread, "author": c.Author, "time": c.Time,
	}
	columns := map[string]*table.Column{}
	for key, names := range known().Columns {
		columns[key] = &table.Column{
			Key: key, Names: names, Chosen: chosen[key], Flag: "--" + key + "-column",
			Extra:    !slices.Contains(main, key),
			Numbered: key == "wordings" || key == "replies" || key == "replyAuthors",
			Repeats:  key == "answer" || key == "duplicates", Decisive: key == "answer",
		}
	}
	for _, key := range []string{"asker", "assignee", "commenter", "poster", "owner"} {
		for role := range strings.FieldsSeq(columns[key].Names) {
			columns[key].Names += " " + role + strings.ReplaceAll(known().Person, " ", " "+role)
		}
	}
	// An answer such as "log.entries.text" may be in a list, whose items have their own marks.
	if dot := strings.LastIndexByte(c.Answer, '.'); dot > 0 {
		path := strings.ReplaceAll(c.Answer, " ", "_")
		columns["answers"].Names = path[:dot] + table.ListMark + " " + columns["answers"].Names
		columns["chosenText"].Names = path[dot+1:]
	}
	columns["question"].Required, columns["question"].Unless = true, [][]string{
		{"thread", "text", "poster"}, {"thread", "text", "role"}, {"thread", "text", "author"},
		{"parent", "text", "poster"}, {"id", "subject"}, {"id", "answers"}, {"id", "comments"}, {"id", "posts"},
	}
	options := table.Options{Columns: keptColumns(o.Keep), Encoding: o.Encoding, Delimiter: o.Delimiter, Sheet: o.Sheet}
	for _, key := range slices.Concat(main, slices.Sorted(maps.Keys(columns))) {
		if columns[key] != nil {
			options.Columns, columns[key] = append(options.Columns, *columns[key]), nil
		}
	}
	for _, export := range known().Exports {
		options.Formats = append(options.Formats, export.Format)
	}
	return options
}

func keptColumns(keep []*Kept) (columns []table.Column) {
	for _, kept := range keep {
		columns = append(columns, table.Column{Key: kept.key(), Extra: true, Chosen: kept.Column, Flag: "--keep"})
	}
	return columns
}

func isOff(chosen string) bool { return strings.EqualFold(chosen, table.None) }
