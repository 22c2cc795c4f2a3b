package reranker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"match2/internal/serving/wire"
)

// remoteBatchBytes of text stay under the service's limit on bodies, even if JSON spells each byte as six.
const remoteBatchBytes = 8 << 20

// candidatesPerDeadline get one defaultDeadline, and a larger request more.
const candidatesPerDeadline = 256

// remote scores on a pool of match2 serve replicas.
type remote struct{ pool *pool }

// NewRemote returns a Scorer that divides each request's candidates among the match2 serve replicas at urls, by a stable
// hash, so that each replica caches only its share. When one fails, or has used half of the time that was left,
// the others are asked for its share too.
func NewRemote(urls []string, apiKey string) (Scorer, error) {
	pool, err := newPool(urls, apiKey)
	if err != nil {
		return nil, err
	}
	return remote{pool}, nil
}

// Replicas returns the addresses that decide each replica's share.
func (r remote) Replicas() (addresses []string) {
	for _, replica := range r.pool.replicas {
		addresses = append(addresses, replica.address())
	}
	return addresses
}

func (r remote) Models(ctx context.Context) ([]Model, error) {
	ctx, cancel := withDefaultDeadline(ctx, 1)
	defer cancel()
	return errand[Model]{r.pool, []string{"/meta"}, func(ctx context.Context, at *replica, _ []int) ([]Model, error) {
		var meta struct{ Models []Model }
		err := r.pool.send(ctx, at, http.MethodGet, "/meta", nil, &meta)
		return meta.Models, err
	}}.run(ctx)
}

// keysOf routes by the question, so that its answers and wordings, which share encodings, are on one replica.
func keysOf(candidates []Candidate) []string {
	keys := make([]string, len(candidates))
	for i, candidate := range candidates {
		keys[i] = cmp.Or(candidate.WordingOf, candidate.Question)
	}
	return keys
}

// part is what one replica made of the candidates at some places.
type part struct {
	Result
	replica *replica
	places  []int
}

// model is equal for parts whose scores can be compared.
func (p part) model() string { return p.ModelID }

func mixed(parts []part) bool {
	return slices.ContainsFunc(parts, func(p part) bool { return p.model() != parts[0].model() })
}

func (r remote) Score(ctx context.Context, request Request) (Result, error) {
	if err := request.Validate(); err != nil || len(request.Candidates) == 0 {
		return Result{}, err
	}
	request = request.Clipped()
	ctx, cancel := withDefaultDeadline(ctx, 1+len(request.Candidates)/candidatesPerDeadline)
	defer cancel()
	scoring := errand[part]{r.pool, keysOf(request.Candidates), func(ctx context.Context, at *replica, places []int) ([]part, error) {
		return r.scoreAt(ctx, at, request, places)
	}}
	parts, err := scoring.run(ctx)
	if err == nil && mixed(parts) {
		parts, err = r.byOneModel(ctx, scoring, request, parts)
	}
	if err != nil {
		return Result{}, err
	}
	result := Result{Scores: make([]Score, len(request.Candidates)), ModelID: parts[0].ModelID}
	var encodeSeconds, matchSeconds float64
	for _, p := range parts {
		for i, place := range p.places {
			result.Scores[place] = p.Scores[i]
		}
		result.Stats.Add(p.Stats)
		encodeSeconds, matchSeconds = max(encodeSeconds, p.Stats.EncodeSeconds), max(matchSeconds, p.Stats.MatchSeconds)
	}
	// The replicas worked side by side.
	result.Stats.EncodeSeconds, result.Stats.MatchSeconds = encodeSeconds, matchSeconds
	return result, nil
}

// byOneModel keeps a ranking from mixing models, which replicas may differ in during an upgrade.
// The replicas with the model that scored most take over the others' shares.
func (r remote) byOneModel(ctx context.Context, scoring errand[part], request Request, parts []part) ([]part, error) {
	scored := map[string]int{}
	for _, p := range parts {
		scored[p.model()] += len(p.places)
	}
	most := slices.MaxFunc(slices.Sorted(maps.Keys(scored)), func(a, b string) int { return scored[a] - scored[b] })
	var kept []part
	var dissenters []*replica
	var places []int
	for _, p := range parts {
		if p.model() == most {
			kept = append(kept, p)
		} else {
			dissenters, places = append(dissenters, p.replica), append(places, p.places...)
		}
	}
	if others, _ := r.pool.choices(dissenters); len(others) > 0 {
		if again, err := scoring.spread(ctx, places, dissenters); err == nil && !mixed(append(kept, again...)) {
			return append(kept, again...), nil
		}
	}
	// A replica has changed its model meanwhile, or is a load balancer. But each request is scored by one model.
	parts, err := errand[part]{r.pool, []string{request.Query}, func(ctx context.Context, at *replica, _ []int) ([]part, error) {
		return r.scoreAt(ctx, at, request, placesOf(scoring.keys))
	}}.run(ctx)
	if err == nil && mixed(parts) {
		err = errors.New("the replicas score with different models; give all the same, as `match2 doctor` checks")
	}
	return parts, err
}

func (r remote) scoreAt(ctx context.Context, at *replica, request Request, places []int) (parts []part, err error) {
	for _, batch := range batchesOf(candidatesAt(request.Candidates, places)) {
		result, err := r.scoreBatch(ctx, at, request, batch)
		if err != nil {
			return nil, err
		}
		parts, places = append(parts, part{result, at, places[:len(batch)]}), places[len(batch):]
	}
	return parts, nil
}

func candidatesAt(all []Candidate, places []int) []Candidate {
	candidates := make([]Candidate, len(places))
	for i, place := range places {
		candidates[i] = all[place]
	}
	return candidates
}

func batchesOf(candidates []Candidate) (batches [][]Candidate) {
	room := 0
	for _, candidate := range candidates {
		size := len(candidate.Question) + len(candidate.Answer) + len(candidate.WordingOf)
		if len(batches) == 0 || size > room {
			batches, room = append(batches, nil), remoteBatchBytes
		}
		last := len(batches) - 1
		batches[last], room = append(batches[last], candidate), room-size
	}
	return batches
}

func (r remote) scoreBatch(ctx context.Context, at *replica, request Request, batch []Candidate) (Result, error) {
	body := wire.Request[[]Candidate]{
		Model: request.Model, Query: request.Query, Documents: batch, Background: request.Background, Tenant: request.Tenant,
	}
	if slices.ContainsFunc(batch, func(c Candidate) bool { return c.WordingOf != "" }) {
		for i := range batch {
			// The batch is ours, as batchesOf has copied it.
			body.WordingOf, batch[i].WordingOf = append(body.WordingOf, batch[i].WordingOf), ""
		}
	}
	var reply wire.Reply[Stats]
	if err := r.pool.send(ctx, at, http.MethodPost, wire.Path, body, &reply); err != nil {
		return Result{}, err
	}
	results, err := wire.InDocumentOrder(reply.Results, len(batch))
	if err != nil {
		return Result{}, fmt.Errorf("%w; is the scoring service match2 serve?", err)
	}
	result := Result{Stats: reply.Meta.Stats, ModelID: reply.Meta.ModelID}
	for _, scored := range results {
		result.Scores = append(result.Scores, Score{Value: *scored.Score, AnswerUsed: scored.AnswerUsed, Cut: cutOf(scored.Cut)})
	}
	return result, nil
}

// cutOf reads what Cut.Names wrote.
func cutOf(names []string) Cut {
	return Cut{Query: slices.Contains(names, "query"), Question: slices.Contains(names, "question"), Answer: slices.Contains(names, "answer")}
}
