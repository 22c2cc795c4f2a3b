package weaviate

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/weaviate/weaviate/entities/models"
)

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

// Tenants is how to reach all of a collection.
type Tenants struct {
	// Active has a client for each tenant, or one without a tenant if the collection has none.
	Active []*Client
	// Inactive gives each other tenant a collection in which it is not active.
	// A request might load it, so it gets no client.
	Inactive map[string]string
}

// Tenants returns c's tenant, or else all. One counts as active only if it is so in the linked collections too.
func (c *Client) Tenants(ctx context.Context, class *models.Class, linked ...*models.Class) (Tenants, error) {
	if !IsMultiTenant(class) {
		return Tenants{Active: []*Client{c}}, c.CheckTenancy(class)
	}
	own, err := c.activity(ctx, class)
	if err != nil {
		return Tenants{}, err
	}
	if c.tenant != "" && len(own) == 0 {
		return Tenants{}, fmt.Errorf("%s has no tenant %q that this key may see; check --tenant", class.Class, c.tenant)
	}
	tenants := Tenants{Inactive: map[string]string{}}
	for _, other := range linked {
		activity, err := c.activity(ctx, other)
		if err != nil {
			return Tenants{}, err
		}
		for name := range own {
			if active, exists := activity[name]; exists && !active {
				tenants.Inactive[name] = other.Class
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if !own[name] {
			tenants.Inactive[name] = class.Class
		} else if tenants.Inactive[name] == "" {
			tenants.Active = append(tenants.Active, c.AsTenant(name))
		}
	}
	return tenants, nil
}

// activity says of c's tenant, or else of each, whether it is active.
func (c *Client) activity(ctx context.Context, class *models.Class) (map[string]bool, error) {
	if !IsMultiTenant(class) {
		return nil, nil
	}
	var tenants []models.Tenant
	err := c.rest(ctx, http.MethodGet, "/schema/"+class.Class+"/tenants", nil, &tenants)
	active := map[string]bool{}
	for _, tenant := range tenants {
		if status := tenant.ActivityStatus; c.tenant == "" || tenant.Name == c.tenant {
			active[tenant.Name] = status == models.TenantActivityStatusHOT ||
				status == models.TenantActivityStatusACTIVE
		}
	}
	return active, err
}

// Each reports the inactive tenants to skipped, and visits the active ones until one fails.
func (t Tenants) Each(skipped func(error), visit func(*Client) error) error {
	for _, name := range slices.Sorted(maps.Keys(t.Inactive)) {
		skipped(fmt.Errorf("the tenant %s of %s is not active; activate it, and run this again with --tenant %[1]s",
			name, t.Inactive[name]))
	}
	for _, client := range t.Active {
		if err := visit(client); err != nil {
			return client.InTenant(err)
		}
	}
	return nil
}
