package serving

import (
	"maps"
	"slices"
)

// Routes lists every route, as "METHOD /path".
func Routes() []string {
	keyed := slices.Collect(maps.Keys((&service{}).routes(nil)))
	return append(keyed, "GET /.well-known/ready", "GET /.well-known/live")
}
