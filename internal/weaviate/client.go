// Package weaviate is the part of Weaviate's API that the match2 command uses, with errors that
// say what to do.
package weaviate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/weaviate/weaviate-go-client/v5/weaviate/batch"
	"github.com/weaviate/weaviate-go-client/v5/weaviate/connection"
	weaviateschema "github.com/weaviate/weaviate-go-client/v5/weaviate/schema"
	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/serving/exposure"
)

// requestTimeout is long because a batch is vectorized, and a search reranked, on what may be a busy CPU.
const requestTimeout = 5 * time.Minute

var (
	collectionName = regexp.MustCompile(`^[A-Za-z][_0-9A-Za-z]{0,254}$`)
	tenantName     = regexp.MustCompile(`^[-_0-9A-Za-z]{1,64}$`)
)

// Config says where Weaviate is. APIKey and Tenant may be empty.
type Config struct {
	URL    string
	APIKey string
	Tenant string
	// OnRetry, if set, has requests repeated that fail for a passing reason, and is told of each, from any goroutine.
	OnRetry func(note string)
}

// Client talks to one Weaviate as one tenant. It is safe for concurrent use.
type Client struct {
	connection *connection.Connection
	url        string
	tenant     string
}

// New checks the config. It does not contact the server.
func New(config Config) (*Client, error) {
	address, err := url.Parse(config.URL)
	if err != nil || address.Host == "" || address.User != nil ||
		(address.Scheme != "http" && address.Scheme != "https") {
		// The value is left out: it may hold a password.
		return nil, errors.New("the Weaviate URL must look like http://127.0.0.1:8080 or https://host, " +
			"without a user name")
	}
	if config.Tenant != "" && !tenantName.MatchString(config.Tenant) {
		return nil, fmt.Errorf("%q is not a tenant's name; use up to 64 letters, digits, - and _", config.Tenant)
	}
	// A command's queries are no user's, so they must not count in an experiment, nor be scored by its arms.
	headers := map[string]string{exposure.OptOutHeader: exposure.OptOut}
	if key := strings.TrimSpace(config.APIKey); key != "" {
		headers["Authorization"] = "Bearer " + key
	}
	host := address.Host + strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/v1")
	// Not weaviate.NewClient, which makes requests that no context can cancel.
	rest := connection.NewConnection(address.Scheme, host,
		&http.Client{Timeout: requestTimeout, Transport: newTransport(config.OnRetry)}, 0, headers)
	runtime.SetFinalizer(rest, nil) // Without OAuth, its finalizer would block all others for ever.
	return &Client{connection: rest, url: address.Scheme + "://" + host, tenant: config.Tenant}, nil
}

// CollectionName returns name as Weaviate spells it, with a capital first letter.
func CollectionName(name string) (string, error) {
	if !collectionName.MatchString(name) {
		return "", fmt.Errorf("%q is not a collection's name; use letters, digits and _, starting with a letter", name)
	}
	return strings.ToUpper(name[:1]) + name[1:], nil
}

// URL is Weaviate's address.
func (c *Client) URL() string { return c.url }

// Tenant is the tenant of every request, or "".
func (c *Client) Tenant() string { return c.tenant }

// RequireModule lists the server's modules, or returns an error if the named one is not among them.
func (c *Client) RequireModule(ctx context.Context, name string) ([]string, error) {
	modules, err := c.modulesWith(ctx, name)
	return slices.Sorted(maps.Keys(modules)), err
}

// ModuleInfo decodes what the named module says of itself into info, as JSON.
func (c *Client) ModuleInfo(ctx context.Context, name string, info any) error {
	modules, err := c.modulesWith(ctx, name)
	if err != nil {
		return err
	}
	return json.Unmarshal(modules[name], info)
}

func (c *Client) modulesWith(ctx context.Context, name string) (map[string]json.RawMessage, error) {
	server, err := c.Server(ctx)
	if err != nil {
		return nil, err
	}
	if _, enabled := server.Modules[name]; !enabled {
		return nil, fmt.Errorf("the Weaviate at %s lacks the module %s; run the bin/weaviate that `make build` makes, "+
			"with %[2]s in ENABLE_MODULES", c.url, name)
	}
	return server.Modules, nil
}

// ErrNoCollection is wrapped by the error for a collection that does not exist.
var ErrNoCollection = errors.New("there is no collection")

// Collection returns a collection's definition.
func (c *Client) Collection(ctx context.Context, name string) (*models.Class, error) {
	name, err := CollectionName(name)
	if err != nil {
		return nil, err
	}
	class, err := weaviateschema.New(c.connection).ClassGetter().WithClassName(name).Do(ctx)
	if statusOf(err) == http.StatusNotFound {
		return nil, fmt.Errorf("%w %s at %s; check --collection, or create it with match2 import", ErrNoCollection,
			name, c.url)
	}
	return class, c.explain(err)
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

// CreateCollection adds a collection.
func (c *Client) CreateCollection(ctx context.Context, class *models.Class) error {
	return c.explain(weaviateschema.New(c.connection).ClassCreator().WithClass(class).Do(ctx))
}

// HasTenant says whether a collection has the client's tenant.
func (c *Client) HasTenant(ctx context.Context, collection string) (bool, error) {
	exists, err := weaviateschema.New(c.connection).TenantsExists().
		WithClassName(collection).WithTenant(c.tenant).Do(ctx)
	return exists, c.explain(err)
}

// EnsureTenant adds the client's tenant to a collection that lacks it.
func (c *Client) EnsureTenant(ctx context.Context, collection string) error {
	if exists, err := c.HasTenant(ctx, collection); exists || err != nil {
		return err
	}
	return c.rest(ctx, http.MethodPost, "/schema/"+collection+"/tenants", []models.Tenant{{Name: c.tenant}}, nil)
}

// Put creates or replaces objects, and returns for each the reason why it was refused, or nil.
func (c *Client) Put(ctx context.Context, objects []*models.Object) ([]error, error) {
	if len(objects) == 0 {
		return nil, nil
	}
	for _, object := range objects {
		object.Tenant = c.tenant
	}
	results, err := batch.New(c.connection, nil, nil).ObjectsBatcher().WithObjects(objects...).Do(ctx)
	if err != nil {
		return nil, c.explain(err)
	}
	if len(results) != len(objects) {
		return nil, fmt.Errorf("%s confirmed %d of %d objects", c.url, len(results), len(objects))
	}
	refusals := make([]error, len(objects))
	for i, result := range results {
		if result.Result != nil && result.Result.Errors != nil {
			refusals[i] = errors.New(cmp.Or(messagesOf(result.Result.Errors), "no reason given"))
		}
	}
	return refusals, nil
}
