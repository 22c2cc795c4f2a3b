package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	weaviateschema "github.com/weaviate/weaviate/entities/schema"

	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
	"match2/schema"
)

const backupsRefused = "as it has named vectors, stock Weaviate will refuse to restore its backups"

func (e *examination) checkNames() {
	replace := e.command("enable") + " --reranker MODULE"
	if named := e.server.RerankersOf(e.class); len(named) > 1 {
		e.add(Problem, "rerankers", "names "+listOf(named)+", and which of them answers is left to chance", replace)
	}
	switch leftover := "names " + schema.ModuleName + ", which is not enabled; "; {
	case !schema.Named(e.class):
	case !e.hasModule() && len(e.class.VectorConfig) == 0:
		e.add(Note, "leftover", leftover+"that does no harm")
	case !e.hasModule():
		e.add(Warning, "leftover", leftover+backupsRefused, "under bin/weaviate, replace the name:", replace)
	default:
		// enable could not replace these, because Weaviate takes only enabled modules for rerankers.
		config, _ := e.class.ModuleConfig.(map[string]any)
		for _, module := range slices.Sorted(maps.Keys(config)) {
			if strings.HasPrefix(module, "reranker-") && e.server.Modules[module] == nil {
				e.add(Warning, "rerankers",
					"also names "+module+", which is not enabled; once it is, chance decides which of the two answers",
					"when you enable it, run", e.command("enable"))
			}
		}
	}
}

func (e *examination) checkCollection(ctx context.Context) {
	if settings := collection.SettingsIn(e.class, schema.ModuleName); len(settings) > 0 && e.hasModule() {
		e.checkSettings(ctx, settings)
	} else if !e.checkFollowers(ctx) {
		e.suggest(ctx)
	}
	// Release 0.1.0 wrote copies of the answers for stock Weaviate.
	for _, property := range weaviate.CombinedProperties(e.class) {
		if copies := e.sample(ctx, collection.Settings{"answer": property}); copies != nil && copies.answered > 0 {
			e.add(Warning, "combined",
				property+" shows a copy of the answers to all readers in "+copies.of(copies.answered),
				"unless your application writes it, clear it as CHANGELOG.md describes")
		}
	}
}

func (e *examination) checkSettings(ctx context.Context, settings collection.Settings) {
	layout, err := settings.Layout(e.class, e.collections.Lookup)
	if err = cmp.Or(err, layout.CheckModels(e.server)); err != nil {
		e.add(Problem, "settings", err.Error(), "correct them with", e.command("enable"))
		return
	}
	e.add(OK, "settings", "the settings of "+schema.ModuleName+" fit the collection")
	activates := weaviateschema.AutoTenantActivationEnabled
	for _, answers := range layout.Answers {
		if activates(e.class) && weaviate.IsMultiTenant(answers) && !activates(answers) {
			e.add(Problem, "tenants",
				"a query activates its tenant here but not in "+answers.Class+", and then rerank fails",
				"turn on autoTenantActivation in the multiTenancyConfig of", answers.Class)
		}
	}
	e.checkNodeSweeps(ctx, layout)
	e.checkQuestions(ctx, settings, "enable")
}

// checkQuestions gives its advice as flags of the command that holds the settings: enable or serve.
func (e *examination) checkQuestions(ctx context.Context, settings collection.Settings, command string) {
	s := e.sample(ctx, settings)
	if s == nil {
		return
	}
	answer, choice := s.Settings.Answer, s.AcceptedOnly()
	switch text := "a usable answer in " + s.of(s.answered); {
	case s.read == 0:
		e.add(Note, "answers", "no questions were found to read")
	case answer.Property == "":
		e.add(Note, "answers", "no answers are set, so questions are scored alone",
			e.command(command), "--answer REFERENCE.PROPERTY")
	case choice["answerWhere"] != nil && settings["answerWhere"] == nil:
		e.add(Warning, "answers", fmt.Sprintf("any reply is scored as an answer, not only those with %s; "+
			"if that is meant, set answerWhere=[]", choice["answerWhere"]),
			e.command(command), flagsOf(choice))
	case 2*s.answered < s.read:
		e.add(Warning, "answers", text+"; the others are scored on the question alone",
			"check the answer settings; if only answers link to questions, see --link-from in match2 enable --help")
	default:
		e.add(OK, "answers", text)
	}
	if s.mostlyHTML() && s.Settings.TextFormat != schema.FormatHTML {
		e.add(Warning, "format", "HTML tags would be scored as words in "+s.of(s.html),
			e.command(command), "--set textFormat=html")
	}
	e.checkLanguage(s, command == "serve")
	e.checkVectors(ctx, s)
}
