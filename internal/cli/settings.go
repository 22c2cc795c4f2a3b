package cli

import (
	"encoding/json"
	"errors"
	"maps"
	"strings"

	"github.com/spf13/cobra"

	"match2/internal/weaviate/collection"
)

// settingsFlags give a collection's settings on the command line.
type settingsFlags struct {
	questionProperties []string
	answer             string
	others             collection.Settings
}

func (s *settingsFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringSliceVar(&s.questionProperties, "question-property", nil,
		"text `properties` that hold the question, with commas between")
	flags.StringVar(&s.answer, "answer", "",
		"where the answer is: REFERENCE.PROPERTY, a text property of the question, or none")
	s.others = collection.Settings{}
	flags.Func("set", "another setting as `KEY=VALUE`; the value is JSON or plain text, and null removes it", s.set)
}

func (s *settingsFlags) set(pair string) error {
	key, text, found := strings.Cut(pair, "=")
	if !found || key == "" {
		return errors.New("give KEY=VALUE, such as textFormat=html")
	}
	var value any
	if json.Unmarshal([]byte(text), &value) != nil {
		value = text
	}
	s.others[key] = value
	return nil
}

func (s *settingsFlags) settings() collection.Settings {
	settings := collection.Settings{}
	if len(s.questionProperties) > 0 {
		settings = collection.ForQuestion(s.questionProperties...)
	}
	maps.Copy(settings, s.others)
	if s.answer != "" {
		settings["answer"] = s.answer
	}
	return settings
}
