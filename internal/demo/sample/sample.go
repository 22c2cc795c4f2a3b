// Package sample holds a small, model-written archive in the format of a Stack Exchange dump.
package sample

import "embed"

// FS holds Posts.xml and PostLinks.xml, for archive.ReadDump.
//
//go:embed Posts.xml PostLinks.xml
var FS embed.FS
