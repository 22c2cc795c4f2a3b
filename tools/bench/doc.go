// Package bench holds the benchmarks behind docs/performance.md. make bench runs them.
//
// One iteration goes through all of a benchmark's lists, and its metrics are medians over them.
package bench
