package importer

import (
	"encoding/csv"
	"encoding/json"
	"flag"
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"match2/internal/dataset/archive"
)

// A fixed seed makes a failure repeat. -rapid.seed on the command line overrides it.
var _ = flag.Set("rapid.seed", "1")

// drawFile draws an archive in one of the shapes that are read. No two of its texts are alike.
func drawFile(t *rapid.T) string {
	serial := 0
	text := func() string {
		serial++
		ending := rapid.SampledFrom([]string{".", "?", ". Then save.", `, "then" save`, "\nThen save.",
			" & é"}).Draw(t, "ending")
		return "Use " + strings.Repeat(string(rune('a'+serial%26))+string(rune('a'+serial/26)), 4) + fmt.Sprint(" no",
			serial*7919) + ending
	}
	shape := rapid.SampledFrom([]string{"flat", "html", "posts", "newest first", "answers", "cells", "wordings",
		"json", "yaml"}).Draw(t, "shape")
	var header []string
	var rows [][]string
	var file strings.Builder
	for id := range rapid.IntRange(1, 4).Draw(t, "questions") {
		id, title, body := fmt.Sprint(11+id), text(), text()
		accepted := rapid.IntRange(1, 4).Draw(t, "accepted")
		var cells []string
		var comments []map[string]any
		for number := range rapid.IntRange(1, 4).Draw(t, "posts") {
			author, reply := rapid.SampledFrom([]string{"user1", "agent1", "agent2"}).Draw(t, "author"), text()
			marked, votes := number == accepted, fmt.Sprint(rapid.IntRange(0, 30).Draw(t, "votes"))
			switch shape {
			case "posts", "newest first":
				header = []string{"Ticket ID", "Subject", "Author", "Date", "Comment", "Accepted"}
				rows = append(rows,
					[]string{id, title, author, fmt.Sprintf("2025-03-%d", 11+number), reply, fmt.Sprint(marked)})
			case "answers":
				header, rows = []string{"question_id", "title", "body", "answer", "votes"},
					append(rows, []string{id, title, body, reply, votes})
			case "wordings":
				header, rows = []string{"Question", "Answer", "QnaId"}, append(rows, []string{reply, body, id})
			}
			cells = append(cells, "04/Mar/25 9:10 AM;"+author+";*See* "+reply)
			comments = append(comments, map[string]any{"author": author, "body": reply})
		}
		switch shape {
		case "flat":
			header, rows = []string{"id", "title", "body", "answer"}, append(rows, []string{id, title, body, text()})
		case "html":
			header, rows = []string{"id", "title", "answer"},
				append(rows, []string{id, title, "<p>" + html.EscapeString(text()) + "</p>"})
		case "cells":
			header = []string{"Issue key", "Summary", "Reporter", "Comment", "Comment", "Comment", "Comment"}
			rows = append(rows, append([]string{id, title, "user1"}, append(cells, "", "", "")[:4]...))
		case "json":
			require.NoError(t, json.NewEncoder(&file).Encode(map[string]any{"id": id, "title": title,
				"posts": comments}))
		case "yaml":
			fmt.Fprintf(&file, "- id: %s\n  question: %q\n  answer: |\n    %s\n", id, title,
				strings.ReplaceAll(body, "\n", "\n    "))
		}
	}
	if shape == "newest first" {
		slices.Reverse(rows)
	}
	if header == nil {
		return file.String()
	}
	rows = append([][]string{header}, rows...)
	if shape != "cells" {
		last := rapid.IntRange(0, len(header)-1).Draw(t, "last column")
		for _, row := range rows {
			row[last], row[len(row)-1] = row[len(row)-1], row[last]
		}
	}
	require.NoError(t, csv.NewWriter(&file).WriteAll(rows))
	return file.String()
}

// readAll is nil for a file that is refused, as nothing is then written.
func readAll(t *rapid.T, file string) (questions []archive.Question) {
	options := archive.Options{WithHidden: true, OnBadRow: func(error) {}}
	for question, err := range archive.Read(t.Context(), archive.Stdin, strings.NewReader(file), options) {
		if err != nil {
			return nil
		}
		questions = append(questions, question)
	}
	return questions
}

func TestNoTruncationLosesStoredText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := offlineRun()
		file, stored := drawFile(t), map[string]entry{}
		for _, question := range readAll(t, file) {
			e := entry{Question: question}
			if e.stored = r.differences(&e); e.Answer != "" {
				e.storedAnswer = properties{bodyProperty: e.Answer}
				e.stored[answerReference] = []any{map[string]any{"beacon": AnswerUUID(e.ID)}}
			}
			stored[e.ID] = e
		}
		require.NotEmpty(t, stored)

		for range 8 {
			cut := file[:len(file)-rapid.IntRange(1, len(file)).Draw(t, "bytes lost")]
			for _, question := range readAll(t, cut) {
				e := stored[question.ID]
				e.Question = question
				r.protect(&e)
				change := e.change()
				require.NotEqual(t, Delete, change.Action, cut)
				for _, part := range change.Changed {
					require.Empty(t, e.storedText(part), "%s of %s, after\n%s", part, e.ID, cut)
				}
			}
		}
	})
}
