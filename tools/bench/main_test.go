package bench

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/bundle"
	"match2/onnx"
	"match2/reranker"
	"match2/tools/testenv"
)

var (
	model     = flag.String("model", reranker.DefaultModel, "the model to measure")
	listCount = flag.Int("lists", 12, "how many lists of titles to time")
)

const (
	listSize     = 50
	crossEncoder = "cross-encoder"
	// A ticket has at least as many tokens as words.
	ticketWords = 256
)

func TestMain(m *testing.M) { rig.Main(m) }

// answeredTitles returns real questions, in an order that mixes their sites and is the same in every run.
func answeredTitles(b *testing.B) []reranker.Candidate {
	titles := testenv.Rows[reranker.Candidate](b, testenv.Data(b, "stackexchange-top/archive.jsonl.gz"))
	titles = slices.DeleteFunc(titles, func(c reranker.Candidate) bool { return c.Answer == "" })
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(titles), func(i, j int) { titles[i], titles[j] = titles[j], titles[i] })
	return titles
}

// asTickets continues each title with words of the other questions' answers.
func asTickets(titles []reranker.Candidate, count int) []reranker.Candidate {
	var words []string
	for i := count; len(words) < count*ticketWords; i++ {
		words = append(words, strings.Fields(titles[i].Answer)...)
	}
	tickets := slices.Clone(titles[:count])
	for i := range tickets {
		tickets[i].Question += "\n" + strings.Join(words[i*ticketWords:][:ticketWords], " ")
	}
	return tickets
}

// listsOf gives each list a query and candidates of its own.
func listsOf(b *testing.B, questions []reranker.Candidate, count, size int) (lists []reranker.Request) {
	require.LessOrEqual(b, count*(size+1), len(questions), "there are too few questions for so many lists")
	for some := range slices.Chunk(questions[:count*(size+1)], size+1) {
		lists = append(lists, reranker.Request{Model: *model, Query: some[0].Question, Candidates: some[1:]})
	}
	return lists
}

// newQueries hands out titles that no engine has seen, because an engine caches queries too.
func newQueries(titles []reranker.Candidate) func() string {
	used := 0
	return func() string {
		used++
		title := titles[len(titles)-1-used%len(titles)].Question
		if pass := used / len(titles); pass > 0 {
			return fmt.Sprint(title, " ", pass)
		}
		return title
	}
}

// openEngine follows the MATCH2_ variables, and loads the named model.
func openEngine(b *testing.B, name string, adjust ...func(*onnx.Config)) *onnx.Engine {
	config, err := onnx.ConfigFromEnv()
	require.NoError(b, err)
	for _, change := range adjust {
		change(&config)
	}
	engine, err := onnx.Open(config)
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, engine.Close()) })
	require.NoError(b, engine.Load(name))
	return engine
}

func inInt8(config *onnx.Config) { config.Device, config.Precision = "cpu", bundle.Int8 }

// report adds a metric, and hides the time of a whole iteration, which means nothing.
func report(b *testing.B, value float64, unit string) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(value, unit)
}
