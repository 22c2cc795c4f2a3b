package operate_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
)

func TestEveryKindOfValueSurvivesTheWrites(t *testing.T) {
	values := rig.JSON{
		"title": titles["open"], "tags": []string{"ssh", ""}, "noTags": []string{}, "views": 1 << 53,
		"sizes": []int{1, 2}, "share": 0.1,
		"closed": false, "asked": "2020-01-02T03:04:05.678+05:30", "author": rig.ID("author"), "picture": "aGVsbG8=",
		"place": rig.JSON{"latitude": 52.37, "longitude": 4.89},
		"phone": rig.JSON{"input": "020 1234567", "defaultCountry": "nl"},
		"extra": rig.JSON{"rank": 3},
	}
	nested := rig.Property("extra", "object")
	nested["nestedProperties"] = []rig.JSON{rig.Property("rank", "int")}
	for _, tenants := range [][]string{nil, {"acme"}} {
		name := []string{"Kinds", "KindsTenant"}[len(tenants)]
		a := newArchive(t, ours(t), name, rig.JSON{
			"vectorizer": vectorizer, "vectorIndexType": "flat",
			"vectorIndexConfig": rig.JSON{"bq": rig.JSON{"enabled": true}},
			"invertedIndexConfig": rig.JSON{
				"indexNullState": true, "indexPropertyLength": true, "indexTimestamps": true,
			},
			"properties": []rig.JSON{
				rig.Property("title", "text"), rig.Property("tags", "text[]"), rig.Property("noTags", "text[]"),
				rig.Property("views", "int"),
				rig.Property("sizes", "int[]"), rig.Property("share", "number"), rig.Property("closed", "boolean"),
				rig.Property("asked", "date"),
				rig.Property("author", "uuid"), rig.Property("picture", "blob"),
				rig.Property("place", "geoCoordinates"),
				rig.Property("phone", "phoneNumber"), nested,
			},
		}, tenants...)
		for _, tenant := range tenants {
			a = a.in(tenant)
		}
		a.Put(t, a.name, a.tenant, map[string]rig.JSON{"open": values})
		a.linkBack(t, map[string]string{"tmux": "open"})
		state := func() []any {
			stored, definition := a.objectsWithout(t, "replies")[rig.ID("open")], a.definition(t)
			delete(definition["properties"].(map[any]any), "replies")
			delete(definition["moduleConfig"].(rig.JSON), module)
			for _, filter := range []string{
				`path: ["tags"], operator: Equal, valueText: "ssh"`, `path: ["sizes"], operator: Equal, valueInt: 2`,
				`path: ["asked"], operator: LessThan, valueDate: "2021-01-01T00:00:00Z"`,
				`path: ["noTags"], operator: IsNull, valueBoolean: true`,
				`path: ["author"], operator: Equal, valueText: "` + rig.ID("author") + `"`,
				`path: ["place"], operator: WithinGeoRange, valueGeoRange: {geoCoordinates: {latitude: 52.37, longitude: 4.89}, distance: {max: 99}}`,
			} {
				require.Len(t, a.Get(t, a.search("where: {"+filter+"}", "")), 1, filter)
			}
			return []any{stored, definition}
		}
		before := state()
		a.run(t, "enable", "--question-property", "title,tags", "--answer", "replies.body",
			"--link-from", name+"Answer.question").OK(t)
		require.Equal(t, before, state())
	}
}
