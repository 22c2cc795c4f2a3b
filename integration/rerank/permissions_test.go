package rerank_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"match2/integration/rig"
)

func TestACallerMustBeAllowedToReadTheAnswers(t *testing.T) {
	node := rig.StartNode(t, rig.WeaviateBinary, append(rig.Modules(t),
		"AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED=false", "AUTHENTICATION_APIKEY_ENABLED=true",
		"AUTHENTICATION_APIKEY_USERS=admin,both,questions,neighbour",
		"AUTHENTICATION_APIKEY_ALLOWED_KEYS=admin-key,both-key,questions-key,neighbour-key",
		"AUTHORIZATION_RBAC_ENABLED=true", "AUTHORIZATION_RBAC_ROOT_USERS=admin")...)
	a := newArchive(t, node.As("admin-key"), nil, withTenants).as("one").fill()
	read := func(collection, tenant string) JSON {
		return JSON{"action": "read_data", "data": JSON{"collection": collection, "tenant": tenant}}
	}
	for user, permissions := range map[string][]JSON{
		"both":      {read(a.questions, "one"), read(a.answers, "one")},
		"questions": {read(a.questions, "*")},
		"neighbour": {read(a.questions, "one"), read(a.answers, "other")},
	} {
		// GraphQL demands the right to see every definition.
		permissions = append(permissions, JSON{"action": "read_collections", "collections": JSON{"collection": "*"}})
		a.Do(t, http.MethodPost, "/v1/authz/roles", JSON{"name": user, "permissions": permissions})
		a.Do(t, http.MethodPost, "/v1/authz/users/"+user+"/assign", JSON{"roles": []string{user}, "userType": "db"})
	}
	batch := func(a archive) string {
		_, reply := a.Try(t, http.MethodPost, "/v1/graphql/batch", []JSON{{"query": a.graphQL(hybrid, "")}})
		return reply
	}

	a.Client = node.As("both-key")
	assertScored(t, a.rerank(hybrid, ""), "match2", query, allBut()...)
	assertScored(t, a.Search(t, a.grpcHybrid()), "match2", query, allBut()...)

	for _, user := range []string{"questions", "neighbour"} {
		a.Client = node.As(user + "-key")
		assert.Len(t, a.Get(t, a.selecting(hybrid, "title")), len(entries), "the search itself is allowed")
		assert.ErrorContains(t, a.refusal(hybrid, ""), "forbidden", user)
		_, err := a.SearchReply(t, a.grpcHybrid())
		assert.Equal(t, codes.PermissionDenied, status.Code(err), "%s: %v", user, err)
		assert.Contains(t, batch(a), "forbidden", user)
		assert.NotContains(t, batch(a), "score", user)
		assert.NotContains(t, batch(a), "passage", user)
	}
}
