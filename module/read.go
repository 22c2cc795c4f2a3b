package module

import (
	"context"
	"slices"

	"github.com/go-openapi/strfmt"
	"github.com/weaviate/weaviate/entities/additional"
	"github.com/weaviate/weaviate/entities/dto"
	enterrors "github.com/weaviate/weaviate/entities/errors"
	"github.com/weaviate/weaviate/entities/filters"
	"github.com/weaviate/weaviate/entities/models"
	"github.com/weaviate/weaviate/entities/multi"
	weaviateschema "github.com/weaviate/weaviate/entities/schema"
	"github.com/weaviate/weaviate/entities/search"

	"match2/internal/document"
)

const maxSingleReads = 8

// reader reads objects in one batch for each collection.
func (m *module) reader(p *plan, classes ...*models.Class) document.ReadFunc {
	return func(ctx context.Context, ids []multi.Identifier) (map[multi.Identifier]document.Object, error) {
		objects := map[multi.Identifier]document.Object{}
		for _, class := range classes {
			batch := slices.DeleteFunc(slices.Clone(ids), func(id multi.Identifier) bool {
				return id.ClassName != class.Class
			})
			if len(batch) == 0 {
				continue
			}
			results, err := m.readBatch(ctx, p, class, batch)
			if err != nil {
				return nil, err
			}
			for _, result := range results {
				// An object that does not exist has no id, so nothing finds it.
				objects[multi.Identifier{ClassName: class.Class, ID: string(result.ID)}] = objectOf(result)
			}
		}
		return objects, nil
	}
}

// readBatch leaves to single reads whatever a batch has not settled. Those try every replica, and fail without one.
//
// Weaviate asks the Raft leader where a shard is, and waits forever for a leader that has just died. So a slow read
// is started again. MultiGet would wait with a lock that every schema change needs, so only the leader may call it.
func (m *module) readBatch(
	ctx context.Context, p *plan, class *models.Class, batch []multi.Identifier,
) ([]search.Result, error) {
	tenant := p.tenantIn(class)
	return hedge(ctx, func(ctx context.Context, isRepeat bool) (found []search.Result, err error) {
		switch {
		case isRepeat:
		// MultiGet looks up a tenant's status for each object, which is too slow for a sweep.
		case m.isLeader() && !(p.isSweep && weaviateschema.MultiTenancyEnabled(class)):
			if found, err = m.host().Objects.MultiGet(ctx, batch, additional.Properties{}, tenant); err == nil {
				return found, nil
			}
		default:
			found, _ = m.searchBatch(ctx, class, batch, tenant) // After an error, every object is read by itself.
		}
		settled := map[string]bool{}
		for _, result := range found {
			settled[string(result.ID)] = true
		}
		rest := slices.DeleteFunc(slices.Clone(batch), func(id multi.Identifier) bool { return settled[id.ID] })
		singles, err := m.readEach(ctx, rest, tenant)
		return append(found, singles...), err
	})
}

// searchBatch needs no Raft leader. It silently leaves out the objects of a shard that has no node.
func (m *module) searchBatch(
	ctx context.Context, class *models.Class, batch []multi.Identifier, tenant string,
) (results []search.Result, _ error) {
	searcher, params := m.host().Searcher, dto.GetParams{ClassName: class.Class, Tenant: tenant}
	for _, property := range class.Properties {
		params.Properties = append(params.Properties, search.SelectProperty{Name: property.Name, IsPrimitive: true})
	}
	for chunk := range slices.Chunk(batch, min(sweepPageSize, searcher.GetQueryMaximumResults())) {
		ids := make([]string, len(chunk))
		for i, id := range chunk {
			ids[i] = id.ID
		}
		params.Pagination = &filters.Pagination{Limit: len(chunk)}
		params.Filters = &filters.LocalFilter{Root: new(idClause(filters.ContainsAny, class.Class, ids))}
		found, err := searcher.Search(ctx, params)
		if err != nil {
			return nil, err
		}
		results = append(results, found...)
	}
	return results, nil
}

func (m *module) readEach(ctx context.Context, batch []multi.Identifier, tenant string) ([]search.Result, error) {
	results := make([]search.Result, len(batch))
	group, ctx := enterrors.NewErrorGroupWithContextWrapper(m.log, ctx)
	group.SetLimit(maxSingleReads)
	for i, id := range batch {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			result, err := m.readOne(ctx, id, tenant)
			if result != nil {
				results[i] = *result
			}
			return err
		})
	}
	return results, group.Wait()
}

// readOne returns nil if the object does not exist.
func (m *module) readOne(ctx context.Context, id multi.Identifier, tenant string) (*search.Result, error) {
	anyReplica := &additional.ReplicationProperties{ConsistencyLevel: "ONE"}
	return m.host().Objects.Object(ctx, id.ClassName, strfmt.UUID(id.ID), nil, additional.Properties{}, anyReplica,
		tenant)
}
