package schema_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnArmHasAModelOrKeepsTheSearchsOrder(t *testing.T) {
	for arm, valid := range map[string]bool{
		`"searchOrder": true`:                  true,
		`"model": "b", "minScore": 0`:          true,
		`"model": "b", "searchOrder": false`:   true,
		`"searchOrder": false`:                 false,
		`"searchOrder": true, "model": "b"`:    false,
		`"searchOrder": true, "minScore": 0.5`: false,
		`"model": "b", "minScore": 50`:         false,
		`"model": "b", "minScore": -1`:         false,
	} {
		_, err := settingsOf(t,
			`{"experiment": {"name": "e", "arms": [{"name": "x", "model": "a"}, {"name": "y", `+arm+`}]}}`)
		if valid {
			assert.NoError(t, err, arm)
		} else {
			assert.ErrorContains(t, err, `either a "model"`, arm)
		}
	}
}
