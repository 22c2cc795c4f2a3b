package archive_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"match2/integration/rig"
)

func TestSearchFiltersByKeptPropertiesAndShowsThem(t *testing.T) {
	c := newCollection(t, "Kept")
	c.run(t, "import", "--keep", "url,status,tags,votes,created",
		file(t, "a.csv", "id,title,answer,url,status,tags,votes,created",
			"1,The printer jams,Clean it.,https://example.com/1,on hold,\"paper, usb\",3,2024-12-31",
			"2,The printer is slow,,https://example.com/2,open,usb,12,2025-01-01",
			`3,The printer smells,,,"say ""hold""",,0,2025-02-01`)).OK(t)

	for condition, want := range map[string][]string{
		"status=on hold": {"1"}, `status=open|say "hold"`: {"2", "3"}, "tags=usb": {"1", "2"},
		"tags!=paper": {"2", "3"},
		"votes>3":     {"2"}, "created>=2025-01-01": {"2", "3"},
	} {
		assert.ElementsMatch(t, want, idsOf(c.search(t, "printer", "--no-rerank", "--where", condition)), condition)
	}
	shown := c.run(t, "search", "printer", "--where", "tags=usb", "--where", "votes<5",
		"--show", "tags,votes").OK(t).Stdout
	assert.Contains(t, shown, "url: https://example.com/1; tags: paper, usb; votes: 3\n")
	assert.NotContains(t, shown, "slow")
	hits := rig.Decode[[]struct{ Properties rig.JSON }](t,
		c.run(t, "search", "slow", "--json", "--limit", "1", "--show", "title").OK(t).Stdout)
	assert.Equal(t, rig.JSON{"url": "https://example.com/2", "title": "The printer is slow"}, hits[0].Properties)

	requireFailure(t, c.run(t, "search", "printer", "--where", "votes=many"), 1, "votes has the type int")
	requireFailure(t, c.run(t, "search", "printer", "--show", "state"), 1, `no property "state"`)
}

func TestLabelsOfIDsAloneTakeTheirTextsFromTheCollection(t *testing.T) {
	c := newCollection(t, "Tracker")
	c.run(t, "import", file(t, "a.csv", "Issue id,Summary", "1,The printer jams", "2,My invoice is late",
		"3,Paper gets stuck in the printer")).OK(t)
	outcome := c.run(t, "compare", file(t, "links.csv", "Issue id,Duplicate id", "3,1", "2,NULL"), "--arm", "match2",
		"--arm", "search").OK(t)
	assert.Contains(t, outcome.Stdout, "1 query")
	requireFailure(t, c.run(t, "compare", file(t, "links.csv", "Issue id,Duplicate id", "9,1")), 1,
		"none of the queries' ids")
}
