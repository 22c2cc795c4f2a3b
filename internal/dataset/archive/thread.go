package archive

import (
	"cmp"
	"hash/crc64"
	"slices"

	"match2/internal/dataset/table"
)

// Thread tells an importer how far to trust a body and an answer that were picked from posts.
// The file may hold only the latest of those, or be cut short.
type Thread struct {
	Public, Private []uint64 // The digests of the posts' texts.
	// Guessed says that the body is just the earliest post in the file.
	Guessed bool
	// Final says that no post which the file may lack could be a better answer, provided that the body is right.
	Final bool
	// Marked says that the file marks the answer as such.
	Marked bool
	// Whole says that the file has all the posts.
	Whole bool
}

var digestTable = crc64.MakeTable(crc64.ECMA)

func postDigest(text string) uint64 { return crc64.Checksum([]byte(text), digestTable) }

// Has says whether one of the posts has this text.
func (t *Thread) Has(text string) bool {
	return slices.Contains(t.Public, postDigest(text)) || t.Hides(text)
}

// Hides says whether only private posts have this text.
func (t *Thread) Hides(text string) bool {
	return text != "" && slices.Contains(t.Private, postDigest(text)) && !slices.Contains(t.Public, postDigest(text))
}

// discussion is a question with what was written under it, whether that came as a list, as columns or as rows.
type discussion struct {
	askers, assignees []string // Each of their names and ids, if known.
	opens             bool     // The first post is the question, unless there is a body.
	answers           bool     // The posts are all answers, even the asker's.
	accepted          string   // The id of the post that the question marks as its answer.
	inOrder           bool     // Cutting the file short would take the latest posts.
	posts             []post
}

// settle gives the question its body, if that is a post, and its answer.
func (t *tableReading) settle(q *Question, d discussion, head table.Row) {
	q.Thread, d.assignees, d.accepted = &Thread{}, head.List("assignee"), ParseID(head.Text("accepted"))
	var posts []post
	for i, p := range d.posts {
		digests := []uint64{postDigest(p.text), postDigest(Tidy(p.written))} // The first release kept some markup.
		switch digests = slices.Compact(digests); p.visibility {
		case Public:
			q.Thread.Public = append(q.Thread.Public, digests...)
		case Private:
			q.Thread.Private = append(q.Thread.Private, digests...)
		}
		// A first post that was deleted may have lost its text.
		if (!p.automatic || p.marked) && (p.text != "" || i == 0 && p.visibility == Private) {
			posts = append(posts, p)
		}
	}
	opened := len(posts) > 0 && !d.answers && d.open(q, posts)
	if opened {
		posts = posts[1:]
	} else if d.opens && q.Body == "" {
		q.Lacks.Body = true
	}
	posts = slices.DeleteFunc(posts, func(p post) bool {
		t.hiddenPosts += count(p.visibility != Public && q.Visibility == Public)
		return p.visibility != Public
	})
	best, worth := d.best(posts)
	q.Answer, q.Thread.Marked = best.text, best.marked
	// With marks, staff or votes, a later post may be the better one.
	isTop := !slices.ContainsFunc(d.posts, func(p post) bool {
		return p.row.Has("marked", "votes", "accepted") ||
			!best.staff && (p.staff || p.row.Has("staff", "role") || d.assignees != nil)
	})
	q.Thread.Final = worth == properAnswer && (t.export.Posts == "all" || opened && d.inOrder && isTop)
}

// open says whether the first post is the question's own text, and makes that the body if there is none.
func (d *discussion) open(q *Question, posts []post) bool {
	first := posts[0]
	// One of the two copies may have kept its Markdown.
	repeatsBody := q.Body != "" && table.Letters(first.text) == table.Letters(q.Body)
	if first.marked || !repeatsBody && (q.Body != "" || !d.opens && !first.isBy(d.askers)) {
		return false
	}
	// An agent may open a ticket for a customer, and then answer it.
	if !slices.ContainsFunc(posts, func(p post) bool { return p.isBy(d.askers) }) && (d.opens || len(d.askers) == 0) {
		d.askers = first.authors
	}
	if !repeatsBody {
		q.Body, q.Thread.Guessed = first.text, !first.starts && q.Visibility == Public
	}
	if first.visibility != Public && !repeatsBody && !d.opens {
		q.Body = "" // It is the asker's private reply.
		return false
	}
	q.Visibility = max(q.Visibility, first.visibility)
	return true
}

// best returns the marked reply, else a proper answer before a weak one: by staff, with most votes, the earliest.
func (d *discussion) best(replies []post) (best post, worth int) {
	for i, p := range replies {
		replies[i].marked = p.marked || d.accepted != "" && ParseID(p.row.Text("postID")) == d.accepted
		replies[i].staff = p.staff || p.isBy(d.assignees)
	}
	slices.SortStableFunc(replies, func(a, b post) int {
		return cmp.Or(count(b.marked)-count(a.marked), count(b.staff)-count(a.staff), cmp.Compare(b.votes, a.votes))
	})
	if d.answers {
		worth = noAnswer - 1 // Each was given as an answer, so the poorest is still one.
	}
	for _, reply := range replies {
		if reply.marked {
			return reply, properAnswer
		}
		if d.answers || !reply.incoming && !reply.isBy(d.askers) {
			if next := worthOf(reply.text); next > worth {
				best, worth = reply, next
			}
		}
		if worth == properAnswer {
			break
		}
	}
	return best, worth
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
