package compare

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"match2/internal/dataset/labels"
	"match2/reranker"
)

// Sources that are not a model's name, a folder or an address.
const (
	Search               = "search"
	Cosine               = "cosine"
	CrossEncoderQuestion = "cross-encoder-question"

	crossEncoder = "cross-encoder"
)

// Values of the option "answers".
const (
	answersNone   = "none"
	answersJoined = "joined"
	answersField  = "field"
)

// DefaultArms are compared when the user names none.
var DefaultArms = []string{reranker.DefaultModel, crossEncoder, CrossEncoderQuestion, Cosine, Search}

// Spec is an arm as the user wrote it: [NAME=]SOURCE[,OPTION=VALUE]...
type Spec struct {
	Name, Source string

	answers, model, keyVariable, scores string
}

var (
	// Names become those of run files.
	armName    = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.+-]{0,63}$`)
	notInNames = regexp.MustCompile(`[^\pL\pN_.+-]+`)
	variable   = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)
)

// ParseSpecs reads the arms, and checks that their names differ.
func ParseSpecs(texts []string) ([]Spec, error) {
	var specs []Spec
	for i, text := range texts {
		spec, err := parseSpec(text)
		if err != nil {
			return nil, fmt.Errorf("arm %d: %w", i+1, err) // Not its text, which may hold a secret.
		}
		if slices.ContainsFunc(specs, func(other Spec) bool { return strings.EqualFold(other.Name, spec.Name) }) {
			return nil, fmt.Errorf("two arms are named %s; give one another name, as in --arm NAME=SOURCE", spec.Name)
		}
		specs = append(specs, spec)
	}
	return specs, nil
}

// SpecsFor returns the chosen arms or, if there are none, the default ones that mean something for the set.
// The model named by first, if any, leads the default ones.
func SpecsFor(set labels.Set, chosen []Spec, first string) ([]Spec, error) {
	meaningless := func(spec Spec) bool { return set.Pairs && spec.Source == Search }
	if slices.ContainsFunc(chosen, meaningless) {
		return nil, fmt.Errorf("pairs come in no order, so there is no arm %s to measure; leave it out", Search)
	}
	if len(chosen) > 0 {
		return chosen, nil
	}
	noAnswers := set.HasCandidates() && !slices.ContainsFunc(set.Queries, func(query labels.Query) bool {
		return slices.ContainsFunc(query.Candidates, func(candidate labels.Candidate) bool {
			return candidate.Answer != ""
		})
	})
	arms := DefaultArms
	if first != "" && !slices.Contains(arms, first) {
		arms = append([]string{first}, arms...)
	}
	specs, err := ParseSpecs(arms)
	return slices.DeleteFunc(specs, func(spec Spec) bool {
		return meaningless(spec) || noAnswers && spec.Source == CrossEncoderQuestion
	}), err
}

func parseSpec(text string) (Spec, error) {
	parts := strings.Split(text, ",")
	spec := Spec{Source: strings.TrimSpace(parts[0])}
	if name, source, found := strings.Cut(spec.Source, "="); found && !strings.ContainsAny(name, `/\`) {
		spec.Name, spec.Source = name, source
	}
	if spec.Source == "" {
		return Spec{}, errors.New("it has no source; give a model's name, a bundle's folder or a service's address")
	}
	for _, option := range parts[1:] {
		key, value, _ := strings.Cut(strings.TrimSpace(option), "=")
		if err := spec.set(key, value); err != nil {
			return Spec{}, err
		}
	}
	if spec.Name = cmp.Or(spec.Name, spec.defaultName()); !armName.MatchString(spec.Name) {
		return Spec{}, fmt.Errorf("%q cannot name an arm; "+
			"put a name of letters, digits and _ . + - before the source: NAME=SOURCE", spec.Name)
	}
	return spec, nil
}

func (s *Spec) set(key, value string) error {
	switch {
	case s.Source == Search:
		return fmt.Errorf("%s takes no options; to compare several arms, repeat --arm", s.Source)
	case key == "answers" && value == answersNone:
		s.answers = value
	case !s.isService():
		return errors.New("a model's only option is answers=none; to compare several arms, repeat --arm")
	case key == "answers" && (value == answersJoined || value == answersField):
		s.answers = value
	case key == "model" && value != "":
		s.model = value
	case key == "key" && variable.MatchString(value):
		s.keyVariable = value
	case key == "key":
		return errors.New("key= takes the name of an environment variable, such as COHERE_API_KEY, not the key itself")
	case key == "scores" && value == "probabilities":
		s.scores = value
	default:
		return errors.New("a service's options are model=NAME, key=VARIABLE, " +
			"answers=joined|field|none and scores=probabilities")
	}
	return nil
}

func (s Spec) defaultName() string {
	name := filepath.Base(s.Source)
	if s.isService() {
		name = cmp.Or(s.model, "service")
		if address, err := url.Parse(s.Source); err == nil && s.model == "" {
			name = address.Host
		}
	}
	if s.answers == answersNone {
		name += "-question"
	}
	return notInNames.ReplaceAllString(name, "-")
}

func (s Spec) isService() bool { return strings.Contains(s.Source, "://") }

// NeedsEngine reports whether the arm runs a local model, which is installed or in a folder.
func (s Spec) NeedsEngine() bool { return s.Source != Search && !s.isService() }
