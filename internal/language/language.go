// Package language tells what an archive is written in, and how Weaviate should split its words.
package language

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/abadojack/whatlanggo"
	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/render"
)

const (
	longestTitle = 200 // characters
	// One title is too short to tell English from others in its script, so titles are judged together, in
	// pools of these sizes.
	leastPoolBytes, poolBytes = 250, 2000
	// sizeable is the share of an archive that is worth a setting of its own.
	sizeable = 0.25
)

// Profile counts an archive's questions. The zero value has none.
type Profile struct {
	total     int
	foreign   map[whatlanggo.Lang]int // those that are surely not English
	spaceless int
	unlatin   int
	marked    int // those whose vowels are marks, as in Hindi
}

// Of judges by titles, as bodies and answers often hold code or logs.
func Of(titles []string) (p Profile) {
	p.Add(titles)
	return p
}

// Add counts further titles. Give it dozens at a time.
func (p *Profile) Add(titles []string) {
	if p.total += len(titles); p.foreign == nil {
		p.foreign = map[whatlanggo.Lang]int{}
	}
	byScript := map[*unicode.RangeTable][]string{}
	for _, title := range titles {
		title = render.Shorten(title, longestTitle)
		script := whatlanggo.DetectScript(title)
		switch {
		case strings.ContainsFunc(title, isSpaceless):
			p.spaceless++
		case strings.ContainsFunc(title, func(r rune) bool { return unicode.Is(unicode.Mc, r) }):
			p.marked++
		}
		if script != nil && script != unicode.Latin {
			p.unlatin++
		}
		// Japanese may have more Chinese or Latin characters than its own.
		if strings.ContainsFunc(title, func(r rune) bool { return unicode.Is(unicode.Hiragana, r) }) {
			p.foreign[whatlanggo.Jpn]++
		} else if script != nil {
			byScript[script] = append(byScript[script], title)
		}
	}
	for script, titles := range byScript {
		pools := 1 + len(strings.Join(titles, " "))/poolBytes
		for pool := range slices.Chunk(titles, (len(titles)+pools-1)/pools) {
			if language, foreign := judge(strings.Join(pool, " "), script); foreign {
				p.foreign[language] += len(pool)
			}
		}
	}
}

// judge needs to be sure only that a text is not English. It may well take Dutch for Afrikaans.
func judge(text string, script *unicode.RangeTable) (language whatlanggo.Lang, foreign bool) {
	language = whatlanggo.DetectLang(text)
	if language == whatlanggo.Eng || script != unicode.Latin {
		return language, language != whatlanggo.Eng && language >= 0
	}
	againstEnglish := whatlanggo.DetectWithOptions(text, whatlanggo.Options{
		Whitelist: map[whatlanggo.Lang]bool{language: true, whatlanggo.Eng: true},
	})
	return language, len(text) >= leastPoolBytes && againstEnglish.IsReliable()
}

// isSpaceless is true of the letters of scripts that put no spaces between words.
func isSpaceless(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer,
		unicode.Myanmar)
}

func (p Profile) reaches(count int, share float64) bool {
	return count > 0 && float64(count) >= share*float64(p.total)
}

// Foreign tells whether a sizeable part is surely not English.
func (p Profile) Foreign() bool {
	count := 0
	for _, questions := range p.foreign {
		count += questions
	}
	return p.reaches(count, sizeable)
}

// OtherScripts counts the titles that are mostly not in Latin script.
func (p Profile) OtherScripts() int { return p.unlatin }

// String names the languages other than English, the commonest first.
func (p Profile) String() string {
	const most = 6
	commonest := func(a, b whatlanggo.Lang) int {
		return cmp.Or(cmp.Compare(p.foreign[b], p.foreign[a]), cmp.Compare(a, b))
	}
	var names []string
	for _, language := range slices.SortedFunc(maps.Keys(p.foreign), commonest) {
		names = append(names, language.String())
	}
	return strings.Join(names[:min(most, len(names))], ", ")
}

// dictionaries are Weaviate's tokenizations for one language. Each works only if the server has switched it on.
var dictionaries = map[whatlanggo.Lang]string{
	whatlanggo.Jpn: models.PropertyTokenizationKagomeJa,
	whatlanggo.Cmn: models.PropertyTokenizationGseCh,
	whatlanggo.Kor: models.PropertyTokenizationKagomeKr,
}

// Tokenizations returns those that suit the archive, the best first. Every server has the last.
// Weaviate's default, word, splits at whatever is no letter or digit: nowhere in Japanese, and at each vowel in Hindi.
func (p Profile) Tokenizations() []string {
	const nearlyAll = 1 - sizeable
	for language, dictionary := range dictionaries {
		if p.reaches(p.foreign[language], nearlyAll) {
			return []string{dictionary, models.PropertyTokenizationTrigram}
		}
	}
	switch {
	case p.reaches(p.spaceless, sizeable):
		return []string{models.PropertyTokenizationTrigram}
	case p.reaches(p.marked, sizeable):
		return []string{models.PropertyTokenizationLowercase}
	}
	return []string{models.PropertyTokenizationWord}
}
