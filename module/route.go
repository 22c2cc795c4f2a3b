package module

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/weaviate/weaviate/entities/models"
	"github.com/weaviate/weaviate/usecases/auth/authorization"

	"match2/reranker"
)

const maxSweepRequestBytes = 1 << 20

// RootHandler serves POST /v1/modules/reranker-match2/sweep, for match2 warm and doctor.
// Weaviate checks nothing on a module's routes, so this demands the right to read the questions itself.
func (m *module) RootHandler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /sweep", func(w http.ResponseWriter, r *http.Request) {
		status, reply := m.answerSweep(w, r)
		if err, failed := reply.(error); failed {
			reply = map[string]string{"message": err.Error()}
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(reply) // It fails only if the client has left.
	})
	return mux
}

func (m *module) answerSweep(w http.ResponseWriter, r *http.Request) (status int, reply any) {
	principal, err := m.principalOf(r)
	if err != nil {
		return http.StatusUnauthorized, err
	}
	var request reranker.SweepRequest
	err = json.NewDecoder(http.MaxBytesReader(w, r.Body, maxSweepRequestBytes)).Decode(&request)
	if err != nil || request.Collection == "" {
		return http.StatusBadRequest, errors.New(`the body must be a JSON object with a "collection"`)
	}
	resources := authorization.ShardsData(request.Collection, "*")
	if len(request.Tenants) > 0 {
		resources = authorization.ShardsData(request.Collection, request.Tenants...)
	}
	if err := m.host().Authorizer.Authorize(r.Context(), principal, authorization.READ, resources...); err != nil {
		return http.StatusForbidden, err
	}
	report := m.sweeper.Answer(request)
	report.Node = m.node
	return http.StatusOK, report
}

// principalOf returns nil for an anonymous caller, as Weaviate does.
func (m *module) principalOf(r *http.Request) (*models.Principal, error) {
	if token, given := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); given {
		return m.authenticate(token, nil)
	}
	if !m.allowsAnonymous {
		return nil, errors.New("anonymous access is not enabled")
	}
	return nil, nil
}
