package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
	"match2/schema"
)

// fewAnswers is the share of questions with an answer under which Match2 mostly has no bridge to use.
const fewAnswers = 0.5

func (e *examination) checkCollection(ctx context.Context, class *models.Class) {
	settings := collection.SettingsIn(class, schema.ModuleName)
	if len(settings) > 0 && e.hasModule() {
		e.checkSettings(ctx, class, settings)
	} else if !e.checkFollowers(ctx, class) {
		// Most of a cluster's collections hold no questions, and are skipped unless asked for.
		if candidates := e.candidatesFor(class); len(candidates) > 0 || e.Collection != "" {
			e.suggest(ctx, class, candidates)
		}
	}
	for _, property := range weaviate.CombinedProperties(class) {
		e.checkCombined(ctx, class, property)
	}
}

func (e *examination) checkNames(class *models.Class) {
	if named := e.server.RerankersOf(class); len(named) > 1 {
		e.add(Problem, "rerankers", class.Class, "names "+listOf(named)+", and which of them answers is left to chance",
			fmt.Sprintf("match2 enable --collection %s --reranker MODULE", class.Class))
	}
	switch {
	case !schema.Named(class):
	case e.hasModule():
		e.checkDormant(class)
	default:
		e.reportLeftover(class)
	}
}

// checkDormant finds what enable could not replace: Weaviate takes only enabled modules for rerankers.
func (e *examination) checkDormant(class *models.Class) {
	config, _ := class.ModuleConfig.(map[string]any)
	for _, module := range slices.Sorted(maps.Keys(config)) {
		if strings.HasPrefix(module, "reranker-") && !slices.Contains(e.server.Rerankers(), module) {
			e.add(Warning, "rerankers", class.Class,
				"also names "+module+", which is not enabled; once it is, chance decides which of the two answers",
				"when you enable it, run match2 enable --collection "+class.Class)
		}
	}
}

func (e *examination) reportLeftover(class *models.Class) {
	text := "names " + schema.ModuleName + ", which is not enabled"
	if len(class.VectorConfig) == 0 {
		e.add(Note, "leftover", class.Class, text+"; that does no harm", "")
		return
	}
	e.add(Warning, "leftover", class.Class,
		text+"; as it has named vectors, this Weaviate will refuse to restore its backups",
		fmt.Sprintf("under bin/weaviate, replace the name: match2 enable --collection %s --reranker MODULE",
			class.Class))
}

func (e *examination) checkSettings(ctx context.Context, class *models.Class, settings collection.Settings) {
	layout, err := settings.Layout(class, e.collections.Lookup)
	if err == nil {
		err = layout.CheckModels(e.server)
	}
	if err != nil {
		e.add(Problem, "settings", class.Class, err.Error(),
			"correct them with match2 enable --collection "+class.Class)
		return
	}
	e.add(OK, "settings", class.Class, "the settings of "+schema.ModuleName+" fit the collection", "")
	e.checkActivation(class, layout)
	e.checkNodeSweeps(ctx, class, layout)
	if counts, ok := e.sample(ctx, class, layout, ""); ok {
		e.checkQuestions(ctx, class, layout, counts, "enable")
	}
}

// checkActivation finds answers that stay inactive when a query activates the questions' tenant.
func (e *examination) checkActivation(class *models.Class, layout collection.Layout) {
	activates := func(c *models.Class) bool {
		return weaviate.IsMultiTenant(c) && c.MultiTenancyConfig.AutoTenantActivation
	}
	for _, answers := range layout.AnswerCollections() {
		if activates(class) && weaviate.IsMultiTenant(answers) && !activates(answers) {
			e.add(Problem, "tenants", class.Class,
				fmt.Sprintf("a query activates its tenant here but not in %s, and then rerank fails", answers.Class),
				"turn on autoTenantActivation in the multiTenancyConfig of "+answers.Class)
		}
	}
}

// checkCombined finds the copies of answers that release 0.1.0 wrote for stock Weaviate.
func (e *examination) checkCombined(ctx context.Context, class *models.Class, property string) {
	layout, _ := collection.Settings{}.Layout(class, e.collections.Lookup) // Empty settings fit any collection.
	if counts, ok := e.sample(ctx, class, layout, property); ok && counts.combined > 0 {
		e.add(Warning, "combined", class.Class,
			fmt.Sprintf("%s shows a copy of the answers to all readers in %s", property, counts.of(counts.combined)),
			"unless your application writes it, clear it as CHANGELOG.md describes")
	}
}

func (e *examination) checkQuestions(
	ctx context.Context, class *models.Class, layout collection.Layout, counts counts, command string,
) {
	e.reportAnswers(class, layout, counts, command)
	e.reportLanguage(class, layout, counts, command == "serve")
	e.checkVectors(ctx, class, layout, counts)
}

func (e *examination) reportAnswers(class *models.Class, layout collection.Layout, counts counts, command string) {
	settings := layout.Settings()
	text, fix := "a usable answer in "+counts.of(counts.answered),
		fmt.Sprintf("match2 %s --collection %s", command, class.Class)
	switch {
	case counts.read == 0:
		e.add(Note, "answers", class.Class, "no questions were found to read", "")
	case settings.Answer.Property == "":
		e.add(Note, "answers", class.Class, "no answers are set, so questions are scored alone",
			fix+" --answer REFERENCE.PROPERTY")
	case float64(counts.answered) < fewAnswers*float64(counts.read):
		e.add(Warning, "answers", class.Class, text+"; the others are scored on the question alone",
			"check the answer setting; if only answers link to questions, see --link-from in match2 enable --help")
	default:
		e.add(OK, "answers", class.Class, text, "")
	}
	if counts.mostlyHTML() && settings.TextFormat != schema.FormatHTML {
		e.add(Warning, "format", class.Class, "HTML tags would be scored as words in "+counts.of(counts.html),
			fix+" --set textFormat=html")
	}
}
