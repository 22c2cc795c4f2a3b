package collection

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/weaviate"
)

// TenantList is how to reach all of a collection.
type TenantList struct {
	// Active has a client for each tenant, or one without a tenant if the collection has none.
	Active []*weaviate.Client
	// Inactive gives each other tenant a collection in which it is not active.
	// A request might load it, so it gets no client.
	Inactive map[string]string
}

// Tenants returns the client's tenant, or else all. An active one must be so in the linked collections too.
//
// It refuses a list from which the key's rights seem to hide some. A run over the rest would seem complete,
// and a hidden tenant that is inactive would be loaded.
func Tenants(
	ctx context.Context, client *weaviate.Client, class *models.Class, linked ...*models.Class,
) (TenantList, error) {
	if !weaviate.IsMultiTenant(class) {
		return TenantList{Active: []*weaviate.Client{client}}, client.CheckTenancy(class)
	}
	names := []string{client.Tenant()}
	if client.Tenant() == "" {
		if err := checkMayRead(ctx, client.AsTenant(absentName), class); err != nil {
			return TenantList{}, fmt.Errorf("without --tenant, read_data is needed on all tenants of %s: %w",
				class.Class, err)
		}
	}
	list := TenantList{Inactive: map[string]string{}}
	for i, listed := range append([]*models.Class{class}, linked...) {
		if !weaviate.IsMultiTenant(listed) {
			continue
		}
		activity, err := client.TenantActivity(ctx, listed.Class)
		switch _, exists := activity[client.Tenant()]; {
		case err != nil:
			return TenantList{}, err
		case i == 0 && client.Tenant() != "" && !exists:
			return TenantList{}, fmt.Errorf("%s has no tenant %q that this key may see; check --tenant",
				class.Class, client.Tenant())
		case len(activity) == 0:
			return TenantList{}, fmt.Errorf("%s has no tenant that this key may see; "+
				"add one, or give the key read_tenants", listed.Class)
		case i == 0 && client.Tenant() == "":
			names = slices.Sorted(maps.Keys(activity))
		}
		for _, name := range names {
			if active, exists := activity[name]; exists && !active {
				list.Inactive[name] = cmp.Or(list.Inactive[name], listed.Class)
			}
		}
	}
	for _, name := range names {
		if list.Inactive[name] == "" {
			list.Active = append(list.Active, client.AsTenant(name))
		}
	}
	return list, nil
}
