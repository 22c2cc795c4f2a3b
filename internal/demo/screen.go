package demo

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"match2/internal/eval/compare"
	"match2/internal/eval/stats"
	"match2/internal/render"
	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
	"match2/internal/weaviate/importer"
)

const screenWidth = 100

// show prints a few searches before and after reranking, the figures over all, and what to try next.
// unlabelled are the searches for an archive that has no duplicate links.
func (c Config) show(ctx context.Context, url, folder string, unlabelled []example) error {
	client, err := weaviate.New(weaviate.Config{URL: url})
	if err != nil {
		return err
	}
	searcher, err := collection.Open(ctx, client, "Question", collection.Options{})
	if err != nil {
		return err
	}
	shown, how := unlabelled, "These are the archive's first questions. It has no duplicate links to compare models on."
	var report compare.Report
	if len(shown) == 0 {
		fmt.Fprintln(c.Out, "Scoring the labelled questions.")
		if report, err = c.compare(ctx, url, folder); err != nil {
			return err
		}
		shown, how = pick(withDuplicate(report.Queries))
	}
	fmt.Fprintf(c.Out, "\n%s\n", how)
	for _, e := range shown {
		if err := e.write(ctx, searcher, c.Out); err != nil {
			return err
		}
	}
	c.writeFigures(report)
	c.writeNextSteps(len(report.Arms) > 0)
	return nil
}

// write prints the first hit without the rerank and with it.
func (e example) write(ctx context.Context, searcher *collection.Searcher, w io.Writer) error {
	before, err := e.firstHit(ctx, searcher, compare.Search, nil)
	if err != nil || before == nil {
		return err
	}
	after, err := e.firstHit(ctx, searcher, match2Arm, &collection.Rerank{})
	if err != nil || after == nil {
		return err
	}
	score := fmt.Sprintf("%.2f", after.Score)
	if i := slices.Index(e.Candidates, after.ID); i >= 0 && after.Answer != "" {
		score = fmt.Sprintf("%.2f, or %.2f without its answer", e.Scores[match2Arm][i], e.Scores[noAnswersArm][i])
	}
	fmt.Fprintln(w)
	writeLine(w, "", e.Text, "")
	writeLine(w, "  search  "+e.mark(before), titleOf(before), "")
	writeLine(w, "  Match²  "+e.mark(after), titleOf(after), "  ("+score+")")
	writeLine(w, "  answer    ", cmp.Or(after.Passage, after.Answer, "(none)"), "")
	return nil
}

// firstHit returns nil if there is none. A comparison, if there was one, says which hit comes first. A linked
// question is a wording of its original, so a plain search would find that by the question's own words.
func (e example) firstHit(
	ctx context.Context, searcher *collection.Searcher, arm string, rerank *collection.Rerank,
) (*collection.Hit, error) {
	request := collection.Request{Text: e.Text, Exclude: []string{importer.QuestionUUID(e.ID)}, Rerank: rerank}
	hits, err := searcher.Search(ctx, request)
	if len(e.Candidates) > 0 {
		hits = slices.DeleteFunc(hits, func(hit collection.Hit) bool { return hit.ID != e.Candidates[e.best(arm)] })
	}
	if len(hits) == 0 {
		return nil, err
	}
	return &hits[0], err
}

// titleOf leaves out the body, which follows on the next line.
func titleOf(hit *collection.Hit) string {
	title, _, _ := strings.Cut(hit.Text, "\n")
	return title
}

func (e example) mark(hit *collection.Hit) string {
	switch {
	case len(e.Duplicates) == 0:
		return "  "
	case slices.Contains(e.Duplicates, hit.ID):
		return "✓ "
	}
	return "✗ "
}

// writeLine shortens a user's text so that the line fits the screen.
func writeLine(w io.Writer, before, text, after string) {
	fmt.Fprintln(w, before+render.Shorten(render.Line(text), screenWidth-len([]rune(before+after)))+after)
}

func (c Config) writeFigures(report compare.Report) {
	all := withDuplicate(report.Queries)
	if len(all) == 0 {
		return
	}
	found, times := map[string]int{}, map[string]map[string]stats.Latency{}
	for _, arm := range report.Arms {
		times[arm.Name] = arm.Latency
		for _, e := range all {
			if e.finds(arm.Name) {
				found[arm.Name]++
			}
		}
	}
	over := "all %d model-written questions that have one"
	if c.Data != "" {
		over = "%d linked questions, drawn at random"
	}
	fmt.Fprintf(c.Out, "\nHow often the duplicate came first, of "+over+":\n", len(all))
	fmt.Fprintf(c.Out, "  search %d, Match² %d (%d without the answers)",
		found[compare.Search], found[match2Arm], found[noAnswersArm])
	if crossEncoder, ran := times[crossEncoderArm]; ran {
		fmt.Fprintf(c.Out, ", cross-encoder %d\nTime to rerank %d candidates: ", found[crossEncoderArm], candidates)
		fmt.Fprintf(c.Out, "Match² %.0f ms once cached (%.0f ms if not), cross-encoder %.0f ms",
			times[match2Arm]["cached"].P50, times[match2Arm]["uncached"].P50, crossEncoder["uncached"].P50)
	}
	fmt.Fprintln(c.Out)
	if c.Data == "" {
		fmt.Fprintln(c.Out, "So small a sample proves little. The README has figures on real questions.")
	}
}

func (c Config) writeNextSteps(compared bool) {
	// The examples and the manual lie beside the programs in an archive, and above them in a checkout.
	root := filepath.Dir(c.Match2)
	if filepath.Base(root) == "bin" {
		root = filepath.Dir(root)
	}
	fmt.Fprintln(c.Out)
	line := func(label, path string) { fmt.Fprintf(c.Out, "%-46s %s\n", label+":", shortPath(path)) }
	if compared && c.Report != "" {
		line("All tables, and the searches that went wrong", c.Report)
	}
	line("Next, type your own questions into a web page", filepath.Join(root, "examples/helpdesk/run"))
	line("Then rerank the collection that you have", filepath.Join(root, "docs/guides/own-collection.md"))
}

// shortPath writes a path under the current folder as one would type it to run a program.
func shortPath(path string) string {
	current, _ := os.Getwd() // Without one, the path stays as it is.
	relative, err := filepath.Rel(current, path)
	switch {
	case err != nil || !filepath.IsLocal(relative):
		return path
	case filepath.Base(relative) == relative:
		return "./" + relative
	}
	return relative
}
