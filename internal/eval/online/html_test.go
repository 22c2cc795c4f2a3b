package online

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/serving/exposure"
)

func pageOf(t *testing.T, report *Report) string {
	t.Helper()
	var page strings.Builder
	require.NoError(t, report.View().WriteHTML(&page))
	assert.NotRegexp(t, `NaN|Inf\b|ZgotmplZ`, page.String())
	return page.String()
}

func TestAnArmInTheSearchsOrderIsTheBaselineAndNoFallback(t *testing.T) {
	var f files
	for i := range 100 {
		plain, ranked := record(fmt.Sprint("p", i), "plain", fmt.Sprint("p", i)),
			record(fmt.Sprint("b", i), "bridge", fmt.Sprint("b", i))
		plain.Shares = map[string]float64{"plain": 0.5, "bridge": 0.5}
		plain.Model, plain.SearchOrder, plain.Results[0].Score, ranked.Shares = "", true, exposure.FallbackScore,
			plain.Shares
		if i < 10 {
			ranked.Results = nil
		} else {
			f.clicks += ranked.QueryID + ",1\n"
		}
		f.write(plain, ranked)
	}
	report := f.join(t)
	bridge, plain := report.Groups[0].Arms[0], report.Groups[0].Arms[1]
	assert.Equal(t, []int{0, 0, 10}, []int{plain.Fallbacks, plain.Empty, bridge.Empty})
	assert.Empty(t, plain.Models)
	for _, form := range []string{textOf(t, report), pageOf(t, report)} {
		assert.Contains(t, form, "bridge is better than plain")
		assert.Contains(t, form, "82.5 to 94.5")
	}
}

func TestThePageWarnsOfWrongSharesAndNeedsNoOutcomes(t *testing.T) {
	var f files
	f.traffic("control", 100, 0)
	report, err := f.try(t, "", Options{})
	require.NoError(t, err)
	page := pageOf(t, report)
	assert.Contains(t, page, `<p class="warning">The arms did not get`)
	assert.Contains(t, page, "Give --outcomes")
}
