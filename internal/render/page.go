package render

import (
	_ "embed"
	"html/template"
	"slices"
)

var (
	//go:embed page.html
	frame string
	//go:embed page.css
	style string
	//go:embed report.html
	reportParts string
)

// NewPage returns a template that wraps the definitions of "title" and "body" in the sources. They may
// use the template "chart", which draws a Chart.
func NewPage(functions template.FuncMap, sources ...string) *template.Template {
	page := template.New("page").Funcs(functions).Funcs(template.FuncMap{
		"style": func() template.CSS { return template.CSS(style) },
	})
	for _, source := range append([]string{frame}, sources...) {
		page = template.Must(page.Parse(source))
	}
	return page
}

// NewReportPage is NewPage with the templates of report.html, for tables, verdicts, plots and what was left out.
// The arms get the colours of their positions.
func NewReportPage(arms []string, sources ...string) *template.Template {
	return NewPage(template.FuncMap{
		"isArm":   func(name string) bool { return slices.Contains(arms, name) },
		"colour":  func(name string) int { return Colour(slices.Index(arms, name)) },
		"shorten": func(text string) string { return Shorten(text, 240) },
	}, append([]string{reportParts}, sources...)...)
}
