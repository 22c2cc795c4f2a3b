// Package render shows results to people: tables for a terminal, HTML pages with charts, and tallies of unusable input.
// Users' text stays text in all of them. A page is one file, runs no script and asks for nothing from outside.
package render
