package compare

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"match2/internal/bundle"
	"match2/internal/eval/explain"
	"match2/internal/eval/timing"
	"match2/internal/serving/cohere"
	"match2/reranker"
)

// Arm is one way to order candidates.
type Arm struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Score gives each candidate a score. It is nil for the order of the search, whose scores mean nothing.
	Score timing.ScoreFunc `json:"-"`
	// Local says that it scores in this process, so that it can be timed with and without its cache.
	Local bool `json:"-"`
	// Threshold is where the arm calls a pair a duplicate. It is nil unless the scores are probabilities.
	Threshold *float64 `json:"-"`
	// Explain is nil unless the arm is a Match² model.
	Explain func(ctx context.Context, query string, document reranker.Document) (explain.Explanation, error) `json:"-"`
}

// Engine is the part of onnx.Engine that local arms use.
type Engine interface {
	explain.Engine
	AddBundle(name, folder string) error
}

// Open makes the arm. The engine may be nil unless NeedsEngine.
func (s Spec) Open(ctx context.Context, engine Engine) (arm Arm, err error) {
	switch {
	case s.Source == Search:
		arm.Description = "no rerank: the order in which the candidates came"
	case s.isService():
		arm, err = s.serviceArm()
	default:
		arm, err = s.modelArm(ctx, engine)
	}
	if err != nil {
		return Arm{}, fmt.Errorf("arm %s: %w", s.Name, err)
	}
	arm.Name = s.Name
	return arm, nil
}

func (s Spec) modelArm(ctx context.Context, engine Engine) (Arm, error) {
	name := s.Source
	switch {
	case name == CrossEncoderQuestion:
		name, s.answers = crossEncoder, answersNone
	case s.IsFolder():
		name = "./" + s.Name // No installed model has such a name.
		if err := engine.AddBundle(name, s.Source); err != nil {
			return Arm{}, err
		}
	}
	models, err := engine.Models(ctx)
	if err != nil {
		return Arm{}, err
	}
	model, err := reranker.FindModel(models, name)
	if err != nil {
		return Arm{}, fmt.Errorf("%w; an arm may also be %s, %s, a bundle's folder such as ./%s, "+
			"or a service's address%s", err, Search, CrossEncoderQuestion, name, bundle.FetchHint(name))
	}
	description := fmt.Sprintf("%s model %s, %s", model.Kind, model.ID, s.reads())
	arm := Arm{Description: description, Threshold: &model.Threshold, Local: true}
	arm.Score = func(ctx context.Context, request reranker.Request) (reranker.Result, error) {
		request.Model = name
		if s.answers == answersNone {
			request.Candidates = slices.Clone(request.Candidates)
			for i := range request.Candidates {
				request.Candidates[i].Answer = ""
			}
		}
		return engine.Score(ctx, request)
	}
	if model.Kind == bundle.Split && s.answers != answersNone {
		arm.Explain = func(ctx context.Context, query string, document reranker.Document) (explain.Explanation, error) {
			return explain.Of(ctx, engine, name, query, document)
		}
	}
	return arm, nil
}

func (s Spec) reads() string {
	if s.answers == answersNone {
		return "on the question alone"
	}
	return "on question and answer"
}

func (s Spec) serviceArm() (Arm, error) {
	key := strings.TrimSpace(os.Getenv(s.keyVariable))
	if s.keyVariable != "" && key == "" {
		return Arm{}, fmt.Errorf("$%s is not set; put the service's key in it", s.keyVariable)
	}
	client, err := cohere.New(s.Source, s.model, key)
	if err != nil {
		return Arm{}, err
	}
	arm := Arm{Description: fmt.Sprintf("%s, %s", client, s.reads())}
	if s.scores != "" {
		arm.Threshold = new(0.5)
	}
	arm.Score = func(ctx context.Context, request reranker.Request) (result reranker.Result, err error) {
		documents := make([]any, len(request.Candidates))
		for i, candidate := range request.Candidates {
			switch cmp.Or(s.answers, answersJoined) {
			case answersField:
				documents[i] = reranker.Candidate{Question: candidate.Question, Answer: candidate.Answer}
			case answersJoined:
				documents[i] = strings.TrimSpace(candidate.Question + "\n" + candidate.Answer)
			default:
				documents[i] = candidate.Question
			}
		}
		scores, err := client.Rerank(ctx, request.Query, documents)
		for _, score := range scores {
			result.Scores = append(result.Scores, reranker.Score{Value: score})
		}
		return result, err
	}
	return arm, nil
}
