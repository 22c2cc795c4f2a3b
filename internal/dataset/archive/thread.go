package archive

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"match2/internal/dataset/table"
)

// thread is a question with what was written under it, whether that came as a list, as columns or as rows.
type thread struct {
	body   string   // The question's own text, if the file has it apart from the posts.
	askers []string // Each name and id of the one who asked, if known.
	// opens says that the first post is the question, unless the body or the asker shows otherwise.
	opens    bool
	accepted string // The id of the post that the question marks as its answer.
	posts    []post
}

type post struct {
	id, text       string
	authors        []string // Each name and id of its author.
	position, time string
	marked         bool // As the answer.
	unseen         bool // A private note, an event, or a bot's.
	incoming       bool // From the customer's side, whoever wrote it.
}

// settle returns the question's body and its answer: the marked reply, else the first public reply
// by someone other than the asker. Only the texts that it needs go through clean.
func (t thread) settle(clean func(string) string) (body, answer string) {
	posts := slices.DeleteFunc(t.posts, func(p post) bool { return p.unseen || UnlessPlaceholder(p.text) == "" })
	body, askers := t.body, t.askers
	if len(posts) > 0 && !posts[0].marked {
		first := posts[0]
		repeatsBody := body != "" && slices.Equal(strings.Fields(clean(first.text)), strings.Fields(body))
		if repeatsBody || body == "" && (t.opens || first.isBy(askers)) {
			// An agent may open a ticket for a customer, and then answer it.
			if !slices.ContainsFunc(posts, func(p post) bool { return p.isBy(askers) }) && (t.opens || len(askers) == 0) {
				askers = first.authors
			}
			if posts = posts[1:]; !repeatsBody {
				body = clean(first.text)
			}
		}
	}
	for _, isAnswer := range []func(post) bool{
		func(p post) bool { return p.marked || t.accepted != "" && p.id == t.accepted },
		func(p post) bool { return !p.incoming && !p.isBy(askers) },
	} {
		for _, reply := range posts {
			if isAnswer(reply) {
				if answer = clean(reply.text); answer != "" {
					return body, answer
				}
			}
		}
	}
	return body, ""
}

func (p post) isBy(people []string) bool {
	return slices.ContainsFunc(p.authors, func(author string) bool {
		return slices.ContainsFunc(people, func(other string) bool { return strings.EqualFold(ParseID(author), ParseID(other)) })
	})
}

// postOf reads a row, or an item of a row's list.
func postOf(row table.Row, textColumn int) post {
	p := post{
		id: ParseID(row.Text(postID)), text: row.Text(textColumn), authors: firstList(row, postCommenter, postWriter, postAuthor, postRole),
		position: row.Text(postPosition), time: row.Text(postTime),
		marked:   slices.ContainsFunc(row.List(postMarked), isYes),
		incoming: slices.ContainsFunc(row.List(postIncoming), isIncoming),
	}
	p.unseen = isPrivate(row) || isEvent(row) || slices.ContainsFunc(p.authors, isBot) ||
		UnlessPlaceholder(row.Text(postBot)) != "" || eventText.MatchString(p.text)
	return p
}

// firstList returns the values of the first of the columns that has any.
func firstList(row table.Row, columns ...int) []string {
	for _, column := range columns {
		if values := row.List(column); len(values) > 0 {
			return values
		}
	}
	return nil
}

func isIncoming(text string) bool { return isYes(text) || incomingWords[strings.ToLower(text)] }

func isPrivate(row table.Row) bool {
	if slices.ContainsFunc(row.List(postHidden), isYes) || slices.ContainsFunc(row.List(postPrivate), isYes) ||
		slices.ContainsFunc(row.List(postPublic), isNo) || row.Text(postAudience) != "" {
		return true
	}
	// Discourse's small actions and whispers, and Stack Exchange's wikis, come after 1 and 2.
	if code, _ := strconv.Atoi(row.Text(postKindCode)); code > 2 {
		return true
	}
	// A "note" is private, unless a flag of its own says whether it is.
	flagged := row.Text(postPublic) != "" || row.Text(postPrivate) != ""
	return slices.ContainsFunc(row.List(postKind), func(kind string) bool {
		return unseenKinds[letters(kind)] && !(flagged && letters(kind) == "note")
	})
}

func isEvent(row table.Row) bool {
	return slices.ContainsFunc(row.List(postKind), func(kind string) bool { return eventKinds[letters(kind)] })
}

func isBot(author string) bool {
	return strings.HasSuffix(author, "[bot]") || botNames[letters(author)]
}

// signed is a cell that tells its date and author before its text, as Jira's comments do.
var signed = regexp.MustCompile(`^[^;\n]{0,30}\d[:/.-]\d\d[^;\n]{0,30};([^;\n]{0,200});`)

// postsInCells reads a row that has a cell for each reply.
func postsInCells(row table.Row, column int) (posts []post) {
	cells := row.Cells(column)
	beside := func(other, i int) string {
		if len(row.Cells(other)) != len(cells) {
			return ""
		}
		return row.Cells(other)[i]
	}
	for i, text := range cells {
		reply := post{text: text, unseen: isNo(beside(replyPublicColumn, i)) || isYes(beside(replyHiddenColumn, i))}
		author := beside(replyAuthorsColumn, i)
		if signature := signed.FindStringSubmatch(text); signature != nil {
			author, reply.text = strings.TrimSpace(signature[1]), strings.TrimSpace(text[len(signature[0]):])
		}
		if author != "" {
			reply.authors, reply.unseen = []string{author}, reply.unseen || isBot(author)
		}
		posts = append(posts, reply)
	}
	return posts
}

// inOrder sorts items by their posts' numbers, else by their times, as some exports start with the newest.
// Where neither can be read for all, the file's order stands.
func inOrder[T any](items []T, postOf func(T) post) []T {
	if len(items) < 2 {
		return items
	}
	for _, rankOf := range []func(post) (float64, error){
		func(p post) (float64, error) { return strconv.ParseFloat(p.position, 64) },
		func(p post) (float64, error) {
			moment, err := parseDate(p.time)
			return float64(moment.UnixMicro()), err
		},
	} {
		var ranks []float64
		var order []int
		for i, item := range items {
			rank, err := rankOf(postOf(item))
			if err != nil {
				break
			}
			ranks, order = append(ranks, rank), append(order, i)
		}
		if len(ranks) < len(items) {
			continue
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(ranks[a], ranks[b]) })
		sorted := make([]T, len(items))
		for i, from := range order {
			sorted[i] = items[from]
		}
		return sorted
	}
	return items
}
