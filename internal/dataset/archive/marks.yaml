# How a file says who may see a text. The names of columns and their values are split into words, the words are
# looked up under "classes", and "rules" decides by the classes that were found.

classes:
  # Words that say who may see a text, and those that hide it for another reason.
  secret: >-
    private privately internal internally confidential whisper privat intern vertraulich privado privada interno
    interna confidencial privé privée interne confidentiel privato riservato vertrouwelijk prywatny prywatna wewnętrzny
    wewnętrzna poufne приватный приватная внутренний внутренняя конфиденциально 非公開 内部 社内 机密 私密 비공개
  withheld: >-
    draft drafts deleted del discarded hidden hide restricted secret sensitive unpublished unlisted spam trash trashed
    removed minimized redacted invisible entwurf gelöscht borrador eliminado brouillon supprimé bozza черновик удалено
    下書き 草稿
  showing: >-
    public publicly published publish visible visibility external everyone everybody anyone anonymous live öffentlich
    veröffentlicht sichtbar sichtbarkeit público pública publico publicado visibilidad publique publié visibilité
    pubblico openbaar publiczny публичный 公開 公开 공개
  audience: >-
    visibility audience privacy confidentiality sensitivity access scope security permission permissions sharing tlp
    moderation acl readers groups roles sichtbarkeit visibilidad
    visibilité confidentialité clearance zielgruppe audiencia doelgroep
  # Words that hide a text in some systems, and only close it in others; and their opposites.
  retired: >-
    archived inactive disabled retired deprecated suppressed protected embargo embargoed nda unapproved moderated
    offline obsolete outdated superseded classified pii intranet
  enabling: active enabled approved online show shown display displayed shared
  kind: type kind subtype element
  status: status state archetype classification estado statut list
  label: label labels tag tags category
  # What the mark is about.
  answer: answer answers reply replies response solution resolution comment comments commented
  comment: comment comments reply replies
  reply: message reply response email
  message: post posts message messages
  note: note notes
  text: >-
    answer answers reply replies response solution resolution comment comments post message note
    notes body text content
  unknown: body text content # "Content type" is no kind of post.
  record: ticket issue topic thread case conversation question article faq record row bug incident
  # Who may see it.
  staff: >-
    staff agent agents admin admins administrators employee employees team moderator moderators member members
    managers mitarbeiter mitarbeitende employés empleados medewerkers
  viewer: >-
    customer customers client clients user users end enduser endusers requester portal website web site kunde kunden
    clientes klanten
  reaching: shown show shared sent displayed display seen facing
  negation: not non no never
  only: only limited nur seulement réservé solo alleen
  for: for für pour para voor
  filler: >-
    is was to for in at on the as or and all use marked flag flagged level date time setting mode part best
    accepted workflow publication field fields custom properties metadata meta attributes flags settings value nodes
    node edges jsd sd wrapper do with true
  # A nested key with one of these is about something else.
  thing: >-
    owner creator sender reporter assignee from actor editor repository repo project organization milestone attachment
    attachments group via source details suggested related topics parent subtasks issuelinks reactions
  # A name with one of these is no mark.
  other: >-
    id ids url uri link key count number email phone ip name by can allow allows has reason sequence author title
  # A column with one of these in its name describes a question or a post. It does not say who may see it.
  harmless: >-
    priority severity urgency impact importance difficulty product products component components module modules feature
    area platform os browser device version versions release sprint epic environment categories subcategory section
    topics subject keyword keywords theme language lang locale country region city currency timezone channel origin
    medium department company plan tier brand forum board queue satisfaction csat rating sentiment feedback helpful
    useful votes upvotes downvotes likes views score total rank order position sort index unnamed weight page pages size
    offset limit next previous prev first last more end ok success truncated incomplete error errors open closed
    solved resolved answered unanswered done complete completed fixed duplicate duplicates escalated reopened urgent
    overdue sla breached locked pinned sticky featured popular starred favorite read unread new edited updated
    modified created reviewed reviewer verified checked contact watcher watchers vip format link links file files
    image images screenshot screenshots photo video attached spoiler flair wiki bounty bookmarks bookmarked
    shares reposts subscribed subscribers followers following liked upvoted voted endorsed recommended
    highlighted promoted trending important critical frequent common top announcement poll
    assigned handler merged split transferred forwarded contacted notified callback followup follow waiting
    snoozed stale blocker regression reproducible reproduced workaround known recurring repeat cause code
    outcome result triaged tested confirmed acknowledged responded replied satisfied survey nps complaint fcr
    billable billed invoiced paid payment refund refunded returned return cancelled canceled shipped delivered
    warranty stock purchase purchased discount trial subscription contract sku model color colour market store
    shop collection location office building division unit service application app system intent tone
    translated translation localized update legacy imported migrated synced generated automated
    mandatory optional course lesson chapter semester year quarter month week weekend hours mobile desktop
    chatbot homepage seo evergreen seasonal term macro template onsite remote major minor unseen bumped stickied
    distinguished gilded knowledge kb documented docs assisted deflected ai bot human manual
    kategorie priorität sprache produkt thema erledigt gelöst beantwortet bearbeiter abteilung dringend
    categoría prioridad idioma producto resuelto respondido urgente catégorie priorité langue produit résolu répondu

# Phrases, each followed by the word that it stands for.
synonyms: [
  who can see, audience,
  who can view, audience,
  who can read, audience,
  viewable by, audience,
  readable by, audience,
  visible by, audience,
  read only, locked,
  personal data, pii,
  work notes, private,
  work note, private,
  worknotes, private,
  pending review, unapproved,
  pending approval, unapproved,
  awaiting moderation, unapproved,
]

# Two classes that together mean a third.
combinations:
  - [staff, only, secret]
  - [reaching, viewer, showing]
  - [negation, secret, showing]
  - [negation, withheld, showing]
  - [negation, showing, withheld]

# The first rule that fits decides. If none of its own rules fits, the search goes on after it.
# A condition lists what must all hold: "a|b" is either class, and "-a|b" is neither.
#
# The code adds these classes:
#   unknown      a word that is not listed above
#   prose        text to be read, by its length or its sentences
#   short        up to three words, without digits
#   empty, yes, no, date
#   outer        its first or last word is secret or withheld
#   open, everyone, group, publicKind, automatic    the value is in that list of words in exports.yaml
#   endsInText   the name's last word is of the class "text"
#   restriction  exports.yaml names the column as one
#   post         it is the column of a post that has no flag of its own
#   lenient      the export is known to have other kinds in this column
#   strange      the import does not read the column, and its name does not rule out a mark
#   surveyed     it is strange, and the first rows have values in it
#   suspect      it is strange, the file is no known export, and its values set some rows apart
#   alwaysYes    it would be suspect, but all of the first rows say yes
#   readers      its values name readers, as "Everyone" beside "Managers" does, whatever its name
#
# A column whose values fall on two sides is unclear.
rules:
  - name: restriction
    rules:
      - {value: empty|open, is: public}
      - {value: showing|viewer -secret|withheld|staff|unknown, is: public}
      - {is: private}

  # Flags and audiences, such as "Private", "Published at" and "Visibility".
  - name: secret|withheld|showing|audience
    rules:
      - {name: showing -secret|withheld|audience|unknown|thing|endsInText, value: empty, is: unconfirmed}
      - {value: empty, is: public}
      - {name: endsInText, value: prose, is: public} # "Internal notes" may hold the notes, which are not read.
      - value: yes|no|date
        rules:
          - {name: secret|withheld showing, is: unclear}
          - {name: staff, is: unclear}
          - {name: audience, value: date, is: unclear}
          - {name: showing, value: yes|date, is: public}
          - {name: -showing, value: "no", is: public}
          - {name: unknown|thing, is: unclear} # Such as "Public holiday".
          - {is: private}
      - {value: secret|withheld, is: private}
      - {value: staff -viewer, is: private}
      - {name: unknown|thing -readers, is: public}
      - {value: open, is: public}
      - {value: showing|viewer -staff|unknown|retired, is: public}
      - {is: unclear}

  - {name: alwaysYes, value: no|empty, is: unclear}
  - {value: empty, is: public}
  - {name: retired -unknown|thing, value: yes|date, is: unclear}
  - {name: enabling -unknown|thing, value: "no", is: unclear}

  # A label such as "Private messages" or "Spam" says what a question is about.
  - name: label -unknown|thing|viewer|staff
    rules:
      - {value: secret -unknown|message, is: private}
      - {name: -readers, is: public}

  - name: kind|status -unknown|thing|viewer|staff
    rules:
      - {value: secret|withheld -unknown, is: private}
      - {value: outer, is: private} # "Draft for review", but not "Waiting on internal team".
      - {value: retired -unknown, is: unclear}
      - name: -kind
        rules: # Beside "Published", a status such as "Pending" is not public yet.
          - {value: showing -unknown, is: public, side: published}
          - {is: public, side: other}
      - {name: record -readers, is: public}
      - {name: post|comment, value: secret|withheld, is: private}
      - {value: showing, is: public}
      - {name: post|answer, value: note, is: private}
      - {name: lenient, is: public}
      - {value: staff -viewer|answer|message, is: unclear} # It may be by staff, or for staff.
      - {name: -post|comment|readers, is: public}
      - {value: automatic, is: public}
      - {value: -publicKind, is: unclear}
      # Some help desks call a public reply a comment. Others call an internal note so, beside messages.
      - {value: reply -unknown|viewer|staff, is: public, side: message}
      - {value: comment -unknown|viewer|staff, is: public, side: comment}
      - {is: public}

  - {name: post note -unknown, value: "yes", is: private}

  # No list has every name for a mark, so a column that looks like one is unclear unless it is known to be harmless.
  - {name: strange, value: staff -viewer|unknown, is: unclear}
  - {name: post, value: note -unknown|thing|other|showing, is: private}
  - {name: post, value: secret|withheld answer|message -unknown|thing|other|showing, is: private}
  - name: readers
    rules:
      - {value: everyone|open -staff, is: public}
      - {value: showing|viewer -staff|unknown|retired|secret|withheld, is: public}
      - {is: unclear}
  - name: suspect
    rules:
      - {value: no|open, is: public}
      - {value: showing|viewer -staff|unknown|retired, is: public}
      - {value: yes|short, is: unclear}

  # Under any other name, only a value that has no words but those of marks counts.
  - {value: unknown|thing|other|showing, is: public}
  - {name: post, value: withheld, is: unclear}
  - {value: secret, is: unclear}
  - {is: public}
