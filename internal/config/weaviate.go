package config

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

// weaviateMinors are the lines of releases that the module builds into. make test-releases tries a patch of each.
var weaviateMinors = []string{"v1.37", "v1.38", "v1.39"}

// WeaviateRelease normalizes a release of Weaviate, such as v1.38.0. It refuses one that the module does not support.
func WeaviateRelease(written string) (string, error) {
	release := "v" + strings.TrimPrefix(strings.TrimSpace(written), "v")
	switch {
	case semver.Canonical(release) != release || semver.Prerelease(release) != "":
		return "", fmt.Errorf("%q is not a release of Weaviate; give all three numbers, such as v1.38.0", written)
	case !slices.Contains(weaviateMinors, semver.MajorMinor(release)):
		return "", fmt.Errorf("the module does not build into Weaviate %s, only into releases of %s",
			release, strings.Join(weaviateMinors, ", "))
	}
	return release, nil
}
