package rerank_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"match2/integration/rig"
)

// Weaviate only logs a dictionary that it cannot load, and then finds nothing.
// The other texts for gse have the keyword's characters, so they match if words are missing from the dictionary.
func TestEveryDictionaryIsInOurBuild(t *testing.T) {
	cases := []struct{ tokenization, keyword, wanted, other string }{
		{"gse_ch", "密码", "怎么重置密码？", "号码是秘密吗？"},
		{"gse", "請求", "請求書はどこですか？", "申請と要求の違い"},
		{"kagome_ja", "パスワード", "パスワードを忘れました", "請求書はどこですか？"},
		{"kagome_kr", "비밀번호", "비밀번호를 어떻게 바꾸나요?", "영수증은 어디에 있나요?"},
	}
	var env []string
	for _, c := range cases {
		env = append(env, "ENABLE_TOKENIZER_"+strings.ToUpper(c.tokenization)+"=true")
	}
	node := rig.StartNode(t, rig.WeaviateBinary, env...)
	for _, c := range cases {
		class, title := strings.ToUpper(c.tokenization), rig.Property("title", "text")
		title["tokenization"] = c.tokenization
		node.Do(t, http.MethodPost, "/v1/schema", rig.JSON{"class": class, "properties": []rig.JSON{title}})
		node.Put(t, class, "", map[string]rig.JSON{"wanted": {"title": c.wanted}, "other": {"title": c.other}})
		hits := node.Get(t, fmt.Sprintf(`{ Get { %s(bm25: {query: %q}) { _additional { id } } } }`, class, c.keyword))
		assert.Equal(t, []string{rig.ID("wanted")}, hits.IDs(), c.tokenization)
	}
}
