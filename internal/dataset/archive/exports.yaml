# All that is known of particular help desks, trackers and forums: their names for things.
# Marks of privacy are in marks.yaml.
# Lists have spaces between their items, the best first. Case and punctuation in names do not count.

# The usual names of each column. Stored ids came from them, so the order of the first three must not change.
columns:
  id: >-
    id _id question_id qid source_id post_id ticket_id topic_id thread_id faq_id issue_key uuid id.$oid ticket_number
    case_number case_id question_number number issue_id issue_number bug_id incident_id conversation_id discussion_id
    article_id message_id comment_id tweet_id sys_id record_id tid
  question: >-
    question question_title questions title subject question_text summary headline query prompt q ticket_subject
    ticket_title case_subject case_title topic_title short_description fields.summary thread_title thread_subject
    issue_title discussion_title conversation_subject short_desc post_subject ticket_name title.rendered
    fields.System.Title text issue problem
  body: >-
    body question_body description details question_text question_content content text message ticket_description
    fields.description
  answer: >-
    answer best_answer accepted_answer answer_body answer_text best_answer.body accepted_answer.body
    accepted_answer.text solution response reply answers answers.body answers.text answer_1 a close_notes
    resolution_notes resolution answer.content answer.bodyText answer.html solution.body reply_1 response_1
  duplicates: duplicates duplicate_of duplicate_ids duplicate_id dupe_of
  wordings: >-
    wordings also_asked rewordings paraphrases paraphrase alternative_questions alternative_question
    alternate_questions alternate_question question_variants utterances training_phrases
  # The ids that the first release knew.
  formerID: >-
    id _id question_id qid source_id post_id ticket_id topic_id thread_id faq_id issue_key uuid id.$oid ticket_number
    case_number case_id question_number number
  # These two stand in for an empty question and an empty body.
  subject: source.subject conversation_message.subject
  opening: >-
    source.body conversation_message.body description_text body_text body_markdown selftext raw cooked
    content.rendered body.content fields.System.Description issue_body issue_description case_description article_body
  asker: >-
    requester ticket_requester reporter fields.reporter customer primaryCustomer contact caller asker source.author
  assignee: assignee fields.assignee ticket_assignee assigned_to responder agent
  thread: >-
    thread_ts topic_id thread_id conversation_id discussion_id ticket_id ticket_number question_id case_id case_number
    issue_key issue_id issue_number bug_id root_id
  parent: >-
    parent_id parent_post_id in_reply_to in_reply_to_id reply_to_id reply_to_message_id in_response_to_tweet_id
    reference.messageId message_reference.message_id
  accepted: accepted_answer_id accepted_answer_post_id best_answer_id solution_id
  # Lists of answers, of what came after the question, and of posts that start with the question.
  answers: answers[] answers.nodes[] answers.edges[] answer[]
  comments: >-
    comments[] comments.nodes[] comments.edges[] comments.comments[] comments.data[] comments.results[]
    fields.comment.comments[] comment.comments[] replies[] replies.nodes[] responses[] conversations[]
    conversation_parts.conversation_parts[] conversation_parts[] ticket_parts.ticket_parts[] notes[] notes.nodes[]
    discussions.notes[] journals[] CaseComments.records[] actions[]
  posts: >-
    post_stream.posts[] posts[] messages[] _embedded.threads[] threads[] thread[] conversation[] articles[] long_desc[]
  # A cell for each reply.
  replies: comment comments comment_body comment_text comments.body reply replies reply_text response
  replyAuthors: >-
    comment_author comment_by comments.author comments.author_id comments.author.login reply_author reply_by
    response_author
  # Columns that only help articles, pull requests, and the pairs that dedupe writes have.
  article: >-
    section_id label_names outdated thumbs_up kb_knowledge_base knowledge_base_id article_type default_locale hasDraft
  pullRequest: pull_request pull_request.url pull_request.html_url is_pull_request
  pair: duplicate_question
  # Any value but a public one restricts who may see a record or a post.
  restriction: >-
    security_level fields.security.name user_segment_id user_segment_ids visibility.value visibility.type
    visibility.identifier restricted_to
  # A list of links to other issues.
  links: fields.issuelinks[]
  linkKind: type.name
  linkTarget: outwardIssue.key

  # The columns of a post, whether that is a row or an item of a list.
  text: >-
    comment comment_body comment_text comments.body case_comments reply_body reply_text raw body_text plain_body body
    text content message cooked post post_text post_body post_content message_body message_text html_body body_html
    body_markdown body.content content.rendered note notes thetext
  itemText: answer reply response description
  postID: post_id comment_id answer_id message_id id
  # Names that can only mean a post's author, those that may mean its ticket's, and one that may mean an assignee.
  commenter: comment_author commenter updater comment_by case_comment_created_by
  poster: author user from from.user sender created_by creator poster posted_by login who speaker
  owner: owner
  # These two have only the names that --author-column and --answer-column give them.
  author: ""
  chosenText: ""
  role: role author_role sender_type author_type user_role user_type
  position: post_number comment_number position sequence
  time: >-
    comment_date comment_time comment_timestamp comment_created comment_created_at commented_at reply_date reply_time
    message_date message_time post_date post_time posted_at posted_on posted sent_at sent created_at created created_on
    created_date created_time createdDateTime creation_date creation_time created_utc timestamp ts datetime date time
    updated_at updated
  marked: >-
    accepted_answer is_accepted_answer is_accepted accepted is_answer is_solution solution best_answer is_best_answer
    is_best marked_as_answer official
  votes: score votes vote_count upvotes upvoteCount up_vote_count ups likes like_count
  staff: staff is_staff is_agent admin is_admin moderator is_moderator author.staff author.is_staff
  automatic: system is_system bot is_bot author.is_bot author.bot user.is_bot automated is_automated auto_reply
  botID: bot_id
  incoming: incoming inbound is_inbound direction
  kind: >-
    type kind subtype part_type comment_type message_type post_type role author_role user_role sender sender_type
    author_type user_type author.__typename author.accountType author_association via.channel

# What follows the name of a person's column, as in "author.login".
person: .id .login .username .name .email .accountId .displayName .emailAddress .emailAddress.address .user_id .key

# Known exports. The first whose signs a file has applies; "a|b" is either.
#   columns: names that come before the usual ones
#   markup:  the markup of the named columns
#   public:  as --public
#   kinds:   columns of kinds in which only the words below mean private
#   posts:   "rows" if each row is a post, "wordings" if each is a wording, "all" if a record has all its replies
exports:
  - name: Jira
    signs: key fields.summary|summary
    columns: {id: key}
    markup: {wiki: description fields.description body comment}
    posts: all
  - name: Jira
    signs: summary issue_key|issue_id
    columns: {duplicates: outward_issue_link_duplicate}
    markup: {wiki: description comment}
  - name: Jira in Spanish
    signs: resumen clave_de_incidencia
    columns:
      id: clave_de_incidencia
      question: resumen
      body: descripción
      asker: informador id_del_informador
      replies: comentario
      restriction: nivel_de_seguridad
    markup: {wiki: descripción comentario}
  - name: GitHub
    signs: number node_id|html_url|author.login|user.login|answer.body|isAnswered
    columns: {id: number}
    posts: all
  - name: GitLab
    signs: iid project_id
    public: notes notes.nodes discussions.notes # Its name for all comments.
    kinds: type
    posts: all
  - name: Redmine
    signs: subject tracker.id|tracker.name
    public: notes
  - name: ServiceNow
    signs: short_description close_notes|caller_id|incident_state|opened_at
    public: active # A closed incident is not active.
  - name: WordPress
    signs: title.rendered content.rendered
    public: status=publish content.protected=false
  - name: Bugzilla
    signs: dupe_of duplicates
    columns: {duplicates: dupe_of, restriction: groups} # Its "duplicates" point the other way.
  - name: Phabricator
    signs: fields.name fields.description.raw
    columns: {question: fields.name, body: fields.description.raw, restriction: fields.policy.view}
  - name: Azure DevOps
    signs: fields.System.Title
    markup: {html: fields.System.Description}
  - name: Zendesk
    signs: subject raw_subject|comments.plain_body|comments.html_body|comments.audit_id
    kinds: type
  - name: Zendesk Help Center
    signs: section_id title body html_url|draft|label_names|locale
    markup: {html: body}
    public: comments_disabled outdated # The latter is about translations.
  - name: Freshdesk
    signs: description_text subject|title
    markup: {html: description body}
  - name: Intercom
    signs: source.body|conversation_message.body
    markup: {html: source.body conversation_message.body body}
    kinds: type part_type
  - name: Intercom Articles
    signs: workspace_id title body
    markup: {html: body}
  - name: Help Scout
    signs: _embedded.threads[]|primaryCustomer.id
    markup: {html: body}
    kinds: type
  - name: Help Scout Docs
    signs: name hasDraft
    columns: {question: name}
    markup: {html: text}
  - name: Zoho Desk
    signs: ticketNumber departmentId
    markup: {html: description content}
    kinds: type
  - name: Salesforce
    signs: attributes.type attributes.url
    public: IsVisibleInSelfService
    kinds: attributes.type
  - name: Discourse
    signs: post_stream.posts[]
    public: post_type=1|2 draft archived
  - name: Discourse
    signs: topic_id post_number post_type topic_title|title
    public: post_type=1|2 archived
  - name: Stack Exchange's API
    signs: question_id title body_markdown|is_answered|owner.user_id
    markup: {html: body answers.body, entities: title body_markdown}
    public: tags protected_date # A tag may be the keyword "private".
  - name: Stack Exchange's tables
    signs: PostTypeId Title
    markup: {html: body}
    public: PostTypeId=1|2 tags
  - name: Askbot
    signs: title summary answer_count
    columns: {body: summary}
    markup: {html: summary}
  - name: Slack
    signs: ts thread_ts|client_msg_id|subtype
    columns: {id: ts}
    markup: {entities: text}
    kinds: type subtype
    posts: rows
  - name: Discord
    signs: content author.id reference.messageId|message_reference.message_id|isPinned|mention_everyone
    kinds: type
    posts: rows
  - name: schema.org's FAQPage
    signs: name acceptedAnswer.text
    columns: {question: name}
    markup: {html: acceptedAnswer.text}
  - name: QnA Maker
    signs: QnaId question answer
    columns: {id: QnaId, thread: QnaId}
    markup: {backslashes: answer}
    posts: wordings
  - name: QnABot
    signs: qid q a
    columns: {wordings: q}
  - name: QnABot
    signs: question1 answer qid|question2
    columns: {question: question1, wordings: question}

# Words in values.
words:
  # In a column of audiences.
  open: all any none default normal standard open active online approved unrestricted unclassified
  # Values that show a column to be one of audiences: all readers, and groups of them.
  everyone: >-
    everyone everybody anyone anybody public generalpublic allusers allcustomers allstaff allemployees allvisitors
    jeder öffentlich toutlemonde todoelmundo público iedereen
  group: >-
    all customers clients users endusers visitors guests subscribers partners resellers vendors suppliers contractors
    agents admins administrators moderators members employees managers management supervisors teamleads executives
    directors leadership editors alle kunden mitarbeiter mitarbeitende führungskräfte tous employés todos clientes
    empleados tutti klanten medewerkers
  # Kinds of post that the asker sees.
  publicKind: >-
    reply answer response question post message comment comments email mail chat text html markdown default regular
    normal customer user enduser client agent assistant staff incoming outgoing inbound outbound in out opening
    description topic discussion solution incident problem task bug request ticket issue feature additional
  # Posts that no person wrote to the asker.
  automatic: >-
    channeljoin channelleave channeltopic channelpurpose channelname channelarchive groupjoin groupleave pinneditem
    botadd tombstone guildmemberjoin channelpinnedmessage threadcreated lineitem system event activity statuschange
    bot botmessage app autoreply autoresponse autoresponder automated automatic automation rule trigger
  staffKinds: agent admin staff moderator support employee operator owner member collaborator maintainer
  # Whole names of bots, and words in them.
  bots: system githubactions stale dependabot codecov discobot automoderator noreply donotreply mailerdaemon autoreply
  botWords: bot chatbot supportbot helpbot robot automation automated automatic autoresponder autoreply noreply
  incoming: in inbound incoming
  # What trackers write under "Resolution", in lower case too.
  statuses: >-
    fixed done duplicate duplicated wontfix wontdo worksforme worksasdesigned worksasintended invalid incomplete
    cannotreproduce notabug notaproblem bydesign unresolved resolved solved closed open completed notplanned
    implemented delivered declined rejected cancelled canceled abandoned obsolete expired inactive moved later remind
    workaround answered autoclosed informationprovided pendingclosed feedbackreceived true false
  # What mail programs write for a missing subject.
  noSubjects: >-
    nosubject notitle untitled none null re fw fwd keinbetreff ohnebetreff sansobjet aucunobjet sinasunto semassunto
    nessunoggetto geenonderwerp безтемы 无主题 件名なし
  # A sentence says nothing if it has one of the first words, and otherwise only the second.
  courtesy: >-
    hi hello hey dear thanks thank thx cheers regards sorry glad welcome same too also bump following subscribing
    subscribed watching ditto likewise closing news +1 1 plus any well seeing experiencing facing
    hallo danke dank grüße gruß auch ebenfalls gleiche gleiches selbe dasselbe neuigkeiten
    bonjour salut merci cordialement aussi même pareil idem hola gracias saludos también mismo igual
    olá obrigado obrigada também mesmo ciao grazie saluti anche anchio stesso bedankt groeten ook hetzelfde zelfde
  small: >-
    i im ive me my we were us you youre your it its this that the a an am is are was have has had having see seeing
    get getting got happens happening experiencing facing here there for to of on with so very much lot again exact
    exactly problem issue error bug question thing ticket report reporting request message contacting reaching out
    support patience hear works worked helped helps now great best kind update updates progress one please as thread
    ich wir habe haben das den bei mir uns vielen viele für ihre die fehler frage nachricht anfrage gibt es
    je jai moi nous avons le ai beaucoup pour votre problème erreur ici chez
    yo tengo me pasa lo el la mí muchas por su problema aquí eu tenho o muito aqui pela sua
    io ho mille a me per qui ik heb probleem hier voor uw

# Phrases in replies, in lower case.
phrases:
  # The whole reply is automatic.
  automatic: [this is an automat, this is an auto-, "auto-reply:", "automatic reply:", i am out of office,
    i am out of the office, i am currently out of, out of office until, out of the office until,
    automatically marked as stale, has been marked as a duplicate of, closed due to inactivity,
    dies ist eine automatisch, automatische antwort, abwesenheitsnotiz, ceci est un message automatique,
    réponse automatique, este es un mensaje automático, respuesta automática, esta é uma mensagem automática,
    resposta automática, questo è un messaggio automatico, risposta automatica, automatisch antwoord]
  # The sentence only acknowledges the question, or joins it.
  waiting: [received your, has been received, request was received, ticket has been created, is being reviewed,
    get back to you, will reply, "'ll reply", will respond, will be in touch, looking into, look into this,
    look into it, we are on it, "we're on it", for contacting, for reaching out, status changed from, status changed to,
    ticket assigned to, ticket was assigned to, "merged into #", let us know if, let me know if, same problem,
    same issue, same error, same here, me too, happens to me, also seeing, also having, also getting, seeing this too,
    cc @, anfrage erhalten, wir melden uns, gleiche problem, gleiches problem, bien reçu votre, reviendrons vers vous,
    même problème, hemos recibido su, mismo problema, recebemos sua, recebemos a sua, mesmo problema,
    abbiamo ricevuto la, stesso problema, hebben uw bericht ontvangen, zelfde probleem]
  # The sentence asks for more.
  asking: [please provide, please send, please share, please attach, please tell, could you send, can you send,
    could you share, can you share, could you provide, can you provide, could you attach, can you attach]
