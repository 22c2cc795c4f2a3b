package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/bundle"
	"match2/internal/document"
	"match2/internal/weaviate"
	"match2/schema"
)

// vectorsOf returns those that text2vec-transformers makes of a property. Other vectorizers may charge for a check.
func vectorsOf(class *models.Class, property string) []weaviate.Vector {
	return slices.DeleteFunc(weaviate.Vectors(class), func(vector weaviate.Vector) bool {
		return vector.Module != weaviate.Transformers || !vector.Reads(schema.Property(class, property))
	})
}

func isMultilingual(vector weaviate.Vector) bool {
	return vector.Settings[weaviate.EncoderSetting] == bundle.Multilingual
}

const (
	vectorProbes = 10
	// unrelated is a cosine distance. One encoder's two vectors of a text are near 0, and two encoders' near 1.
	unrelated = 0.75
)

// checkVectors has Weaviate search for some stored texts, each of which should lie where its stored vector does.
func (e *examination) checkVectors(ctx context.Context, s *sample) {
	class := e.class
	for _, vector := range vectorsOf(class, cmp.Or(s.Settings.QuestionProperties...)) {
		service := e.server.InfoOf(weaviate.Transformers)
		if _, listed := service.Model(bundle.Multilingual); !listed && service.IsService() && isMultilingual(vector) {
			e.add(Problem, "vectors",
				"has multilingual vectors, which the match2 serve behind "+weaviate.Transformers+" cannot make",
				"run this release of match2 there, and match2 fetch "+bundle.Multilingual)
			continue
		}
		checked, far := 0, 0
		for group := range slices.Chunk(s.objects, 1+(len(s.objects)-1)/vectorProbes) {
			distance, found, err := group[0].distance(ctx, class, vector)
			if err != nil && strings.Contains(err.Error(), "vector lengths don't match") {
				distance, found = math.Inf(1), true
			} else if err != nil {
				e.add(Note, "vectors", "the stored vectors were not checked: "+err.Error())
				return
			}
			if found {
				checked++
			}
			if distance > unrelated {
				far++
			}
		}
		if far > 0 {
			e.add(Problem, "vectors",
				fmt.Sprintf("%d of %d stored vectors that were checked do not match those that %s makes now, "+
					"so searches will miss them", far, checked, weaviate.Transformers),
				"point it at the service that made them, with every replica on this release; "+
					"or import into a new --collection")
		} else if checked > 0 {
			e.add(OK, "vectors", fmt.Sprintf("the %d stored vectors that were checked match those that "+
				"%s makes now", checked, weaviate.Transformers))
		}
	}
}

// distance is not found for an object without a text or a vector, or in an index by another metric than cosine.
func (s stored) distance(
	ctx context.Context, class *models.Class, vector weaviate.Vector,
) (distance float64, found bool, err error) {
	if settings, _ := vector.Index.(map[string]any); settings["distance"] != "cosine" {
		return 0, false, nil
	}
	properties, err := s.client.Properties(ctx, class.Class, s.id)
	var texts []string
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if vector.Reads(schema.Property(class, name)) {
			texts = append(texts, document.Strings(properties[name])...)
		}
	}
	text := strings.TrimSpace(strings.Join(texts, " "))
	if err != nil || text == "" {
		return 0, false, err
	}
	var hits []weaviate.Object
	err = s.client.Get(ctx, weaviate.Query{
		Collection: class.Class,
		Arguments: []string{"nearText: {concepts: " + weaviate.Literal([]string{text}) + vector.Target() + "}",
			weaviate.Where("id", "Equal", s.id)},
		Fields: []string{"_additional { distance }"},
	}, &hits)
	if err != nil || len(hits) == 0 {
		return 0, false, err
	}
	distance, found = hits[0].Additional()["distance"].(float64)
	return distance, found, nil
}
