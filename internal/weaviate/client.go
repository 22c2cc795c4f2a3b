// Package weaviate is the part of Weaviate's API that the match2 command uses, with errors that
// say what to do.
package weaviate

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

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
	// OnRetry, if set, is called before each retry, from any goroutine. Without it nothing is retried.
	// Set it only for a job whose requests may be sent twice.
	OnRetry func(note string)
}

// Client talks to one Weaviate as one tenant. It is safe for concurrent use.
type Client struct {
	url, tenant string
	http        *http.Client
	header      http.Header
	onRetry     func(note string)
	reached     *atomic.Bool // Some request has had a reply.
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
	header := http.Header{"Content-Type": {"application/json"}}
	// A command's queries are no user's, so they must not count in an experiment, nor be scored by its arms.
	header.Set(exposure.OptOutHeader, exposure.OptOut)
	if key := strings.TrimSpace(config.APIKey); key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = RequestsAtOnce
	prefix := strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/v1")
	return &Client{
		url:     address.Scheme + "://" + address.Host + prefix,
		tenant:  config.Tenant,
		http:    &http.Client{Timeout: requestTimeout, Transport: transport},
		header:  header,
		onRetry: config.OnRetry,
		reached: new(atomic.Bool),
	}, nil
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

// RequireModule is Server, with an error if the named module is not enabled.
func (c *Client) RequireModule(ctx context.Context, name string) (Server, error) {
	server, err := c.Server(ctx)
	if _, enabled := server.Modules[name]; err == nil && !enabled {
		err = fmt.Errorf("the Weaviate at %s lacks the module %s; run the bin/weaviate that `make build` makes, "+
			"with %[2]s in ENABLE_MODULES", c.url, name)
	}
	return server, err
}

// ErrNoCollection is wrapped by the error for a collection that does not exist.
var ErrNoCollection = errors.New("there is no collection")

// Collection returns a collection's definition.
func (c *Client) Collection(ctx context.Context, name string) (*models.Class, error) {
	name, err := CollectionName(name)
	if err != nil {
		return nil, err
	}
	class, err := get[*models.Class](ctx, c, "/schema/"+name)
	if errors.Is(err, ErrNotFound) {
		return nil, fmt.Errorf("%w %s at %s; check --collection, or create it with match2 import", ErrNoCollection,
			name, c.url)
	}
	return class, err
}

// CreateCollection adds a collection.
func (c *Client) CreateCollection(ctx context.Context, class *models.Class) error {
	return c.rest(ctx, http.MethodPost, "/schema", class, nil)
}
