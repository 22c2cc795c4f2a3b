package collection

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/weaviate"
	"match2/schema"
)

// Guesses go by names.
var (
	// AnswerWord is part of the name of a collection, reference or property that holds answers.
	AnswerWord  = regexp.MustCompile(`(?i)answer|repl(y|ies)|solution|response`)
	notProse    = regexp.MustCompile(`(?i:^(id|url|uuid)$)|(Id|ID|_id|Url|URL|_url|By|_by|At|_at)s?$`)
	titleName   = regexp.MustCompile(`(?i)title|question|subject|summary`)
	bodyName    = regexp.MustCompile(`(?i)^(question_?|post_?)?(body|description|details?|content|text|message)$`)
	commentName = regexp.MustCompile(`(?i)comment|message|post`)
	// chosenName is that of a reference which already holds a choice.
	chosenName   = regexp.MustCompile(`(?i)best|accepted|chosen|solution`)
	acceptedName = regexp.MustCompile(`(?i)^(is_?|marked_?(as_?)?)?(accepted|best|chosen|correct|answer|solution)` +
		`(_?(answer|solution|reply))?$`)
	countName = regexp.MustCompile(`(?i)^(num_?)?(likes?|(up_?)?votes?|score|points|kudos|helpful)(_?count)?$`)
)

// ProseOf lists the properties that may hold a question or an answer.
func ProseOf(class *models.Class) []string {
	return slices.DeleteFunc(schema.Text.Names(class), func(name string) bool {
		return notProse.MatchString(name) || slices.Contains(weaviate.CombinedProperties(class), name)
	})
}

// Preferred returns the name that holds the earliest word, else the first name, else "".
func Preferred(names []string, words ...string) string {
	for _, word := range words {
		hasWord := func(name string) bool { return strings.Contains(strings.ToLower(name), word) }
		if at := slices.IndexFunc(names, hasWord); at >= 0 {
			return names[at]
		}
	}
	return cmp.Or(names...)
}

// GuessQuestion returns the settings that read a question's title and any body, or nil.
// answer is that setting, whose property is no part of the question.
func GuessQuestion(class *models.Class, answer any) Settings {
	names := slices.DeleteFunc(ProseOf(class), func(n string) bool { return n == answer || AnswerWord.MatchString(n) })
	title := Preferred(names, "title", "subject", "question", "summary", "text", "body", "content")
	body := firstMatch(slices.DeleteFunc(names, func(name string) bool { return name == title }), bodyName)
	switch {
	case title == "":
		return nil
	case body == "" || !titleName.MatchString(title):
		return ForQuestion(title)
	}
	return ForQuestion(title, body)
}

// ForQuestion returns the settings that join these properties, and still serve a query that is a title alone.
func ForQuestion(properties ...string) Settings {
	settings := Settings{"questionProperties": properties}
	if len(properties) > 1 {
		settings["titleAlone"] = true
	}
	return settings
}

// GuessChoice returns the settings that take only accepted answers, and the most liked of them.
func GuessChoice(reference string, answers *models.Class) Settings {
	settings := Settings{}
	if chosenName.MatchString(reference) {
		return settings
	}
	if name := firstMatch(schema.Boolean.Names(answers), acceptedName); name != "" {
		settings["answerWhere"] = name + "=true"
	}
	if name := firstMatch(schema.Number.Names(answers), countName); name != "" {
		settings["answerOrderBy"] = name
	}
	return settings
}

// AcceptedOnly returns the answerWhere of GuessChoice, or nil.
// It must suit all the collections of answers, because an answer without the property would fail it.
func (l Layout) AcceptedOnly() (settings Settings) {
	for i, answers := range l.Answers {
		condition := GuessChoice(l.Settings.Answer.Reference, answers)["answerWhere"]
		if condition == nil || i > 0 && condition != settings["answerWhere"] {
			return nil
		}
		settings = Settings{"answerWhere": condition}
	}
	return settings
}

// HoldsAnswers goes by a collection's name. Comments are answers only where one can be accepted.
func HoldsAnswers(class *models.Class) bool {
	accepts := firstMatch(schema.Boolean.Names(class), acceptedName) != ""
	return AnswerWord.MatchString(class.Class) || accepts && commentName.MatchString(class.Class)
}

func firstMatch(names []string, pattern *regexp.Regexp) string {
	if at := slices.IndexFunc(names, pattern.MatchString); at >= 0 {
		return names[at]
	}
	return ""
}
