package archive

import (
	"regexp"
	"slices"
	"strings"

	"match2/internal/dataset/table"
)

// This file is all that is known of particular help desks, trackers and forums: their names for things.

// Columns are the user's names for a table's columns. An empty one is found by its usual names, and table.None is off.
type Columns struct{ ID, Question, Body, Answer, Duplicates, Wordings, Thread, Author string }

// The columns of a post, whether that is a row or an item of a row's list.
const (
	postText = iota
	postID
	postAuthor
	postCommenter // Those of its authors' names that can only mean the post's, and not its ticket's.
	postWriter    // Those that cannot mean an assignee, as "owner" can.
	postRole      // Stands in for the author, where there is none.
	postPosition
	postTime
	postMarked
	postPublic
	postPrivate
	postHidden
	postAudience // Names the few who may see it.
	postBot      // Names the bot that wrote it.
	postIncoming
	postKind
	postKindCode
	postColumnCount
)

// The other columns of a row. The kept ones follow them.
const (
	idColumn = postColumnCount + iota
	questionColumn
	bodyColumn
	answerColumn
	duplicatesColumn
	wordingsColumn
	formerIDColumn
	subjectColumn // Stands in for an empty question.
	openingColumn // Stands in for an empty body. It is no part of a derived id, which must never change.
	askerColumn
	threadColumn
	parentColumn
	acceptedColumn
	postsColumn
	repliesColumn // A cell for each reply, with what the next three say of it.
	replyAuthorsColumn
	replyPublicColumn
	replyHiddenColumn
	articleColumn
	pullRequestColumn
	pairColumn
	firstKeptColumn
)

// firstIDNames are those that the first release knew. Collections hold ids that came from them.
const firstIDNames = "id question_id qid source_id post_id ticket_id topic_id thread_id faq_id issue_key uuid id.$oid " +
	"ticket_number case_number case_id question_number number "

const (
	// replyLists hold only what came after the question, and openingLists start with the question itself.
	replyLists = "answers answers.nodes comments comments.nodes comments.edges comments.comments comments.data comments.results " +
		"fields.comment.comments comment.comments replies replies.nodes responses conversations conversation_parts.conversation_parts " +
		"conversation_parts ticket_parts.ticket_parts notes notes.nodes discussions.notes journals CaseComments.records actions "
	openingLists = "post_stream.posts posts messages _embedded.threads threads thread conversation articles long_desc"
)

var (
	// statuses are what trackers write in a column such as "Resolution", and flags in one such as "Accepted answer".
	statuses = wordSet("fixed done duplicate duplicated wontfix wontdo worksforme worksasdesigned worksasintended invalid incomplete " +
		"cannotreproduce notabug notaproblem bydesign unresolved resolved solved closed open completed notplanned implemented delivered " +
		"declined rejected cancelled canceled abandoned obsolete expired inactive moved later remind workaround answered autoclosed " +
		"informationprovided pendingclosed feedbackreceived true false")
	// eventKinds are posts that nobody wrote, and unseenKinds those that the asker did not get from a person.
	eventKinds = wordSet("channeljoin channelleave channeltopic channelpurpose channelname channelarchive groupjoin groupleave " +
		"pinneditem botadd tombstone guildmemberjoin channelpinnedmessage threadcreated lineitem")
	unseenKinds = wordSet("note noteandreopen noteandunsnooze privatenote internalnote worknote worknotes internal private whisper draft hidden " +
		"system event activity bot botmessage app autoreply")
	botNames = wordSet("githubactions stale dependabot discobot automoderator")
	// incomingWords are the directions of a post from the customer's side.
	incomingWords = wordSet("in inbound incoming")
	// eventText is an event that Bugzilla writes as a comment of the one who caused it.
	eventText = regexp.MustCompile(`^\*\*\* (This bug|Bug \d+) has been marked as a duplicate of (this bug\.|(bug )?\d+) \*\*\*$`)
	// noSubjects are what mail programs write for a missing subject.
	noSubjects = wordSet("nosubject notitle untitled none null re fw fwd keinbetreff ohnebetreff sansobjet aucunobjet sinasunto " +
		"semassunto nessunoggetto geenonderwerp безтемы 无主题 件名なし")
)

func extra(names string) table.Column { return table.Column{Extra: true, Names: strings.Fields(names)} }

func numbered(names string) table.Column {
	return table.Column{Extra: true, Numbered: true, Names: strings.Fields(names)}
}

func prefer(name, beside string) table.Preference {
	return table.Preference{Name: name, Beside: strings.Fields(beside)}
}

// people returns the names under which a person in each of the roles may be given.
func people(roles string) (names string) {
	for role := range strings.FieldsSeq(roles) {
		for _, detail := range []string{"", ".id", ".login", ".username", ".name", ".email", ".accountId", ".displayName",
			".emailAddress", ".emailAddress.address", ".user_id", ".key"} {
			names += role + detail + " "
		}
	}
	return names
}

func postColumns() []table.Column {
	commenters := people("comment_author commenter updater") + "comment_by case_comment_created_by "
	writers := people("author user from from.user sender created_by creator poster posted_by") + "login who speaker "
	return []table.Column{
		postText: extra("comment comment_body comment_text comments.body case_comments reply_body reply_text raw body_text plain_body body text content " +
			"message cooked post post_text post_body post_content message_body message_text html_body body_html body_markdown " +
			"body.content content.rendered note notes thetext"),
		postID:        extra("id post_id comment_id answer_id message_id"),
		postAuthor:    extra(commenters + writers + people("owner")),
		postCommenter: extra(commenters),
		postWriter:    extra(writers),
		postRole:      extra("role author_role sender_type author_type"),
		postPosition:  extra("post_number comment_number"),
		postTime: extra("comment_date comment_created comment_created_at post_date posted_at sent_at created_at created created_on " +
			"created_date created_time createdDateTime post_time creation_date creation_time created_utc timestamp ts date"),
		postMarked: extra("accepted_answer is_accepted_answer is_accepted accepted is_answer is_solution solution best_answer " +
			"is_best_answer is_best marked_as_answer official"),
		postPublic:  extra("public is_public comment_public public_comment jsdPublic is_published public_case_commented"),
		postPrivate: extra("private is_private private_notes internal is_internal confidential"),
		postHidden: extra("hidden isMinimized deleted is_deleted " +
			"user_deleted system is_system is_bot author.is_bot author.bot"),
		postAudience: extra("visibility.value visibility.identifier"),
		postBot:      extra("bot_id"),
		postIncoming: extra("incoming inbound is_inbound direction"),
		postKind: extra("type kind subtype part_type comment_type message_type element state role visibility sender " +
			"author.type author.__typename author.accountType user.type"),
		postKindCode: extra("post_type post_type_id"),
	}
}

func (c Columns) wanted(kept []*Kept) []table.Column {
	posts := extra(replyLists + openingLists)
	posts.Items = postColumns()
	posts.Items[postText].Names = append(posts.Items[postText].Names, "answer", "reply", "response", "description")
	columns := []table.Column{
		idColumn: {Chosen: c.ID, Flag: "--id-column", Spans: true,
			Names: strings.Fields(firstIDNames + "issue_id issue_number bug_id incident_id conversation_id discussion_id article_id " +
				"message_id comment_id tweet_id sys_id record_id tid"),
			// The ids that people see and cite, beside the database's own.
			Preferred: []table.Preference{
				prefer("key", "fields.summary summary"),
				prefer("number", "node_id html_url author.login user.login answer.body isAnswered"),
				prefer("ts", "thread_ts client_msg_id subtype"),
			}},
		questionColumn: {Chosen: c.Question, Flag: "--question-column", Required: true,
			Names: strings.Fields("question question_title questions title subject question_text summary headline query prompt q " +
				"ticket_subject ticket_title case_subject case_title topic_title short_description fields.summary " +
				"thread_title thread_subject issue_title discussion_title conversation_subject short_desc post_subject " +
				"ticket_name title.rendered fields.System.Title text"),
			Preferred: []table.Preference{prefer("name", "acceptedAnswer.text hasDraft")},
			Unless: [][]int{
				{threadColumn, postText, postAuthor}, {threadColumn, postText, postRole}, {parentColumn, postText, postAuthor},
				{idColumn, postsColumn}, {idColumn, subjectColumn},
			}},
		bodyColumn: {Chosen: c.Body, Flag: "--body-column", Names: strings.Fields(
			"body question_body description details question_text question_content content text message " +
				"ticket_description fields.description")},
		answerColumn: {Chosen: c.Answer, Flag: "--answer-column", Decisive: true, Names: strings.Fields(
			"answer best_answer accepted_answer answer_body answer_text best_answer.body accepted_answer.body " +
				"accepted_answer.text solution response reply answers answers.body answers.text answer_1 a " +
				"close_notes resolution_notes resolution answer.content answer.bodyText answer.html solution.body reply_1 response_1")},
		duplicatesColumn: {Chosen: c.Duplicates, Flag: "--duplicates-column", Names: strings.Fields(
			"duplicates duplicate_of duplicate_ids duplicate_id dupe_of"),
			// Bugzilla's "duplicates" point the other way.
			Preferred: []table.Preference{prefer("dupe_of", "duplicates")}},
		wordingsColumn: {Chosen: c.Wordings, Flag: "--wordings-column", Spans: true, Extra: true, Numbered: true, Names: strings.Fields(
			"wordings also_asked rewordings paraphrases paraphrase alternative_questions alternative_question " +
				"alternate_questions alternate_question question_variants utterances training_phrases")},

		formerIDColumn: extra(firstIDNames),
		subjectColumn:  extra("source.subject conversation_message.subject"),
		openingColumn: extra("source.body conversation_message.body description_text body_text body_markdown selftext raw cooked " +
			"content.rendered body.content fields.System.Description issue_body issue_description case_description article_body"),
		askerColumn: extra(people("requester ticket_requester reporter fields.reporter customer primaryCustomer contact caller asker source.author")),
		threadColumn: extra("thread_ts topic_id thread_id conversation_id discussion_id ticket_id ticket_number question_id " +
			"case_id case_number issue_key issue_id issue_number bug_id root_id"),
		parentColumn: extra("parent_id parent_post_id in_reply_to in_reply_to_id reply_to_id reply_to_message_id " +
			"in_response_to_tweet_id reference.messageId message_reference.message_id"),
		acceptedColumn:     extra("accepted_answer_id accepted_answer_post_id best_answer_id solution_id"),
		postsColumn:        posts,
		repliesColumn:      numbered("comment comments comment_body comment_text comments.body reply replies reply_text response"),
		replyAuthorsColumn: numbered("comment_author comment_by comments.author comments.author_id comments.author.login reply_author reply_by response_author"),
		replyPublicColumn:  numbered("comment_public comments.public reply_public"),
		replyHiddenColumn:  numbered("comment_private comment_internal comments.private reply_private"),
		articleColumn:      extra("section_id label_names outdated thumbs_up kb_knowledge_base knowledge_base_id article_type default_locale hasDraft"),
		pullRequestColumn:  extra("pull_request pull_request.url pull_request.html_url is_pull_request"),
		pairColumn:         extra("duplicate_question"),
	}
	copy(columns, postColumns())
	columns[parentColumn].Links = true
	columns[threadColumn].Chosen, columns[threadColumn].Flag = c.Thread, "--thread-column"
	columns[postAuthor].Chosen, columns[postAuthor].Flag = c.Author, "--author-column"
	if c.Author != "" {
		columns[postCommenter].Names, columns[postWriter].Names = nil, nil
	}
	if c.Author != "" && !isOff(c.Author) {
		posts.Items[postCommenter].Names, posts.Items[postWriter].Names = nil, nil
		posts.Items[postAuthor].Names = slices.Insert(posts.Items[postAuthor].Names, 0, c.Author)
	}
	for _, column := range kept {
		columns = append(columns, table.Column{Extra: true, Chosen: column.Column, Flag: "--keep"})
	}
	return columns
}

func isOff(chosen string) bool { return strings.EqualFold(chosen, table.None) }

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
