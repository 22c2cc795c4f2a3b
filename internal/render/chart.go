package render

import "math"

// Charts hold shares, from 0 to 1. The page draws their labels as ordinary text, which does not shrink on a phone.

// Plot has a line for each series. Both of its axes run from 0 to 1.
type Plot struct {
	Title, XLabel string
	Aim           float64 // where a dashed line crosses the plot; 0 for none
	Series        []Series
}

// Series has the colour of its position in the Plot.
type Series struct {
	Name       string
	Line, Dots []Point
}

// Point is a place in a Plot.
type Point struct{ X, Y float64 }

// IntervalChart shows differences with their intervals, on an axis that has 0 in the middle.
type IntervalChart struct {
	Title string
	Rows  []Interval
}

// Interval is a difference of shares, with its bounds. The Class is as in a Finding.
type Interval struct {
	Name, Class      string
	Value, Low, High float64
}

// Reach is how far the axis runs to either side, in points.
func (c IntervalChart) Reach() float64 {
	widest := 0.01
	for _, row := range c.Rows {
		widest = max(widest, -row.Low, row.High)
	}
	return math.Ceil(100 * widest)
}

// HeatMap is a matrix, shaded from white at Low to full colour at High.
type HeatMap struct {
	Title         string
	Rows, Columns []string
	Values        [][]float32 // by column, then by row
	Low, High     float32
}

// Shade is the colour of a cell, from 0 to 100.
func (m HeatMap) Shade(row, column int) int {
	if m.High <= m.Low {
		return 0
	}
	return int(100 * max(0, m.Values[column][row]-m.Low) / (m.High - m.Low))
}
