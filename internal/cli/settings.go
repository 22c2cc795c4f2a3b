package cli

import (
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"

	"match2/internal/weaviate/collection"
)

// settingsFlags give a collection's settings on the command line.
type settingsFlags struct {
	questionProperties []string
	answer             string
	others             []string
}

func (s *settingsFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringSliceVar(&s.questionProperties, "question-property", nil,
		"text `properties` that hold the question, with commas between")
	flags.StringVar(&s.answer, "answer", "",
		"where the answer is: REFERENCE.PROPERTY, a text property of the question, or none")
	flags.StringArrayVar(&s.others, "set", nil,
		"another setting as `KEY=VALUE`; the value is JSON or plain text, and null removes it")
}

func (s *settingsFlags) settings() (collection.Settings, error) {
	settings := collection.Settings{}
	if len(s.questionProperties) > 0 {
		settings = collection.ForQuestion(s.questionProperties...)
	}
	for _, pair := range s.others {
		key, text, found := strings.Cut(pair, "=")
		if !found || key == "" {
			return nil, usagef("--set is %q; give KEY=VALUE, such as textFormat=html", pair)
		}
		var value any
		if json.Unmarshal([]byte(text), &value) != nil {
			value = text
		}
		settings[key] = value
	}
	if s.answer != "" {
		settings["answer"] = s.answer
	}
	return settings, nil
}
