package render

import (
	"fmt"
	"math"
	"strings"
)

const (
	chartWidth    = 500
	seriesColours = 7 // as in page.css
)

// Chart is a plot laid out in SVG units.
type Chart struct {
	Title, XLabel, YLabel string
	Width, Height         float64
	Grid                  string // a path
	Guide                 string // a dashed path: no difference, perfect calibration, or an aim
	Labels                []Label
	Marks                 []Mark
}

// Label is text beside an axis.
type Label struct {
	X, Y         float64
	Anchor, Text string
}

// Mark is one series as drawn.
type Mark struct {
	Name string
	Line string // a path
	Dots []Point
}

// Point is a place in data units, or in a Chart in SVG units.
type Point struct{ X, Y float64 }

// Series is a line to draw. Its Name is an arm's.
type Series struct {
	Name   string
	Points []Point
	Dots   []Point
}

// LineChart plots series whose values lie from 0 to 1 on both axes. The guide is a dashed line, and may be nil.
func LineChart(title, xLabel, yLabel string, guide []Point, all []Series) Chart {
	const left, right, top, bottom = 52, chartWidth - 14, 10, 270
	place := func(p Point) Point { return Point{tenth(left + p.X*(right-left)), tenth(bottom - p.Y*(bottom-top))} }
	chart := Chart{Title: title, XLabel: xLabel, YLabel: yLabel, Width: chartWidth, Height: bottom + 44}
	for step := range 6 {
		value := float64(step) / 5
		at, text := place(Point{value, value}), fmt.Sprint(value)
		chart.Grid += path(Point{at.X, top}, Point{at.X, bottom}) + path(Point{left, at.Y}, Point{right, at.Y})
		chart.Labels = append(chart.Labels, Label{at.X, bottom + 17, "middle", text},
			Label{left - 7, at.Y + 4, "end", text})
	}
	placeAll := func(points []Point) (placed []Point) {
		for _, point := range points {
			placed = append(placed, place(point))
		}
		return placed
	}
	chart.Guide = path(placeAll(guide)...)
	for i := range all {
		series := all[len(all)-1-i] // The first is drawn last, on top.
		chart.Marks = append(chart.Marks, Mark{series.Name, path(placeAll(series.Points)...), placeAll(series.Dots)})
	}
	return chart
}

// Interval is an arm's share, or a difference of shares, with its bounds.
type Interval struct {
	Name             string
	Value, Low, High float64
}

// IntervalChart plots intervals in points, on an axis that includes 0.
func IntervalChart(title, xLabel string, rows []Interval) Chart {
	const left, right, rowHeight, longestName = 180, chartWidth - 18, 30, 26
	low, high := 0.0, 0.0
	for _, row := range rows {
		low, high = min(low, 100*row.Low), max(high, 100*row.High)
	}
	step := tickStep(max(high-low, 1))
	low, high = math.Floor(low/step)*step, max(math.Ceil(high/step), 1)*step
	x := func(value float64) float64 { return tenth(left + (value-low)/(high-low)*(right-left)) }
	bottom := float64(rowHeight*len(rows) + 10)
	chart := Chart{Title: title, XLabel: xLabel, Width: chartWidth, Height: bottom + 44}
	chart.Guide = path(Point{x(0), 0}, Point{x(0), bottom})
	for tick := low; tick < high+step/2; tick += step {
		chart.Grid += path(Point{x(tick), 0}, Point{x(tick), bottom})
		chart.Labels = append(chart.Labels, Label{x(tick), bottom + 17, "middle", fmt.Sprint(tenth(tick))})
	}
	for i, row := range rows {
		y := float64(rowHeight*i + 20)
		chart.Labels = append(chart.Labels, Label{left - 10, y + 4, "end", Shorten(row.Name, longestName)})
		line := path(Point{x(100 * row.Low), y}, Point{x(100 * row.High), y})
		chart.Marks = append(chart.Marks, Mark{row.Name, line, []Point{{x(100 * row.Value), y}}})
	}
	return chart
}

// tickStep is the round step that cuts a span into at most six parts.
func tickStep(span float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(span/6)))
	for _, factor := range []float64{1, 2, 5} {
		if span/(factor*unit) <= 6 {
			return factor * unit
		}
	}
	return 10 * unit
}

func path(points ...Point) string {
	var steps strings.Builder
	command := 'M'
	for _, point := range points {
		fmt.Fprintf(&steps, "%c%g %g", command, point.X, point.Y)
		command = 'L'
	}
	return steps.String()
}

func tenth(value float64) float64 { return math.Round(value*10) / 10 }
