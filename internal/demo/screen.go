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

// Show prints the demo's last screen: a few searches before and after reranking, the figures over all, and what to try next.
func (d *Demo) Show(ctx context.Context) error {
	shown, how := d.unlabelled, "These are the archive's first questions. It has no duplicate links to compare the models on."
	var report compare.Report
	if len(shown) == 0 {
		fmt.Fprintln(d.Out, "Scoring the labelled questions.")
		var err error
		if report, err = d.compare(ctx); err != nil {
			return err
		}
		shown, how = pick(withDuplicate(report.Queries))
	}
	client, err := weaviate.New(weaviate.Config{URL: d.node.URL()})
	if err != nil {
		return err
	}
	searcher, err := collection.Open(ctx, client, "Question")
	if err != nil {
		return err
	}
	screen := &strings.Builder{}
	fmt.Fprintf(screen, "\n%s\n", how)
	for _, e := range shown {
		if err := e.write(ctx, searcher, screen); err != nil {
			return err
		}
	}
	d.writeFigures(screen, report)
	d.writeNextSteps(screen, len(report.Arms) > 0)
	_, err = io.WriteString(d.Out, screen.String())
	return err
}

// write prints the first hit without the rerank and with it.
func (e example) write(ctx context.Context, searcher *collection.Searcher, w io.Writer) error {
	before, found, err := e.firstHit(ctx, searcher, compare.Search)
	if err != nil || !found {
		return err
	}
	after, found, err := e.firstHit(ctx, searcher, match2Arm)
	if err != nil || !found {
		return err
	}
	score := fmt.Sprintf("%.2f", after.Score)
	if position := slices.Index(e.Candidates, after.ID); position >= 0 && after.Answer != "" {
		score += fmt.Sprintf(", or %.2f without its answer", e.Scores[noAnswersArm][position])
	}
	passage, err := e.passage(ctx, searcher, after)
	if err != nil {
		return err
	}
	fmt.Fprintln(w)
	writeLine(w, "", e.Text, "")
	writeLine(w, "  search  "+e.mark(before), before.Text, "")
	writeLine(w, "  Match²  "+e.mark(after), after.Text, "  ("+score+")")
	writeLine(w, "  answer    ", passage, "")
	return nil
}

// firstHit takes the comparison's result if there is one. A linked question is a wording of its original, so a plain
// search would find that by the question's own words.
func (e example) firstHit(ctx context.Context, searcher *collection.Searcher, arm string) (hit collection.Hit, found bool, err error) {
	if len(e.Candidates) > 0 {
		best := e.best(arm)
		summary, document, err := searcher.Stored(ctx, e.Candidates[best])
		hit = collection.Hit{Summary: summary, Answer: cmp.Or(document.Answers...), Score: e.Scores[arm][best]}
		return hit, err == nil, err
	}
	request := collection.Request{Text: e.Text, Candidates: candidates, Exclude: []string{importer.QuestionUUID(e.ID)}}
	if arm == match2Arm {
		request.Rerank = &collection.Rerank{TopN: 1}
	}
	hits, err := searcher.Search(ctx, request)
	if err != nil || len(hits) == 0 {
		return hit, false, err
	}
	return hits[0], true, nil
}

func (e example) mark(hit collection.Hit) string {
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

// passage returns the part of a hit's answer that addresses the query.
func (e example) passage(ctx context.Context, searcher *collection.Searcher, hit collection.Hit) (string, error) {
	// The comparison keeps no passages, so the search is made again.
	request := collection.Request{Text: e.Text, Rerank: &collection.Rerank{}, SkipWordings: true}
	hits, err := searcher.Search(ctx, request)
	if i := slices.IndexFunc(hits, func(other collection.Hit) bool { return other.ID == hit.ID }); i >= 0 {
		hit = hits[i]
	}
	return cmp.Or(hit.Passage, hit.Answer, "(none)"), err
}

func (d *Demo) writeFigures(w io.Writer, report compare.Report) {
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
	if d.Data != "" {
		over = "%d linked questions, drawn at random"
	}
	fmt.Fprintf(w, "\nHow often the duplicate came first, of "+over+":\n", len(all))
	fmt.Fprintf(w, "  search %d, Match² %d (%d without the answers)", found[compare.Search], found[match2Arm], found[noAnswersArm])
	if crossEncoder, ran := times[crossEncoderArm]; ran {
		fmt.Fprintf(w, ", cross-encoder %d\nTime to rerank %d candidates: Match² %.0f ms once cached (%.0f ms if not), cross-encoder %.0f ms",
			found[crossEncoderArm], candidates, times[match2Arm]["cached"].P50, times[match2Arm]["uncached"].P50, crossEncoder["uncached"].P50)
	}
	fmt.Fprintln(w)
	if d.Data == "" {
		fmt.Fprintln(w, "So small a sample proves little. The README has figures on real questions.")
	}
}

func (d *Demo) writeNextSteps(w io.Writer, compared bool) {
	// The examples and the manual lie beside the programs in an archive, and above them in a checkout.
	root := filepath.Dir(d.Match2)
	if filepath.Base(root) == "bin" {
		root = filepath.Dir(root)
	}
	fmt.Fprintln(w)
	if compared && d.Report != "" {
		fmt.Fprintf(w, "All tables, and the searches that went wrong:  %s\n", shortPath(d.Report))
	}
	fmt.Fprintf(w, "Next, type your own questions into a web page: %s\n", shortPath(filepath.Join(root, "examples/helpdesk/run")))
	fmt.Fprintf(w, "Then build that page on your own export:       %s\n", shortPath(filepath.Join(root, "docs/guides/similar-questions.md")))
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
