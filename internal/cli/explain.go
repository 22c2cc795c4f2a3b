package cli

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"match2/internal/eval/explain"
	"match2/internal/weaviate/collection"
	"match2/onnx"
	"match2/reranker"
)

type explainFlags struct {
	connection            connectionFlags
	files                 reportFiles
	document              reranker.Document
	id, idProperty, model string
}

func newExplainCommand() *cobra.Command {
	f := explainFlags{document: reranker.Document{Answers: []string{""}}}
	command := &cobra.Command{
		Use:   "explain NEW_QUESTION {--question TEXT [--answer TEXT] | --id ID}",
		Short: "Show why Match² gives a pair of questions its score",
		Long: `Show why Match² gives a pair of questions its score.

It says whether the answer raised or lowered the score, which passage of it addresses the
new question, and what was too long to be read. The page adds heat maps of the words that
match. Only --id needs Weaviate.`,
		Example: `  match2 explain "I think this order was paid with a stolen card" --id 4161 --html why.html
  match2 explain "job stops at logout" --question "How do I keep a job running?" --answer "Use nohup."`,
		Args: func(_ *cobra.Command, args []string) error {
			if strings.TrimSpace(strings.Join(args, "")) == "" {
				return errors.New("give the new question")
			}
			if (strings.TrimSpace(f.document.Question) == "") == (f.id == "") {
				return errors.New("give the archived question, either with --question or with --id")
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              action(withEnv(f.run)),
	}
	f.connection.register(command)
	f.files.register(command)
	flags := command.Flags()
	flags.StringVar(&f.document.Question, "question", "", "the archived question")
	flags.StringVar(&f.document.Answers[0], "answer", "", "its answer")
	flags.StringArrayVar(&f.document.Wordings, "wording", nil,
		"another way in which it was asked; repeat it for several")
	flags.StringVar(&f.id, "id", "", "take these from the stored question with this id or UUID")
	addIDPropertyFlag(command, &f.idProperty)
	flags.StringVar(&f.model, "model", reranker.DefaultModel,
		"a Match² model's name, or its bundle's folder; with --id, a multilingual collection's own")
	command.MarkFlagsMutuallyExclusive("id", "answer")
	command.MarkFlagsMutuallyExclusive("id", "wording")
	return command
}

func (f *explainFlags) run(c *invocation) error {
	if err := f.files.check(); err != nil {
		return err
	}
	if f.id != "" {
		searcher, err := f.connection.open(c.ctx, collection.Options{IDProperty: f.idProperty})
		if err != nil {
			return err
		}
		if _, f.document, err = searcher.Stored(c.ctx, f.id); err != nil {
			return err
		}
		// The default might not read the collection's language.
		if !c.flags.Changed("model") {
			f.model = cmp.Or(searcher.MultilingualModel(), f.model)
		}
	}
	engine, err := c.openEngine()
	if err != nil {
		return err
	}
	defer engine.Close()
	model, err := c.localModel(engine, filepath.Base(f.model), f.model)
	if err != nil {
		return err
	}
	explanation, err := explain.Of(c.ctx, engine, model, strings.Join(c.args, " "), f.document)
	if err != nil {
		return err
	}
	return f.files.write(c, explanation, explanation.View())
}

// localModel returns the engine's name for a source, which is an installed model or a bundle's folder.
// It loads a folder as ./NAME, because no installed model has such a name.
func (c *invocation) localModel(engine *onnx.Engine, name, source string) (string, error) {
	if !strings.ContainsAny(source, `/\`) {
		return source, nil
	}
	if err := c.fetchForFolder(source); err != nil {
		return "", err
	}
	return "./" + name, engine.AddBundle("./"+name, source)
}
