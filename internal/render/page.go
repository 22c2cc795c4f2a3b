package render

import (
	_ "embed"
	"html/template"
)

var (
	//go:embed page.html
	frame string
	//go:embed page.css
	style string
)

// NewPage returns a template that wraps the definitions of "title" and "body" in the sources.
func NewPage(functions template.FuncMap, sources ...string) *template.Template {
	page := template.New("page").Funcs(functions).Funcs(template.FuncMap{
		"style": func() template.CSS { return template.CSS(style) },
	})
	for _, source := range append([]string{frame}, sources...) {
		page = template.Must(page.Parse(source))
	}
	return page
}
