package operate_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/eval/compare"
	"match2/internal/weaviate/doctor"
)

// withRights returns the archive as a new user reaches it.
// A right is "ACTION COLLECTION TENANT", where * may be left off.
func (a archive) withRights(t *testing.T, rights ...string) archive {
	t.Helper()
	var permissions []rig.JSON
	for _, right := range rights {
		words := strings.Fields(right + " * *")
		_, kind, _ := strings.Cut(words[0], "_")
		permission := rig.JSON{"action": words[0]}
		if kind != "cluster" {
			permission[kind] = rig.JSON{"collection": words[1], "tenant": words[2]}
		}
		permissions = append(permissions, permission)
	}
	user := "u" + rig.ID(t.Name() + fmt.Sprint(rights))[:8]
	created := rig.Decode[struct{ APIKey string }](t, a.Do(t, http.MethodPost, "/v1/users/db/"+user, rig.JSON{}))
	a.Do(t, http.MethodPost, "/v1/authz/roles", rig.JSON{"name": user, "permissions": permissions})
	a.Do(t, http.MethodPost, "/v1/authz/users/"+user+"/assign", rig.JSON{"roles": []string{user}, "userType": "db"})
	a.cluster = cluster{a.As(created.APIKey), created.APIKey}
	return a
}

func TestKeysWithTooFewRights(t *testing.T) {
	node := rig.StartNode(t, rig.WeaviateBinary, slices.Concat(keyed, []string{
		"ENABLE_MODULES=" + module, "MATCH2_URL=" + rig.SharedService(t).URL(),
		"AUTHORIZATION_RBAC_ENABLED=true", "AUTHORIZATION_RBAC_ROOT_USERS=operator",
		"AUTHENTICATION_DB_USERS_ENABLED=true",
	})...)
	a := newArchive(t, cluster{node.As(apiKey), apiKey}, "Guarded", nil, "acme", "bolt")
	acme := a.in("acme").fill(t, nil)
	a.in("bolt").fill(t, nil)
	acme.linkBack(t, map[string]string{"tmux": "open"})
	linking := []string{
		"--question-property", "title", "--answer", "replies.body", "--link-from", "GuardedAnswer.question",
	}
	// These are the rights that docs/existing-cluster.md lists.
	enough := []string{
		"read_collections", "read_tenants", "read_data", "update_collections Guarded", "update_data Guarded",
	}
	instead := func(action string, rights ...string) []string {
		replaced := func(right string) bool { return strings.HasPrefix(right, action) }
		return append(slices.DeleteFunc(slices.Clone(enough), replaced), rights...)
	}

	definition, objects := a.definition(t), acme.objects(t)
	for name, short := range map[string]struct {
		rights []string
		cause  string
	}{
		"answers unseen":         {instead("read_collections", "read_collections Guarded"), "read_collections"},
		"tenants unseen":         {instead("read_tenants"), "read_tenants"},
		"answers' tenant unseen": {instead("read_tenants", "read_tenants Guarded"), "read_tenants"},
		"answers unread":         {instead("read_data", "read_data Guarded"), "read_data"},
		"one tenant": {
			instead("read_", "read_collections", "read_tenants * acme", "read_data * acme"), "--tenant",
		},
		"no writes":  {instead("update_data"), "update_data"},
		"no updates": {instead("update_collections"), "update_collections"},
	} {
		t.Run(name, func(t *testing.T) {
			user := a.withRights(t, short.rights...)
			requireFailure(t, user.run(t, "enable", linking...), 1, short.cause)
			require.Equal(t, definition, a.definition(t), "Weaviate could never remove a property again")
			require.Equal(t, objects, acme.objects(t))
		})
	}

	t.Run("enough", func(t *testing.T) {
		user := a.withRights(t, enough...)
		require.Contains(t, user.run(t, "enable", linking...).OK(t).Stdout, "Added 1 link ")
		a.withRights(t, "read_collections Guarded*", "update_collections Guarded").run(t, "enable", textFlags...).OK(t)
		reader := a.withRights(t, "read_collections", "read_tenants", "read_data")
		reader.doctor(t, "").has(t, doctor.OK, "answers", "6 of 10")
	})
	t.Run("a reader of one tenant", func(t *testing.T) {
		reader := a.withRights(t, "read_collections", "read_tenants * acme", "read_data * acme")
		for _, args := range [][]string{
			{"search", "keep a job running", "--json"},
			{"search", "--id", rig.ID("nohup"), "--json"},
			{"explain", "keep a job running", "--id", rig.ID("nohup"), "--json", "-"},
			{"dedupe", "--min-score", "0", "--format", "review"},
		} {
			flags := append([]string{"--tenant", "acme"}, args[1:]...)
			expected := a.run(t, args[0], flags...).OK(t).Stdout
			require.Contains(t, expected, "score")
			require.Equal(t, expected, reader.run(t, args[0], flags...).OK(t).Stdout, args)
		}
		// A file of ids alone makes compare look up both the query and its duplicate.
		labels := filepath.Join(t.TempDir(), "labels.csv")
		require.NoError(t,
			os.WriteFile(labels, []byte("id,duplicates\n"+rig.ID("open")+","+rig.ID("nohup")+"\n"), 0o600))
		compared := func(user archive) []compare.QueryReport {
			return rig.Decode[compare.Report](t, user.run(t, "compare", labels, "--tenant", "acme", "--arm", "cosine",
				"--json", "-").OK(t).Stdout).Queries
		}
		require.Equal(t, compared(a), compared(reader))
		reader.run(t, "warm", "--tenant", "acme").OK(t)
		requireFailure(t, reader.run(t, "search", "job", "--tenant", "bolt"), 1, "read_data")
	})
	t.Run("a keeper of one tenant", func(t *testing.T) {
		file := func(content string) string {
			path := filepath.Join(t.TempDir(), "file.csv")
			require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
			return path
		}
		const rows = "id,question,answer,duplicate_of\n1,Why?,Because.,\n2,How come?,,\n3,What for?,,1\n"
		decisions, kept := file("id,duplicate_id,decision\n1,2,yes\n"), archive{a.cluster, "Kept", "acme"}
		for _, tenant := range []string{"acme", "bolt"} {
			kept.run(t, "import", file(rows+"4,When?,,\n"), "--vectorizer", "none", "--tenant", tenant).OK(t)
		}
		rights := []string{
			"read_collections", "read_tenants * acme",
			"read_data * acme", "create_data * acme", "update_data * acme", "delete_data * acme",
		}
		keeper, before := kept.withRights(t, rights...), kept.objectsWithout(t, "")
		keeper.run(t, "apply", decisions, "--tenant", "acme", "--dry-run").OK(t)
		requireFailure(t, keeper.run(t, "apply", decisions, "--tenant", "acme"), 1, "update_collections")
		require.Equal(t, before, kept.objectsWithout(t, ""))

		// The first apply, for any tenant, adds the properties.
		kept.run(t, "apply", decisions, "--tenant", "bolt").OK(t)
		keeper.run(t, "apply", decisions, "--tenant", "acme").OK(t)
		require.Contains(t,
			keeper.run(t, "import", file(rows), "--tenant", "acme", "--prune", "--diff").OK(t).Stdout, "When?")
		found := rig.Decode[[]struct{ ID string }](t,
			keeper.run(t, "search", "come", "--tenant", "acme", "--json").OK(t).Stdout)
		require.Equal(t, []struct{ ID string }{{"1"}}, found, "by its new wording, and without the duplicate")
		require.Contains(t, keeper.run(t, "apply", decisions, "--tenant", "acme", "--undo").OK(t).Stdout,
			"Took back 1 decision")
		requireFailure(t, keeper.run(t, "apply", decisions, "--tenant", "bolt", "--undo"), 1, "read_data")
	})
	t.Run("doctor", func(t *testing.T) {
		a.withRights(t, instead("read_tenants")...).doctor(t, "").has(t, doctor.Warning, "read", "read_tenants")
		found := a.withRights(t, "read_collections Guarded").doctor(t, "")
		found.has(t, doctor.Warning, "read", "read_collections")
		require.NotContains(t, fmt.Sprint(found), doctor.Problem, "the settings are sound")
		a.withRights(t, "read_cluster").doctor(t, "", "--leaving").has(t, doctor.Problem, "read", "read_collections")
	})
}
