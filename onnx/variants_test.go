package onnx_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/bundle"
	"match2/reranker"
	"match2/tools/testenv"
)

func TestModelsOnRequestEqualPyTorchInEveryPrecision(t *testing.T) {
	testenv.Slow(t)
	for _, model := range []string{"match2-multilingual", "match2-large"} {
		t.Run(model, func(t *testing.T) {
			b, err := bundle.Home(fetched(t).Home).Open(model)
			require.NoError(t, err)
			if err := b.CheckRequested(); err != nil {
				t.Skip(err)
			}
			list := append(candidates(t, 6), reranker.Candidate{Question: "ログアウト後も実行を続けるには？", Answer: "استخدم nohup"})
			request := reranker.Request{Model: model, Query: query, Candidates: list}
			given := []map[string]any{{"query": query, "candidates": list}}
			expected := testenv.Reference[[][][]float64](t, given, "scores", testenv.Path(t, "models/"+model))[0][0]

			for precision, tolerance := range map[string]float64{"fp32": 1e-3, "int8": int8Tolerance,
				"fp16": halfTolerance} {
				t.Run(precision, func(t *testing.T) {
					engine, request := open(t, inPrecision(t, precision)), request
					if precision == "fp16" {
						request.Model += "-rounded"
						require.NoError(t, engine.AddBundle(request.Model, roundedToHalf(t, model)))
					}
					scores, _ := score(t, engine, request)
					assertLogitsWithin(t, tolerance, expected, scores, precision)
				})
			}
		})
	}
}

// The questions are model-written.
func TestTheMultilingualModelSurvivesTyposInOtherScripts(t *testing.T) {
	testenv.Slow(t)
	engine := open(t, fetched(t))
	for misspelt, titles := range map[string][2]string{
		"मैं अपना पासर्वड कैसे रीसट करूँ?": {"मैं अपना पासवर्ड कैसे रीसेट करूँ?", "मैं अपना ऑर्डर कैसे रद्द करूँ?"},
		"Как сбрсоить паорль от аккаунта?": {"Как сбросить пароль от аккаунта?", "Как удалить карту из аккаунта?"},
		"كيف يمكنني إلغاء اشتاركي؟":        {"كيف يمكنني إلغاء اشتراكي؟", "كيف يمكنني تغيير عنواني؟"},
		"Πώς αλάζω τον κωδκιό μου;":        {"Πώς αλλάζω τον κωδικό μου;", "Πώς αλλάζω τη διεύθυνσή μου;"},
	} {
		list := []reranker.Candidate{{Question: titles[0]}, {Question: titles[1]}}
		scores, _ := score(t, engine, reranker.Request{Model: "match2-multilingual", Query: misspelt, Candidates: list})
		assert.Greater(t, scores[0], max(scores[1], threshold(t, engine, "match2-multilingual")), misspelt)
	}
}

// The questions are model-written. Each language asks the same three things, in the same order.
func TestTheMultilingualModelFindsADuplicateInAnyOtherLanguage(t *testing.T) {
	testenv.Slow(t)
	languages := map[string][]string{
		"English": {"How do I reset my password?", "How can I cancel my subscription?", "When will my order arrive?"},
		"German": {"Wie setze ich mein Passwort zurück?", "Wie kann ich mein Abo kündigen?",
			"Wann kommt meine Bestellung an?"},
		"Japanese": {"パスワードをリセットするにはどうすればいいですか？", "定期購読を解約する方法は？", "注文した商品はいつ届きますか？"},
		"Arabic":   {"كيف أعيد تعيين كلمة المرور؟", "كيف يمكنني إلغاء اشتراكي؟", "متى سيصل طلبي؟"},
		"Thai": {"ฉันจะรีเซ็ตรหัสผ่านได้อย่างไร", "ฉันจะยกเลิกการสมัครสมาชิกได้อย่างไร",
			"คำสั่งซื้อของฉันจะมาถึงเมื่อไหร่"},
	}
	engine := open(t, fetched(t))
	for archivedIn, questions := range languages {
		var list []reranker.Candidate
		for _, question := range questions {
			list = append(list, reranker.Candidate{Question: question})
		}
		for askedIn, queries := range languages {
			for i, asked := range queries {
				scores, _ := score(t, engine, reranker.Request{Model: "match2-multilingual", Query: asked,
					Candidates: list})
				assert.Greater(t, scores[i], max(scores[(i+1)%3], scores[(i+2)%3]), "%s among %s: %s", askedIn,
					archivedIn, asked)
			}
		}
	}
}
