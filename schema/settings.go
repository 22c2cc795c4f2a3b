// Package schema reads and checks a collection's settings for the reranker-match2 module.
package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"
)

// ModuleName is the module's name in ENABLE_MODULES and in a collection's moduleConfig.
const ModuleName = "reranker-match2"

const (
	settingsVersion    = 1
	defaultAnswerLimit = 3
	maxAnswerLimit     = 10
	maxTimeoutMs       = 3_600_000
)

// Values of Settings.AnswerChoice.
const (
	ChooseFirst   = "first"
	ChooseHighest = "highest"
	ChooseBest    = "best"
)

// Values of Settings.TextFormat.
const (
	FormatPlain = "plain"
	FormatHTML  = "html"
)

// Values of Settings.OnFailure.
const (
	FailWithError   = "error"
	KeepSearchOrder = "searchOrder"
)

// Settings say where a collection keeps its questions and answers, and how to rerank them.
type Settings struct {
	QuestionProperties []string
	TitleAlone         bool   // a query of one line is also scored against the first of QuestionProperties alone
	Wordings           string // a text[] property with other ways in which the question was asked
	Answer             AnswerPath
	AnswerWhere        []Condition // that every answer must meet
	AnswerChoice       string
	AnswerOrderBy      string // number or boolean properties of the answers, with commas between
	AnswerLimit        int    // how many answers of a question are scored
	TextFormat         string
	TopN               int // 0 keeps all
	MinScore           float64
	Model              string
	ShadowModel        string
	Experiment         *Experiment
	TimeoutMs          int // 0 sets no limit
	OnFailure          string
}

// AnswerPath is Property of the objects that Reference links to, or of the question itself
// when Reference is empty. Both are empty when there are no answers.
type AnswerPath struct {
	Reference string
	Property  string
}

// AnswerOrder lists the properties of AnswerOrderBy. A later one breaks the ties of an earlier one.
func (s Settings) AnswerOrder() []string {
	return strings.FieldsFunc(s.AnswerOrderBy, func(char rune) bool { return char == ',' || char == ' ' })
}

// Models yields each setting that names a model, with that model.
func (s Settings) Models() iter.Seq2[string, string] {
	return func(yield func(setting, model string) bool) {
		named := [][2]string{{"model", s.Model}}
		if s.Experiment != nil {
			for _, arm := range s.Experiment.Arms {
				named = append(named, [2]string{"experiment", arm.Model})
			}
		}
		for _, pair := range append(named, [2]string{"shadowModel", s.ShadowModel}) {
			if pair[1] != "" && !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

// Named reports whether the collection has settings for the module, even empty ones.
func Named(class *models.Class) bool {
	_, named := moduleConfig(class)[ModuleName]
	return named
}

func moduleConfig(class *models.Class) map[string]any {
	config, _ := class.ModuleConfig.(map[string]any)
	return config
}

// setting is one key of the module's configuration.
type setting struct {
	target  any
	allowed string
	valid   func() bool
}

// SettingsOf reads a collection's settings, with defaults for those left out.
// It checks their form; the properties they name are checked by Settings.Check.
func SettingsOf(class *models.Class) (Settings, error) {
	s := Settings{TextFormat: FormatPlain, OnFailure: FailWithError}
	version, answer := settingsVersion, "none"
	var where, orderBy StringList
	table := map[string]setting{
		"version": {&version, fmt.Sprint(settingsVersion), func() bool { return version == settingsVersion }},
		"questionProperties": {&s.QuestionProperties, `a list of text properties, such as ["title"]`,
			func() bool { return len(s.QuestionProperties) > 0 && !slices.Contains(s.QuestionProperties, "") }},
		"answer": {&answer, `"reference.property", a text property of the object, or "none"`,
			func() bool { return s.Answer.parse(answer) }},
		"answerWhere": {&where, `a condition or a list of them, such as "accepted=true" or "likes>=2"`,
			func() bool { return s.parseWhere(where) }},
		"answerOrderBy": {&orderBy, "one or more names of number or boolean properties of the answers", func() bool {
			s.AnswerOrderBy = strings.Join(orderBy, ",")
			return len(s.AnswerOrder()) > 0
		}},
		"titleAlone":   {&s.TitleAlone, "true or false", func() bool { return true }},
		"wordings":     nameOf(&s.Wordings, "a text[] property"),
		"answerChoice": oneOf(&s.AnswerChoice, ChooseFirst, ChooseHighest, ChooseBest),
		"answerLimit": {&s.AnswerLimit, fmt.Sprintf("a whole number from 1 to %d", maxAnswerLimit),
			func() bool { return s.AnswerLimit >= 1 && s.AnswerLimit <= maxAnswerLimit }},
		"textFormat": oneOf(&s.TextFormat, FormatPlain, FormatHTML),
		"topN":       {&s.TopN, "a whole number of 1 or more", func() bool { return s.TopN >= 1 }},
		"minScore":   {&s.MinScore, "a number from 0 to 1", func() bool { return s.MinScore >= 0 && s.MinScore <= 1 }},
		"timeoutMs": {&s.TimeoutMs, fmt.Sprintf("a whole number from 1 to %d", maxTimeoutMs),
			func() bool { return s.TimeoutMs >= 1 && s.TimeoutMs <= maxTimeoutMs }},
		"onFailure":   oneOf(&s.OnFailure, FailWithError, KeepSearchOrder),
		"model":       nameOf(&s.Model, "a model"),
		"shadowModel": nameOf(&s.ShadowModel, "a model"),
		"experiment":  {&s.Experiment, experimentForm, func() bool { return s.Experiment.valid() }},
	}

	config := moduleConfig(class)[ModuleName]
	given, isObject := config.(map[string]any)
	if config != nil && !isObject {
		return Settings{}, fmt.Errorf("the settings of %s must be a JSON object", ModuleName)
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		entry, known := table[key]
		if !known {
			return Settings{}, fmt.Errorf("unknown setting %q; the settings are %s",
				key, strings.Join(slices.Sorted(maps.Keys(table)), ", "))
		}
		if err := entry.read(key, given[key]); err != nil {
			return Settings{}, err
		}
	}
	return s, s.checkAnswerChoice()
}

func (s setting) read(key string, value any) error {
	if value == nil {
		return nil
	}
	text, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("setting %q: %w", key, err)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if decoder.Decode(s.target) != nil || !s.valid() {
		return fmt.Errorf("setting %q is %s; it must be %s", key, text, s.allowed)
	}
	return nil
}

// StringList is a list in JSON that also takes a single string.
type StringList []string

// UnmarshalJSON implements json.Unmarshaler.
func (l *StringList) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		text = fmt.Appendf(nil, "[%s]", text)
	}
	return json.Unmarshal(text, (*[]string)(l))
}

func (s *Settings) parseWhere(written []string) bool {
	for _, text := range written {
		condition, err := ParseCondition(text)
		if err != nil {
			return false
		}
		s.AnswerWhere = append(s.AnswerWhere, condition)
	}
	return true
}

func oneOf(target *string, values ...string) setting {
	valid := func() bool { return slices.Contains(values, *target) }
	return setting{target, "one of " + strings.Join(values, ", "), valid}
}

func nameOf(target *string, what string) setting {
	return setting{target, "the name of " + what, func() bool { return *target != "" }}
}

func (p *AnswerPath) parse(text string) bool {
	parts := strings.Split(text, ".")
	switch {
	case len(parts) > 2 || slices.Contains(parts, ""):
		return false
	case len(parts) == 2:
		*p = AnswerPath{Reference: parts[0], Property: parts[1]}
	case text != "none":
		*p = AnswerPath{Property: text}
	}
	return true
}

// checkAnswerChoice refuses settings that would have no effect, and fills in AnswerChoice and AnswerLimit.
func (s *Settings) checkAnswerChoice() error {
	if s.AnswerChoice == "" && s.AnswerOrderBy != "" {
		s.AnswerChoice = ChooseHighest
	}
	switch s.AnswerChoice = cmp.Or(s.AnswerChoice, ChooseFirst); {
	case s.AnswerWhere != nil && s.Answer.Property == "":
		return errors.New(`setting "answerWhere" needs an "answer"`)
	case s.AnswerOrderBy != "" && s.Answer.Reference == "":
		return errors.New(`setting "answerOrderBy" needs an "answer" of the form "reference.property"`)
	case s.AnswerChoice != ChooseFirst && s.Answer.Reference == "":
		return fmt.Errorf(`setting "answerChoice" picks among linked answers; `+
			`%q needs an "answer" of the form "reference.property"`, s.AnswerChoice)
	case s.AnswerChoice == ChooseHighest && s.AnswerOrderBy == "":
		return fmt.Errorf(`setting "answerChoice" is %q, which needs "answerOrderBy": `+
			`a number or boolean property of the answers`, ChooseHighest)
	case s.AnswerChoice == ChooseFirst && s.AnswerOrderBy != "":
		return fmt.Errorf(`setting "answerOrderBy" needs an "answerChoice" of %q or %q`, ChooseHighest, ChooseBest)
	case s.AnswerChoice != ChooseBest && s.AnswerLimit != 0:
		return fmt.Errorf(`setting "answerLimit" needs an "answerChoice" of %q`, ChooseBest)
	case s.AnswerChoice != ChooseBest:
		s.AnswerLimit = 1
	case s.AnswerLimit == 0:
		s.AnswerLimit = defaultAnswerLimit
	}
	return nil
}
