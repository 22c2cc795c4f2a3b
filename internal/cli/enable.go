package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"match2/internal/render"
	"match2/internal/weaviate/enable"
	"match2/schema"
)

type enableFlags struct {
	connection connectionFlags
	settings   settingsFlags
	options    enable.Options
}

func newEnableCommand() *cobra.Command {
	var f enableFlags
	command := &cobra.Command{
		Use:   "enable",
		Short: "Set the module on a filled collection, or undo that",
		Long: `Make reranker-match2 a collection's reranker, or change its settings. Settings that are not given
stay as they are. At first, --question-property defaults to the title and any body, by their names.
With a new --answer, only accepted replies count, if a boolean marks them; --set answerWhere=[] counts all.
No object is touched, unless --link-from is given: that adds the reference named
in --answer, and links each question to the answers that link to it. Run it again for new answers.

--undo brings back the reranker that was replaced, with its settings. If there was none it empties
the module's settings: Weaviate cannot remove a reranker's name, only replace it, as --reranker does.
References stay. Before going back to stock Weaviate, run match2 doctor --leaving.`,
		Example: `  match2 enable --question-property title --answer bestAnswer.body
  match2 enable --answer replies.text --set answerWhere=accepted=true --set answerOrderBy=likes
  match2 enable --answer answers.body --link-from Answer.question --set answerChoice=best
  match2 enable --collection Article --reranker reranker-transformers
  match2 enable --undo`,
		Args: cobra.NoArgs,
		RunE: action(f.run),
	}
	f.connection.register(command)
	f.settings.register(command)
	flags := command.Flags()
	flags.Lookup("tenant").Usage = "the one tenant that --link-from visits (default: every active one)"
	flags.StringVar(&f.options.Module, "reranker", schema.ModuleName,
		"the `module` to name; another's settings are given with --set")
	flags.StringVar(&f.options.LinkFrom, "link-from", "",
		"`COLLECTION.REFERENCE` by which answers link to their questions")
	flags.BoolVar(&f.options.LinkOnly, "link-only", false,
		"fill the reference and leave the reranker, as on stock Weaviate")
	flags.BoolVar(&f.options.LinkExisting, "link-existing", false,
		"let --link-from add to a reference that it did not create; this cannot be undone")
	flags.BoolVar(&f.options.Undo, "undo", false, "take back what enable did, as far as Weaviate allows")
	flags.BoolVar(&f.options.DryRun, "dry-run", false, "check and say what would change, and change nothing")
	for _, name := range []string{"question-property", "answer", "set", "reranker", "link-from", "link-only"} {
		command.MarkFlagsMutuallyExclusive("undo", name)
	}
	return command
}

func (f *enableFlags) check() error {
	linking := f.options.LinkFrom != ""
	switch {
	case f.options.Module != schema.ModuleName &&
		(linking || f.settings.answer != "" || len(f.settings.questionProperties) > 0):
		return fmt.Errorf("--question-property, --answer and --link-from are for %s; "+
			"give another reranker's settings with --set", schema.ModuleName)
	case (f.options.LinkOnly || f.options.LinkExisting) && !linking:
		return errors.New("each of --link-only and --link-existing needs --link-from")
	case f.connection.tenant != "" && !linking:
		return errors.New("a reranker is set for all of a collection's tenants; --tenant only narrows --link-from")
	}
	return nil
}

func (f *enableFlags) run(c *invocation) error {
	if err := f.check(); err != nil {
		return usageError(err)
	}
	client, err := f.connection.client()
	if err != nil {
		return err
	}
	options := f.options
	options.Settings = f.settings.settings()
	options.Collection, options.Status = f.connection.collection, c.status
	result, err := enable.Run(c.ctx, client, options)
	if options.LinkFrom != "" && (err == nil || result.Linked > 0) {
		c.printf("%s %s from questions to answers.\n",
			pastOrWould(options.DryRun, "Added", "add"), countOf(result.Linked, "link"))
	}
	if result.Unlinked > 0 {
		c.printf("%s %s to answers that now belong to other questions.\n",
			pastOrWould(options.DryRun, "Removed", "remove"), countOf(result.Unlinked, "link"))
	}
	if err == nil && !options.LinkOnly {
		f.printSwitch(c.out, result)
	}
	return err
}

func (f *enableFlags) printSwitch(out io.Writer, result enable.Result) {
	describe := func(reranker enable.Reranker) string {
		var settings strings.Builder
		_ = render.WriteJSON(&settings, reranker.Settings) // They came from JSON.
		return render.Line(reranker.Module) + " " + strings.TrimSpace(settings.String())
	}
	fmt.Fprintf(out, "%s the reranker of %s to %s.\n", pastOrWould(f.options.DryRun, "Set", "set"),
		f.connection.collection, describe(result.Now))
	if result.Replaced != nil {
		fmt.Fprintf(out, "It replaces %s.\n", describe(*result.Replaced))
	}
	if f.options.Undo && result.Now.Module == schema.ModuleName && len(result.Now.Settings) == 0 {
		fmt.Fprintln(out, "Weaviate cannot remove the module's name; match2 enable --reranker MODULE replaces it.")
	}
}
