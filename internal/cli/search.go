package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cast"
	"github.com/spf13/cobra"

	"match2/internal/dataset/archive"
	"match2/internal/dataset/textfile"
	"match2/internal/render"
	"match2/internal/weaviate/collection"
)

type searchFlags struct {
	rankingFlags
	id               string
	limit            int
	noRerank, asJSON bool
	duplicates       bool
}

func newSearchCommand() *cobra.Command {
	var f searchFlags
	command := &cobra.Command{
		Use:   "search {QUESTION | --id ID}",
		Short: "Print a question's likely duplicates, with their answers",
		Long: `Print a question's likely duplicates, with their answers.

A hybrid search finds candidates, and Match² scores each from 0 to 1. The best are
printed, and those that reach the model's threshold are marked as likely duplicates.
Finding none is a success. With - for QUESTION, it is read from standard input.`,
		Example: `  match2 search "my script dies when I close the terminal"
  match2 search --bodies - < ticket.txt
  match2 search "labels are blank" --where status=solved --where "created>=2025-01-01" --show tags
  match2 search --id 4161 --limit 3 --json`,
		Args: func(_ *cobra.Command, args []string) error {
			if hasText := strings.TrimSpace(strings.Join(args, "")) != ""; hasText == (f.id != "") {
				return errors.New("give either a question or --id")
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              action(f.run),
	}
	f.register(command, "0")
	flags := command.Flags()
	flags.StringVar(&f.id, "id", "", "search for the stored question with this id or UUID, and leave it out")
	addIDPropertyFlag(command, &f.searching.IDProperty)
	addCountFlag(command, &f.limit, "limit", 5, "most results to print")
	flags.StringArrayVar(&f.searching.Where, "where", nil,
		"a `CONDITION` on a property, such as status=open|new or votes>=3; repeat it for several")
	flags.StringSliceVar(&f.searching.Show, "show", nil, "`properties` to print with each result, beside its url")
	flags.BoolVar(&f.duplicates, "duplicates", false,
		"also find the questions that match2 apply has marked as duplicates")
	flags.BoolVar(&f.noRerank, "no-rerank", false, "print the hybrid search's own order and scores")
	flags.BoolVar(&f.asJSON, "json", false, "print a JSON list, with whole answers")
	command.MarkFlagsMutuallyExclusive("no-rerank", "model")
	command.MarkFlagsMutuallyExclusive("no-rerank", "min-score")
	return command
}

func (f *searchFlags) run(c *invocation) error {
	text := strings.Join(c.args, " ")
	if text == archive.Stdin {
		var err error
		if text, err = readQuestion(c.in); err != nil {
			return fmt.Errorf("standard input: %w", err)
		}
	}
	f.searching.HideDuplicates = !f.duplicates
	searcher, err := f.open(c)
	if err != nil {
		return err
	}
	request := collection.Request{Text: text, Candidates: f.candidates}
	if !c.flags.Changed("candidates") {
		request.Candidates = max(f.candidates, f.limit)
	}
	threshold := math.Inf(1)
	if !f.noRerank {
		model, err := searcher.Model(f.model)
		if err != nil {
			return err
		}
		threshold = model.Threshold
		request.Rerank = &collection.Rerank{Model: f.model, TopN: f.limit, MinScore: f.minScore}
	}
	if f.id != "" {
		stored, _, err := searcher.Stored(c.ctx, f.id)
		if err != nil {
			return err
		}
		request.Text, request.Exclude = stored.Text, []string{stored.UUID}
		c.status.Note("searching for: " + shorten(stored.Text))
	}
	hits, err := searcher.Search(c.ctx, request)
	if err == nil && !f.noRerank {
		hits, err = searcher.AddAnswered(c.ctx, hits, request.Exclude)
	}
	if err != nil {
		return err
	}
	hits = hits[:min(len(hits), f.limit)]
	if slices.ContainsFunc(hits, func(hit collection.Hit) bool { return slices.Contains(hit.Cut, "query") }) {
		c.status.Note("your question is longer than the model reads, and was cut; put what matters first")
	}
	if f.asJSON {
		return render.WriteJSON(c.out, hits)
	}
	return printHits(c.out, hits, threshold, searcher.Shown())
}

// maxQuestionBytes is far more than any model reads. It stops a file that was piped in by mistake.
const maxQuestionBytes = 1 << 20

func readQuestion(in io.Reader) (string, error) {
	decoded, _, err := textfile.Decode(in, "")
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(io.LimitReader(decoded, maxQuestionBytes+1))
	if len(text) > maxQuestionBytes {
		return "", errors.New("it holds more than 1 MiB; give one question")
	}
	return strings.TrimSpace(string(text)), err
}

func printHits(out io.Writer, hits []collection.Hit, threshold float64, shown []string) error {
	var entries []string
	for _, hit := range hits {
		verdict := ""
		if hit.Score >= threshold {
			verdict = ", likely duplicate"
		}
		// Most answers are longer than the model reads, so only --json tells of those.
		if slices.Contains(hit.Cut, "question") {
			verdict += ", question read in part"
		}
		question := shorten(strings.Replace(hit.Text, "\n", " | ", 1)) // A body follows its title.
		entries = append(entries, fmt.Sprintf("%.3f  %s  (id %s%s)\n       %s\n%s",
			hit.Score, question, render.Line(hit.ID), verdict,
			cmp.Or(shorten(excerpt(hit)), "(no answer)"), propertyLine(hit, shown)))
	}
	_, err := io.WriteString(out, cmp.Or(strings.Join(entries, "\n"), "No similar question was found.\n"))
	return err
}

// excerpt is the passage of a long answer that addresses the query, or all of a short one.
func excerpt(hit collection.Hit) string {
	before, after, _ := strings.Cut(hit.Answer, hit.Passage)
	if hit.Passage == "" || utf8.RuneCountInString(hit.Answer) <= shortAnswer {
		return hit.Answer
	}
	ellipsis := func(omitted, mark string) string {
		if strings.TrimSpace(omitted) == "" {
			return ""
		}
		return mark
	}
	return ellipsis(before, "… ") + hit.Passage + ellipsis(after, " …")
}

// shortAnswer is the most characters of an answer that is printed whole.
const shortAnswer = 160

// propertyLine is empty if the hit has none of the properties.
func propertyLine(hit collection.Hit, names []string) string {
	var parts []string
	for _, name := range names {
		texts := []string{cast.ToString(hit.Properties[name])}
		if items, isList := hit.Properties[name].([]any); isList {
			texts = cast.ToStringSlice(items)
		}
		if text := render.Line(strings.Join(texts, ", ")); text != "" {
			parts = append(parts, name+": "+text)
		}
	}
	if parts == nil {
		return ""
	}
	return "       " + strings.Join(parts, "; ") + "\n"
}

// shorten makes text one line of a readable length.
func shorten(text string) string { return render.Shorten(render.Line(text), 300) }
