package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"match2/internal/render"
)

var textNames = map[string]string{"query": "new question", "question": "archived question", "answer": "answer"}

// View words the explanation for people.
func (e Explanation) View() render.Report {
	return render.Report{Title: "Why this score?", Sections: []render.Section{e.Section()}}
}

// Section is the whole explanation, for use in another report.
func (e Explanation) Section() render.Section {
	section := render.Section{
		Title:    fmt.Sprintf("%s gives this pair %s", e.Model, render.Score(e.Score)),
		Findings: []render.Finding{e.decision(), e.effectOfAnswer()},
		HeatMaps: e.heatMaps(),
	}
	quote := func(label, text string) {
		if strings.TrimSpace(text) != "" {
			section.Quotes = append(section.Quotes, render.Quote{Label: label, Text: text})
		}
	}
	quote("New question", e.Query)
	quote("Archived question", e.Question)
	quote("Its wording that matches best", e.Wording)
	quote("Its answer", e.Answer)
	quote("The passage that addresses the new question", e.Passage)
	for _, name := range e.Cut {
		quote("Not read, because the "+textNames[name]+" is too long", render.Shorten(cmp.Or(e.Unread[name], "…"), 200))
	}
	return section
}

// decision sets the score against the threshold, without which 0.4 would read as a no.
func (e Explanation) decision() render.Finding {
	finding := render.Finding{
		Sentence: "Not a likely duplicate",
		Evidence: fmt.Sprintf("Scores run from 0 to 1. This model's threshold for a duplicate is %g.", e.Threshold),
	}
	if e.Score >= e.Threshold {
		finding.Class, finding.Sentence = "better", "A likely duplicate"
	}
	if e.Wordings > 0 {
		finding.Evidence += fmt.Sprintf(" The score is a mean over the question and %s, weighted towards the best. "+
			"The rest explains that one, which scores %s.",
			render.Count(e.Wordings, "other wording", "other wordings"), render.Score(e.BestScore))
	}
	return finding
}

func (e Explanation) effectOfAnswer() render.Finding {
	if len(e.QueryTokens) == 0 || len(e.QuestionTokens) == 0 {
		return render.Finding{Sentence: "A question has no words that the model reads, so it matches nothing"}
	}
	if len(e.QueryPattern) == 0 {
		return render.Finding{Sentence: "There is no answer, so only the two questions were compared"}
	}
	with, without := cmp.Or(e.BestScore, e.Score), e.ScoreWithoutAnswer
	effect := "raised the score"
	if render.Score(with) == render.Score(without) {
		effect = "did not change the score"
	} else if with < without {
		effect = "lowered the score"
	}
	return render.Finding{
		Sentence: "The answer " + effect,
		Evidence: fmt.Sprintf("It is %s without the answer, and %s with it. The model gave the answer %.0f%% of the "+
			"weight. The less an answer fits its own question, the less it counts.",
			render.Score(without), render.Score(with), 100*(1-e.Gate)),
	}
}

// heatMaps gives the two patterns one scale, so that they can be compared.
func (e Explanation) heatMaps() []render.HeatMap {
	if len(e.QueryPattern) == 0 {
		return nil
	}
	both := slices.Concat(e.QueryPattern, e.QuestionPattern)
	return []render.HeatMap{
		heatMap("How well the new question's words (columns) match the answer's parts (rows)",
			e.QueryTokens, e.AnswerTokens, e.QueryPattern, both),
		heatMap("The same for the archived question", e.QuestionTokens, e.AnswerTokens, e.QuestionPattern, both),
		heatMap("Dark where a word of each question matches the same parts of the answer",
			e.QueryTokens, e.QuestionTokens, e.PatternSimilarity, e.PatternSimilarity),
	}
}

func heatMap(title string, columns, rows []string, values, scale [][]float32) render.HeatMap {
	labels := func(tokens []string) (texts []string) {
		for _, token := range tokens {
			texts = append(texts, strings.TrimPrefix(token, "##"))
		}
		return texts
	}
	all := slices.Concat(scale...)
	return render.HeatMap{
		Title: title, Columns: labels(columns), Rows: labels(rows), Values: values,
		Low: max(slices.Min(all), 0), High: max(slices.Max(all), 0),
	}
}
