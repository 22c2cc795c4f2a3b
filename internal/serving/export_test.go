package serving

import (
	"maps"
	"slices"
)

// Routes lists every route, as "METHOD /path".
func Routes() []string {
	return append(slices.Collect(maps.Keys((&service{queue: &Queue{}}).routes(nil))), healthRoutes...)
}
