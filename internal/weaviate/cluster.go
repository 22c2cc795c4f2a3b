package weaviate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"
)

// Server is what a node says of itself.
type Server struct {
	Version string
	Modules map[string]json.RawMessage
}

// Rerankers returns the enabled reranker modules, sorted.
func (s Server) Rerankers() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Modules)), func(name string) bool {
		return !strings.HasPrefix(name, "reranker-")
	})
}

// RerankersOf returns the enabled rerankers that a collection names.
func (s Server) RerankersOf(class *models.Class) []string {
	config, _ := class.ModuleConfig.(map[string]any)
	return slices.DeleteFunc(s.Rerankers(), func(name string) bool {
		_, named := config[name]
		return !named
	})
}

// Server describes the node that answers.
func (c *Client) Server(ctx context.Context) (server Server, err error) {
	err = c.rest(ctx, http.MethodGet, "/meta", nil, &server)
	if errors.Is(err, ErrNotFound) || err == nil && server.Version == "" {
		return Server{}, fmt.Errorf("%s is not a Weaviate server; check its URL", c.url)
	}
	return server, err
}

// Nodes lists the cluster's members.
func (c *Client) Nodes(ctx context.Context) ([]*models.NodeStatus, error) {
	reply, err := get[models.NodesStatusResponse](ctx, c, "/nodes")
	return reply.Nodes, err
}

// CheckOneBuild returns an error if nodes run different programs, as halfway through a change to our build.
// Each node applies a schema change by the modules that it has, so their definitions would drift apart.
func CheckOneBuild(nodes []*models.NodeStatus) error {
	up := slices.DeleteFunc(slices.Clone(nodes), func(node *models.NodeStatus) bool { return node.Version == "" })
	for _, node := range up {
		if node.GitHash != up[0].GitHash {
			return fmt.Errorf("%s and %s run different builds of Weaviate", up[0].Name, node.Name)
		}
	}
	return nil
}

// ReadAbsent asks any one replica for an object that does not exist. It fails if the id's shard is out of reach.
func (c *Client) ReadAbsent(ctx context.Context, collection, id string) error {
	return unlessNotFound(c.rest(ctx, http.MethodGet, c.objectPath(collection, id)+"&consistency_level=ONE", nil, nil))
}

// Statistics returns each node's state in Raft.
func (c *Client) Statistics(ctx context.Context) ([]*models.Statistics, error) {
	reply, err := get[models.ClusterStatisticsResponse](ctx, c, "/cluster/statistics")
	return reply.Statistics, err
}

// Collections are definitions by name.
type Collections map[string]*models.Class

// Lookup returns a definition, or nil.
func (c Collections) Lookup(name string) *models.Class { return c[name] }

// Collections returns those that the caller may see.
func (c *Client) Collections(ctx context.Context) (Collections, error) {
	reply, err := get[models.Schema](ctx, c, "/schema")
	collections := Collections{}
	for _, class := range reply.Classes {
		collections[class.Class] = class
	}
	return collections, err
}

var propertyName = regexp.MustCompile(`^[_a-z][_0-9A-Za-z]{0,230}$`)

// IsPropertyName says whether Weaviate would store a property under exactly this name.
func IsPropertyName(name string) bool { return propertyName.MatchString(name) }

// AddProperty adds a property to a collection. Weaviate can never remove it.
func (c *Client) AddProperty(ctx context.Context, collection string, property *models.Property) error {
	return c.rest(ctx, http.MethodPost, "/schema/"+collection+"/properties", property, nil)
}

// EditCollection changes a definition. It is handled as plain JSON, so that a newer Weaviate's fields survive.
func (c *Client) EditCollection(ctx context.Context, collection string, edit func(definition map[string]any)) error {
	var definition map[string]any
	if err := c.rest(ctx, http.MethodGet, "/schema/"+collection, nil, &definition); err != nil {
		return err
	}
	edit(definition)
	return c.rest(ctx, http.MethodPut, "/schema/"+collection, definition, nil)
}
