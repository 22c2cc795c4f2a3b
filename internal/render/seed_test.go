package render

import "flag"

// A fixed seed makes a failure repeat. -rapid.seed on the command line overrides it.
var _ = flag.Set("rapid.seed", "1")
