package archive

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"match2/internal/dataset/table"
)

// classes is a set of the kinds of word of which marks are made. marks.yaml explains them.
type classes uint64

var classNames = strings.Fields(`secret withheld showing audience retired enabling kind status label answer comment
	reply message note text record staff viewer reaching negation only for filler thing other harmless
	unknown prose short empty yes no date outer open publicKind automatic endsInText restriction post lenient
	strange surveyed suspect alwaysYes readers everyone group`)

var classByName = func() map[string]classes {
	byName := map[string]classes{}
	for i, name := range classNames {
		byName[name] = 1 << i
	}
	return byName
}()

func named(names ...string) (set classes) {
	for _, name := range names {
		class, known := classByName[name]
		if !known {
			panic("there is no class " + name)
		}
		set |= class
	}
	return set
}

func (c classes) has(anyOf ...string) bool { return c&named(anyOf...) != 0 }

func (c *classes) addIf(condition bool, name string) {
	if condition {
		*c |= named(name)
	}
}

// condition is met by classes that have one of each required set, and none of the excluded.
type condition struct {
	required []classes
	excluded classes
}

func (c *condition) UnmarshalText(text []byte) error {
	for term := range strings.FieldsSeq(string(text)) {
		if names, excludes := strings.CutPrefix(term, "-"); excludes {
			c.excluded |= named(strings.Split(names, "|")...)
		} else {
			c.required = append(c.required, named(strings.Split(names, "|")...))
		}
	}
	return nil
}

func (c *condition) isMetBy(found classes) bool {
	return found&c.excluded == 0 && !slices.ContainsFunc(c.required, func(set classes) bool { return found&set == 0 })
}

type rule struct {
	Name, Value condition
	Is, Side    string
	Rules       []rule
}

// firstRule returns the rule that decides, or nil.
func firstRule(rules []rule, name, value classes) *rule {
	for i := range rules {
		if next := &rules[i]; next.Name.isMetBy(name) && next.Value.isMetBy(value) {
			if next.Rules != nil {
				next = firstRule(next.Rules, name, value)
			}
			if next != nil {
				return next
			}
		}
	}
	return nil
}

// vocabulary is the content of marks.yaml.
type vocabulary struct {
	Classes      map[string]words
	Synonyms     []string
	Combinations [][3]string
	Rules        []rule
}

// classifier finds the classes of a column's name, or of a value.
type classifier struct {
	// The classes of a word, and those that a value has if all its words have them.
	ofWord, ofValue map[string]classes
	synonyms        *strings.Replacer
	memo            map[string]classes
}

func newClassifier() classifier {
	c := classifier{map[string]classes{}, map[string]classes{}, strings.NewReplacer(known().Marks.Synonyms...), nil}
	for name, list := range known().Marks.Classes {
		for word := range list {
			c.ofWord[word] |= named(name)
		}
	}
	for _, name := range []string{"open", "everyone", "group", "publicKind", "automatic"} {
		for word := range known().Words[name] {
			c.ofValue[word] |= named(name)
		}
	}
	return c
}

// shortLabel is a few words without digits: neither an id, a date, a link nor a sentence.
var shortLabel = regexp.MustCompile(`^\pL[\pL\pM_&/,;|-]*( [\pL\pM_&/,;|-]+){0,2}$`)

func (c *classifier) classify(text string) classes {
	found, isKnown := c.memo[text]
	if isKnown {
		return found
	} else if len(text) > 200 {
		return named("unknown", "prose")
	}
	all := strings.Fields(c.synonyms.Replace(strings.Join(wordsOf(strings.TrimSuffix(text, ".name")), " ")))
	var shared classes
	shared.addIf(all != nil, "publicKind")
	for i, word := range all {
		class := c.ofWord[word]
		for end := 2; end < len(word) && class == 0; end++ { // As in "isprivate".
			if start, rest := c.ofWord[word[:end]], c.ofWord[word[end:]]; start != 0 && rest != 0 {
				class = start | rest
			}
		}
		class.addIf(class&^named("harmless") == 0, "unknown")
		class.addIf((i == 0 || i == len(all)-1) && class.has("secret", "withheld"), "outer")
		class.addIf(i == len(all)-1 && class.has("text"), "endsInText")
		found, shared = found|class, shared&c.ofValue[word]
	}
	for _, pair := range known().Marks.Combinations {
		if found.has(pair[0]) && found.has(pair[1]) {
			found = found&^named(pair[0], pair[1], "outer") | named(pair[2])
			found.addIf(pair[2] != "showing", "outer")
		}
	}
	found.addIf(text == "", "empty")
	found.addIf(isYes(text), "yes")
	found.addIf(isNo(text), "no")
	found.addIf(shortLabel.MatchString(text), "short")
	found.addIf(strings.HasSuffix(text, ".") || strings.Contains(text, " ") && found.has("unknown"), "prose")
	if len(c.memo)%10_000 == 0 {
		c.memo = map[string]classes{}
	}
	c.memo[text] = found | shared | c.ofValue[table.Letters(text)]
	return c.memo[text]
}

// wordsOf returns the words of a text or of a name in camel case, in lower case and without digits.
func wordsOf(text string) (words []string) {
	for word := range strings.FieldsFuncSeq(text, func(char rune) bool { return !unicode.IsLetter(char) }) {
		start, afterLower := 0, false
		for i, char := range word {
			if afterLower && unicode.IsUpper(char) {
				words, start = append(words, strings.ToLower(word[start:i])), i
			}
			afterLower = unicode.IsLower(char)
		}
		words = append(words, strings.ToLower(word[start:]))
	}
	return words
}
