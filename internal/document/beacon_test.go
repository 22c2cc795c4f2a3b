package document

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/weaviate/weaviate/entities/models"
	"github.com/weaviate/weaviate/entities/multi"
)

func TestWhereABeaconLeads(t *testing.T) {
	const id = "0000000a-0000-4000-8000-000000000001"
	answer, note := multi.Identifier{ClassName: "Answer", ID: id}, multi.Identifier{ClassName: "acme:Note", ID: id}
	for link, expected := range map[string][]multi.Identifier{
		"answer/" + id:                  {answer},
		"Answer/" + strings.ToUpper(id): {answer},
		"Note/" + id:                    {note},
		id:                              {answer, note},
		"Other/" + id:                   nil,
		"Answer/broken":                 nil,
	} {
		assert.Equal(t, expected, Targets("weaviate://localhost/"+link, &models.Class{Class: "Answer"},
			&models.Class{Class: "acme:Note"}), link)
	}
}
