// Package bench times Match², cross-encoders and Weaviate's hybrid query side by side, on the same real lists.
package bench

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"match2/reranker"
)

// A short run has enough answered questions for the longest list.
const shortQueries, shortArchive = 5, 1200

type options struct {
	data, profiles   string
	modelName        string
	contenders       []string
	sizes, clients   []int
	queries, archive int
	short            bool
	time, budget     time.Duration
}

// Command returns the benchmark's command line. It runs in the repository's root.
func Command() *cobra.Command {
	var o options
	command := &cobra.Command{
		Use:   "bench",
		Short: "Time Match² against cross-encoders and plain searches",
		Long: "Time Match² against cross-encoders and plain searches, and print Markdown tables.\n" +
			"MATCH2_DEVICE and MATCH2_THREADS apply to every contender, MATCH2_PRECISION to Match².\n\n" + contenderHelp(),
		Example: `  make bench
  make bench ARGS=--short
  make bench ARGS="--short --model cosine-answer --contenders cached,uncached --sizes 50"`,
		Args: cobra.NoArgs, SilenceUsage: true, SilenceErrors: true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		RunE: func(command *cobra.Command, _ []string) error {
			o.shorten(command.Flags().Changed)
			if err := o.check(); err != nil {
				return err
			}
			return run(command.Context(), o, command.OutOrStdout(), command.ErrOrStderr())
		},
	}
	flags := command.Flags()
	flags.StringVar(&o.data, "data", cmp.Or(os.Getenv("MATCH2_TEST_DATA"), "data"), "`folder` of the question sets; also MATCH2_TEST_DATA")
	flags.BoolVar(&o.short, "short", false, fmt.Sprintf("time little but what the aims compare, on %d lists and %d questions: about 5 minutes on two cores", shortQueries, shortArchive))
	flags.StringVar(&o.modelName, "model", match2, "`name` of the model that the contenders call Match²")
	flags.StringSliceVar(&o.contenders, "contenders", nil, "`names` of those to time (default: all)")
	flags.IntSliceVar(&o.sizes, "sizes", []int{10, aimSize, shortSize, longSize}, "candidates in a list")
	flags.IntSliceVar(&o.clients, "clients", []int{1, 4, 32}, "concurrent clients")
	flags.IntVar(&o.queries, "queries", 16, "number of lists, and so of turns in the cells that the aims compare")
	flags.IntVar(&o.archive, "archive", 0, "import only this many questions, for a quick trial (default: all)")
	flags.DurationVar(&o.time, "time", time.Second, "how long clients keep sending in each cell")
	flags.DurationVar(&o.budget, "budget", 4*time.Second, "skip a cell if one request from each client would take longer; 0 skips none")
	flags.StringVar(&o.profiles, "cpuprofile", "", "`folder` for a CPU profile of each contender that runs in Go, outside Weaviate")
	command.AddCommand(&cobra.Command{
		Use: workerCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return serveRounds(command.Context(), command.InOrStdin(), command.OutOrStdout())
		},
	})
	return command
}

// shorten gives a short run its own defaults.
func (o *options) shorten(given func(flag string) bool) {
	if !o.short {
		return
	}
	o.clients = []int{1}
	if !given("sizes") {
		o.sizes = []int{aimSize, shortSize, longSize}
	}
	if !given("queries") {
		o.queries = shortQueries
	}
	if !given("archive") {
		o.archive = shortArchive
	}
}

// specialSize is the one size at which special contenders run: that of the aims, or else the smallest.
func (o *options) specialSize() int {
	if slices.Contains(o.sizes, aimSize) {
		return aimSize
	}
	return o.sizes[0]
}

func (o *options) check() error {
	for _, name := range o.contenders {
		if !slices.ContainsFunc(contenders, func(c contender) bool { return c.name == name }) {
			return fmt.Errorf("there is no contender %q.\n%s", name, contenderHelp())
		}
	}
	o.sizes, o.clients = slices.Compact(slices.Sorted(slices.Values(o.sizes))), slices.Compact(slices.Sorted(slices.Values(o.clients)))
	switch {
	case len(o.sizes) == 0 || o.sizes[0] < 1 || slices.Max(o.sizes) > reranker.MaxCandidates:
		return fmt.Errorf("--sizes must be from 1 to %d", reranker.MaxCandidates)
	case len(o.clients) == 0 || o.clients[0] < 1 || o.queries < 1:
		return errors.New("--clients and --queries must be 1 or more")
	case o.archive < 0 || o.time < 0 || o.budget < 0:
		return errors.New("--archive, --time and --budget cannot be negative")
	}
	return nil
}

func contenderHelp() string {
	var help strings.Builder
	help.WriteString("Contenders:")
	for _, c := range contenders {
		fmt.Fprintf(&help, "\n  %-30s %s", c.name, c.title)
	}
	return help.String()
}
