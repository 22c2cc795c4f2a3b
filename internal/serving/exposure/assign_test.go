package exposure

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

// Running experiments depend on these values. They were computed apart, with Python's hashlib.
func TestAssignmentsNeverChange(t *testing.T) {
	var arms string
	for i := range 20 {
		arms += strconv.Itoa(Assign("trial", "user"+strconv.Itoa(i), []float64{0.5, 0.25, 0.25}))
	}
	assert.Equal(t, "21210200102210110021", arms)
}

func TestArmsGetTheirShares(t *testing.T) {
	const keys = 20000
	shares, got := []float64{0.1, 0, 0.9, 0}, make([]float64, 4)
	for i := range keys {
		got[Assign("trial", strconv.Itoa(i), shares)] += 1.0 / keys
	}
	assert.InDeltaSlice(t, shares, got, 0.01)
	assert.Zero(t, got[1]+got[3])
}
