package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"match2/internal/eval/online"
)

func newReportCommand() *cobra.Command {
	var options online.Options
	var files reportFiles
	command := &cobra.Command{
		Use:   "report LOG...",
		Short: "Judge an online experiment from its exposure log and your users' clicks",
		Long: `Judge an online experiment from its exposure log and your users' clicks.

Each LOG is a file that MATCH2_EXPOSURE_LOG names, gzipped or not; give those of all nodes.
--outcomes is your own table (CSV, TSV, JSON Lines, JSON or xlsx) with a row for each result
that a user clicked or accepted as a duplicate: query_id, and result_id, which is the
object's UUID or its id in the imported archive. Without it, the report has the arms'
shares, fallbacks, latency and shadow rankings, but no rates.`,
		Example: `  match2 report exposure.jsonl --outcomes clicks.csv --html report.html
  match2 report node*/exposure.jsonl.gz --outcomes accepted.jsonl --baseline old --json -`,
		Args: cobra.MinimumNArgs(1),
		RunE: action(func(c *invocation) error {
			if err := files.check(append([]string{options.Outcomes}, c.args...)...); err != nil {
				return err
			}
			options.OnNote = c.status.Note
			report, err := online.Join(c.ctx, c.args, options)
			if err != nil {
				return err
			}
			return cmp.Or(files.write(c, report, report.View()), leftOutError(report.Problems))
		}),
	}
	files.register(command)
	flags := command.Flags()
	flags.StringVar(&options.Outcomes, "outcomes", "", "`FILE` of clicks or accepted duplicates")
	flags.StringVar(&options.Baseline, "baseline", "", "arm that the others are compared with (default control, "+
		"else the one in the search's order, else the first by name)")
	flags.StringVar(&options.QueryColumn, "query-column", "", "column of the queries' ids")
	flags.StringVar(&options.ResultColumn, "result-column", "", "column of the results' ids")
	flags.StringVar(&options.OutcomeColumn, "outcome-column", "",
		"column that says whether the result was chosen, if not every row was")
	flags.StringVar(&options.IDPrefix, "id-prefix", "", "text put before each result's id, as it was on import")
	addEncodingFlag(command, &options.Encoding)
	return command
}
