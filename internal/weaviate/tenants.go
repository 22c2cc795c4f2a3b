package weaviate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/weaviate/weaviate/entities/models"
)

var activeStatuses = []string{models.TenantActivityStatusHOT, models.TenantActivityStatusACTIVE}

// AsTenant returns a client for another tenant, or for none.
func (c *Client) AsTenant(tenant string) *Client {
	other := *c
	other.tenant = tenant
	return &other
}

// InTenant puts the client's tenant, if it has one, in front of an error.
func (c *Client) InTenant(err error) error {
	if c.tenant == "" {
		return err
	}
	return fmt.Errorf("tenant %s: %w", c.tenant, err)
}

// CheckTenancy returns an error unless the client has a tenant exactly if the collection needs one.
func (c *Client) CheckTenancy(class *models.Class) error {
	switch multiTenant := IsMultiTenant(class); {
	case multiTenant && c.tenant == "":
		return fmt.Errorf("the collection %s has tenants; name one with --tenant", class.Class)
	case !multiTenant && c.tenant != "":
		return fmt.Errorf("the collection %s has no tenants; leave out --tenant, or use another --collection",
			class.Class)
	}
	return nil
}

// HasTenant says whether a collection has the client's tenant.
func (c *Client) HasTenant(ctx context.Context, collection string) (bool, error) {
	err := c.rest(ctx, http.MethodHead, "/schema/"+collection+"/tenants/"+c.tenant, nil, nil)
	return err == nil, unlessNotFound(err)
}

// EnsureTenant adds the client's tenant to a collection that lacks it.
func (c *Client) EnsureTenant(ctx context.Context, collection string) error {
	if exists, err := c.HasTenant(ctx, collection); exists || err != nil {
		return err
	}
	return c.rest(ctx, http.MethodPost, "/schema/"+collection+"/tenants", []models.Tenant{{Name: c.tenant}}, nil)
}

// TenantList is how to reach all of a collection.
type TenantList struct {
	// Active has a client for each tenant, or one without a tenant if the collection has none.
	Active []*Client
	// Inactive gives each other tenant a collection in which it is not active.
	// A request might load it, so it gets no client.
	Inactive map[string]string
}

// Tenants returns the client's tenant, or else all. An active one must be so in the linked collections too.
//
// It refuses a list from which the key's rights seem to hide some. A run over the rest would seem complete,
// and a hidden tenant that is inactive would be loaded.
func (c *Client) Tenants(ctx context.Context, class *models.Class, linked ...*models.Class) (TenantList, error) {
	if !IsMultiTenant(class) {
		return TenantList{Active: []*Client{c}}, c.CheckTenancy(class)
	}
	if c.tenant == "" {
		if err := c.CheckMayReadAllTenants(ctx, class.Class); err != nil {
			return TenantList{}, fmt.Errorf("without --tenant, the key must be able to read all tenants: %w", err)
		}
	}
	list, wanted := TenantList{Inactive: map[string]string{}}, map[string]bool{}
	for i, listed := range append([]*models.Class{class}, linked...) {
		if !IsMultiTenant(listed) {
			continue
		}
		tenants, err := get[[]models.Tenant](ctx, c, "/schema/"+listed.Class+"/tenants")
		for _, tenant := range tenants {
			if i == 0 && (c.tenant == "" || c.tenant == tenant.Name) {
				wanted[tenant.Name] = true
			}
			if wanted[tenant.Name] && !slices.Contains(activeStatuses, tenant.ActivityStatus) {
				list.Inactive[tenant.Name] = cmp.Or(list.Inactive[tenant.Name], listed.Class)
			}
		}
		switch {
		case err != nil:
			return TenantList{}, err
		case c.tenant != "" && !wanted[c.tenant]:
			return TenantList{}, fmt.Errorf("%s has no tenant %q that this key may see; check --tenant",
				class.Class, c.tenant)
		case len(tenants) == 0:
			return TenantList{}, fmt.Errorf("%s has no tenant that this key may see; "+
				"add one, or give the key read_tenants", listed.Class)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if list.Inactive[name] == "" {
			list.Active = append(list.Active, c.AsTenant(name))
		}
	}
	return list, nil
}
