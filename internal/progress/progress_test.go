package progress

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestProgressInALogIsAnOccasionalLine(t *testing.T) {
	var log strings.Builder
	reporter := &Reporter{Out: &log}
	reporter.Start("Scoring", 9)
	reporter.AdvanceTo(1)
	reporter.loggedAt = time.Now().Add(-logEvery)
	reporter.Start("Scoring", 9)
	reporter.AdvanceTo(2)
	reporter.AdvanceTo(3)
	assert.Equal(t, "Scoring: 2 of 9\n", log.String())
}
