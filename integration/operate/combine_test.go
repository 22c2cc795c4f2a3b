package operate_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
)

func namedVector(module string, settings rig.JSON) rig.JSON {
	return rig.JSON{"vectorizer": rig.JSON{module: settings}, "vectorIndexType": "hnsw"}
}

type vectorLayout struct {
	name       string
	definition rig.JSON
	// own are vectors that no vectorizer would compute, so that computing them anew shows.
	own rig.JSON
}

var vectorLayouts = []vectorLayout{
	{"Given", nil, rig.JSON{"vector": []float32{0.1, 0.2, 0.3}}},
	{"Computed", rig.JSON{"vectorizer": vectorizer}, rig.JSON{"vector": []float32{0.1, 0.2, 0.3}}},
	{
		"Named",
		rig.JSON{"vectorConfig": rig.JSON{
			"all":   namedVector(vectorizer, rig.JSON{}),
			"title": namedVector(vectorizer, rig.JSON{"properties": []string{"title"}}),
			"given": namedVector("none", rig.JSON{}),
			"multi": rig.JSON{
				"vectorizer": rig.JSON{"none": rig.JSON{}}, "vectorIndexType": "hnsw",
				"vectorIndexConfig": rig.JSON{"multivector": rig.JSON{"enabled": true}},
			},
		}},
		rig.JSON{"vectors": rig.JSON{"all": []float32{1, 2}, "title": []float32{3, 4}, "given": []float32{5, 6}, "multi": [][]float32{{1, 2}, {3, 4}}}},
	},
}

// eachLayout runs a test on a new, empty archive of each layout, with and without tenants.
func eachLayout(t *testing.T, prefix string, layouts []vectorLayout, test func(*testing.T, archive, vectorLayout)) {
	for _, layout := range layouts {
		for _, tenant := range []string{"", "Acme"} {
			t.Run(layout.name+tenant, func(t *testing.T) {
				test(t, newArchive(t, stock(t), prefix+layout.name+tenant, layout.definition, strings.Fields(tenant)...).in(tenant), layout)
			})
		}
	}
}

func TestCombineLeavesVectorsAndKeywordSearch(t *testing.T) {
	eachLayout(t, "Kept", vectorLayouts, func(t *testing.T, a archive, layout vectorLayout) {
		a.fill(t, layout.own)
		objects, keywords := a.objectsWithout(t, combined), a.keywordScores(t)

		require.Equal(t, "Wrote match2Text in 5 of 5 questions; 3 with an answer.\n", a.run(t, "combine", textFlags...).OK(t).Stdout)
		require.Contains(t, a.value(t, "nohup", combined), answers["nohup"]+a.tenant)
		require.Equal(t, objects, a.objectsWithout(t, combined))
		require.Equal(t, keywords, a.keywordScores(t))

		require.Contains(t, a.run(t, "combine", "--clear").OK(t).Stdout, "in 5 of 5")
		require.Nil(t, a.value(t, "nohup", combined))
		require.Equal(t, objects, a.objectsWithout(t, combined))
	})
}

func TestCombineKeepsAnEditMadeJustBeforeItsWrite(t *testing.T) {
	eachLayout(t, "Raced", vectorLayouts[1:], func(t *testing.T, a archive, _ vectorLayout) {
		edit := rig.JSON{"title": "How do I rotate a log file?", "views": 7}
		a.Put(t, a.name, a.tenant, map[string]rig.JSON{"raced": {"title": titles["open"]}, "twin": edit})
		twin := a.objects(t)[rig.ID("twin")]

		var once sync.Once
		racing := a.through(t, func(_ http.ResponseWriter, r *http.Request) bool {
			if r.Method == http.MethodPatch && strings.Contains(r.URL.Path, rig.ID("raced")) {
				once.Do(func() { a.edit(t, "raced", edit) })
			}
			return false
		})
		racing.match2(t, "combine", a.name, textFlags...).OK(t)

		raced := a.objectsWithout(t, combined)[rig.ID("raced")]
		require.Equal(t, twin.Properties, raced.Properties)
		require.InDeltaSlice(t, twin.Vector, raced.Vector, 1e-5, "the vector must be the new title's")
		for name, vector := range twin.Vectors {
			require.InDeltaSlice(t, vector, raced.Vectors[name], 1e-5, name)
		}
		require.Contains(t, a.run(t, "combine").OK(t).Stdout, "in 1 of 2")
		require.Contains(t, a.value(t, "raced", combined), edit["title"])
	})
}

func TestCombineRewritesOnlyWhatIsStale(t *testing.T) {
	a := newArchive(t, stock(t), "Stale", nil).fill(t, nil)
	definition := a.definition(t)
	require.Contains(t, a.run(t, "combine", append(textFlags, "--dry-run")...).OK(t).Stdout, "Would write match2Text in 5 of 5")
	require.Equal(t, definition, a.definition(t))
	a.run(t, "combine", textFlags...).OK(t)
	before := a.objects(t)

	a.answers().edit(t, "nohup", rig.JSON{"body": "Use disown."})
	a.Do(t, http.MethodDelete, "/v1/objects/StaleAnswer/"+rig.ID("commit"), nil)
	require.Contains(t, a.run(t, "combine").OK(t).Stdout, "in 2 of 5 questions; 2 with an answer")
	require.Contains(t, a.value(t, "nohup", combined), "Use disown.")
	require.NotContains(t, a.value(t, "commit", combined), "git reset")
	require.Equal(t, before[rig.ID("quotes")], a.objects(t)[rig.ID("quotes")])

	require.Contains(t, a.run(t, "combine", "--answer", "none").OK(t).Stdout, "in 2 of 5 questions; 0 with an answer")
	require.Contains(t, a.run(t, "combine").OK(t).Stdout, "in 0 of 5", "the changed setting is remembered")
}

func TestCombineGoesOnAfterAFault(t *testing.T) {
	a := newArchive(t, stock(t), "Resumed", nil)
	questions := map[string]rig.JSON{}
	for i := range 130 {
		questions[fmt.Sprint(i)] = rig.JSON{"title": fmt.Sprint("question ", i)}
	}
	a.Put(t, a.name, "", questions)
	refusing := func(refuses func(*http.Request) bool) cluster {
		return a.through(t, func(w http.ResponseWriter, r *http.Request) bool {
			refused := r.Method == http.MethodPatch && refuses(r)
			if refused {
				http.Error(w, "store is read-only", http.StatusInternalServerError)
			}
			return refused
		})
	}
	var writes atomic.Int32
	writes.Store(-1) // The first only checks the key's rights.
	broken := refusing(func(r *http.Request) bool { return strings.Contains(r.URL.Path, rig.ID("7")) || writes.Add(1) > 40 }).
		match2(t, "combine", a.name, textFlags...)
	requireFailure(t, broken, 1, "store is read-only (running it again")
	require.Contains(t, broken.Stdout, "in 40 of 100")

	skipping := refusing(func(r *http.Request) bool { return strings.Contains(r.URL.Path, rig.ID("7")) }).match2(t, "combine", a.name)
	requireFailure(t, skipping, 3, "skipped: question "+rig.ID("7"))
	require.Contains(t, skipping.Stdout, "in 89 of 130")
	require.Contains(t, a.run(t, "combine").OK(t).Stdout, "in 1 of 130")
}

func TestCombineKeepsTenantsApartAndLetsThemSleep(t *testing.T) {
	a := newArchive(t, stock(t), "Tenants", nil, "acme", "bolt", "cold")
	acme, bolt, cold := a.in("acme").fill(t, nil), a.in("bolt").fill(t, nil), a.in("cold").fill(t, nil)
	cold.setStatus(t, "INACTIVE")

	a.run(t, "combine", append(textFlags, "--tenant", "acme")...).OK(t)
	require.Nil(t, bolt.value(t, "nohup", combined))

	all := a.run(t, "combine")
	requireFailure(t, all, 3, "the tenant cold of Tenants is not active")
	require.Contains(t, all.Stdout, "in 5 of 10")
	require.Contains(t, a.Do(t, http.MethodGet, "/v1/schema/Tenants/tenants/cold", nil), "COLD")

	cold.setStatus(t, "ACTIVE")
	cold.answers().setStatus(t, "INACTIVE")
	requireFailure(t, a.run(t, "combine"), 3, "the tenant cold of TenantsAnswer is not active")
	cold.answers().setStatus(t, "ACTIVE")
	a.run(t, "combine", "--tenant", "cold").OK(t)
	for _, tenant := range []archive{acme, bolt, cold} {
		require.Contains(t, tenant.value(t, "nohup", combined), answers["nohup"]+tenant.tenant)
	}
	requireFailure(t, a.run(t, "combine", "--tenant", "nobody"), 1, `no tenant "nobody"`)
}

func TestCombineFollowsTheModulesSettings(t *testing.T) {
	a := newArchive(t, ours(t), "Followed", nil).fill(t, nil)
	a.run(t, "enable", append(textFlags, "--set", "topN=3")...).OK(t)
	require.Contains(t, a.run(t, "combine").OK(t).Stdout, "in 5 of 5 questions; 3 with an answer")
	a.run(t, "combine", textFlags...).OK(t)
	requireFailure(t, a.run(t, "combine", "--answer", "none"), 1, "change the settings with match2 enable")
}

func TestCombineRefusesMistakesBeforeChangingAnything(t *testing.T) {
	a := newArchive(t, stock(t), "Mistaken", nil).fill(t, nil)
	definition, objects := a.definition(t), a.objects(t)
	requireFailure(t, a.run(t, "combine"), 1, "--question-property and --answer")
	requireFailure(t, a.run(t, "combine", "--clear"), 1, "no combined property")
	requireFailure(t, a.run(t, "combine", "--set", "html"), 2, "KEY=VALUE")
	for cause, flags := range map[string][]string{
		"was not made by match2 combine": {"--property", "title"},
		"is not a property's name":       {"--property", "a } b"},
		`no property "bdy"`:              {"--answer", "bestAnswer.bdy"},
		"has type int":                   {"--question-property", "views"},
		"not a setting of the combined":  {"--set", "topN=3"},
		"has no tenants":                 {"--tenant", "acme"},
		"there is no collection Absent":  {"--collection", "Absent"},
		"give a valid key":               {"--api-key", "wrong"},
	} {
		requireFailure(t, a.run(t, "combine", slices.Concat(textFlags, flags)...), 1, cause)
	}
	require.Equal(t, definition, a.definition(t))
	require.Equal(t, objects, a.objects(t))
}
