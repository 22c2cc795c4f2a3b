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
			read := m.readBatch
			if p.isSweep && weaviateschema.MultiTenancyEnabled(class) {
				read = m.searchBatch
			}
			results, err := read(ctx, class, batch, p.tenantIn(class))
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

// searchBatch is for many objects of a tenant. MultiGet asks the Raft leader for the tenant's status once for each.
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

// readBatch falls back on single reads. A batch asks one replica of each remote shard, picked at random,
// and fails if that one is down; a single read goes on to the next.
//
// A read may also never return: Weaviate asks the Raft leader where a shard is, and waits forever for a dead one.
// So a slow read is started again, as single reads, which need no leader where a shard has copies. The first counts.
func (m *module) readBatch(
	ctx context.Context, _ *models.Class, batch []multi.Identifier, tenant string,
) ([]search.Result, error) {
	return hedge(ctx, func(ctx context.Context, isRepeat bool) ([]search.Result, error) {
		if !isRepeat {
			results, err := m.host().Objects.MultiGet(ctx, batch, additional.Properties{}, tenant)
			if err == nil || ctx.Err() != nil {
				return results, err
			}
		}
		return m.readEach(ctx, batch, tenant)
	})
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
