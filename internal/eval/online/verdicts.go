package online

import (
	"slices"

	"match2/internal/eval/stats"
)

const (
	// sharesAlpha is strict, because the check runs on every report and a failure withholds its verdicts.
	sharesAlpha = 0.001
	// relativeMargin is the widest difference that counts as about the same, as a part of the baseline's rate.
	relativeMargin  = 0.05
	defaultBaseline = "control"
)

// Results of the check of the shares. They are part of the JSON report.
const (
	sharesFit    = "ok"
	sharesOff    = "mismatch"
	sharesTooFew = "too_few"
)

// Withheld is the verdict in an experiment whose arms did not get comparable users.
const Withheld stats.Verdict = "withheld"

// SharesCheck tests the arms' counts of keys against their weights. Keys are what is assigned: one
// busy user would upset a test on queries.
type SharesCheck struct {
	Result string  `json:"result"`
	P      float64 `json:"p"`
	// KeysInSeveralArms is above 0 if the arms' order changed, or differs between nodes.
	KeysInSeveralArms int `json:"keys_in_several_arms"`
}

// Comparison is an arm less the baseline.
type Comparison struct {
	Arm     string        `json:"arm"`
	Verdict stats.Verdict `json:"verdict"`
	// CorrectedP is that of the rate "chosen", after Holm's correction for the number of comparisons.
	CorrectedP  float64                     `json:"corrected_p"`
	Differences map[string]stats.Difference `json:"differences"`
}

func (g *Group) checkShares() {
	var counts []int
	var shares []float64
	armOf, inSeveral := map[string]string{}, map[string]bool{}
	for _, arm := range g.Arms {
		counts, shares = append(counts, arm.Keys), append(shares, arm.WantedShare)
		for _, r := range g.byArm[arm.Name] {
			if other, seen := armOf[r.unit]; seen && other != arm.Name {
				inSeveral[r.unit] = true
			}
			armOf[r.unit] = arm.Name
		}
	}
	p, valid := stats.SharesP(counts, shares)
	g.Shares = &SharesCheck{Result: sharesTooFew, P: p, KeysInSeveralArms: len(inSeveral)}
	switch {
	case valid && p < sharesAlpha || len(inSeveral) > 0:
		g.Shares.Result = sharesOff
	case valid:
		g.Shares.Result = sharesFit
	}
}

func (g *Group) compareArms(wantedBaseline string) {
	arms := slices.DeleteFunc(slices.Clone(g.Arms), func(arm Arm) bool { return arm.Queries == 0 })
	baseline := arms[max(0, slices.IndexFunc(arms, func(arm Arm) bool { return arm.SearchOrder }))]
	for _, name := range []string{defaultBaseline, wantedBaseline} {
		if i := slices.IndexFunc(arms, func(arm Arm) bool { return arm.Name == name }); i >= 0 {
			baseline = arms[i]
		}
	}
	g.Baseline = baseline.Name
	arms = slices.DeleteFunc(arms, func(arm Arm) bool { return arm.Name == baseline.Name || arm.Rates == nil })
	var ps []float64
	for _, arm := range arms {
		comparison := Comparison{Arm: arm.Name, Differences: map[string]stats.Difference{}}
		for name, sample := range arm.samples {
			comparison.Differences[name] = stats.Independent(sample, baseline.samples[name])
		}
		g.Comparisons, ps = append(g.Comparisons, comparison), append(ps, comparison.Differences[chosen].P)
	}
	for i, p := range stats.Holm(ps) {
		comparison := &g.Comparisons[i]
		comparison.CorrectedP, comparison.Verdict = p, Withheld
		if g.Shares.Result != sharesOff {
			comparison.Verdict = stats.Judge(comparison.Differences[chosen].Estimate, p,
				min(arms[i].Keys, baseline.Keys), relativeMargin*baseline.Rates[chosen].Value)
		}
	}
}
