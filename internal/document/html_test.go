package document

import (
	"html"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestToText(t *testing.T) {
	for name, c := range map[string]struct{ html, text string }{
		"blocks":   {"<p>One\n two</p><ul><li>a<li>b</ul>x<br>y", "One two\na\nb\nx\ny"},
		"inline":   {"un<b>break</b>able &amp; <a href='x'>linked</a>", "unbreakable & linked"},
		"capitals": {"<P>One</P><P>Two</P>", "One\nTwo"},
		"table":    {"<table><tr><td>a</td><td>b</td></tr><tr><td>c</td></tr></table>", "a b\nc"},
		"code": {"<p>Try</p><pre><code>if a &lt; b:\n    f(&quot;&lt;p&gt;&quot;)\n</code></pre>",
			"Try\nif a < b:\n    f(\"<p>\")"},
		"invisible": {"<style>p{}</style><script>a<b</script><!-- note -->seen", "seen"},
		"generics": {"List<String>, List<Object>, Map<K, V> and Foo<Title> x",
			"List<String>, List<Object>, Map<K, V> and Foo<Title> x"},
		"comparison": {"a < b, x<3 and i<n", "a < b, x<3 and i<n"},
		"include":    {"#include <stdio.h>", "#include <stdio.h>"},
		"quoted banner": {"<blockquote><p><strong>Possible Duplicate:</strong><br>Old title</p>" +
			"</blockquote><p><a>Mine</a></p>", "Mine"},
		"one-line":     {"<p>Possible duplicate of <a>Old title</a>.</p><p>Mine</p>", "Mine"},
		"typed banner": {"<h3>Exact Duplicate:</h3><p><a>Old title</a></p><p>Mine</p>", "Mine"},
		"notice": {"<aside><b>This question already has answers here</b>:<div><a>Old</a> (3 answers)</div>" +
			"<div>Closed 5 years ago.</div></aside><p>Mine</p>", "Mine"},
		"wrapped banner": {"<div><p>This question already has an answer here:</p>" +
			"<ul><li><a>Old</a> 1 answer</li></ul><p>Mine</p></div>", "Mine"},
		"no banner": {"<p>Possible duplicate keys in a map</p><blockquote>Quoted</blockquote>",
			"Possible duplicate keys in a map\nQuoted"},
		"banner in code": {"<pre>Possible duplicate:</pre>", "Possible duplicate:"},
	} {
		assert.Equal(t, c.text, HTMLToText(c.html), name)
	}
}

func TestHasMarkup(t *testing.T) {
	for text, want := range map[string]bool{
		"<p>a</p>": true, "a<br>b": true, "a<BR />b": true,
		"": false, "<": false, "</": false, "a <b> c": false, "List<String>": false, "<plugin></plugin>": false,
	} {
		assert.Equal(t, want, HasMarkup(text), text)
	}
}

func TestEscapedTextComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.SampledFrom([]rune("<>&\"'/pbré;# \n"))).Draw(t, "text")
		require.Equal(t, collapse(text), HTMLToText("<p>"+html.EscapeString(text)+"</p>"))
	})
}

func TestWordsSurviveAnyTagSoup(t *testing.T) {
	pieces := []string{"<p>", "</p>", "<pre>", "</pre>", "<blockquote>", "</blockquote>", "<a>", "</a>", "<br/>",
		"<td>", "\xff", "word"}
	rapid.Check(t, func(t *rapid.T) {
		soup := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		require.Equal(t, strings.Count(soup, "word"), strings.Count(HTMLToText(soup), "word"))
	})
}

func TestDeepNestingKeepsTheText(t *testing.T) {
	assert.Equal(t, "deep", HTMLToText(strings.Repeat("<div><blockquote><b>", 50_000)+"deep"))
}

func FuzzToText(f *testing.F) {
	f.Add("<blockquote><p>Possible duplicate:</p><blockquote></blockquote></blockquote></blockquote><a")
	f.Fuzz(func(t *testing.T, fragment string) {
		// An entity or a NUL may grow, but nothing is ever repeated.
		require.LessOrEqual(t, len(HTMLToText(fragment)), 3*len(fragment))
	})
}
