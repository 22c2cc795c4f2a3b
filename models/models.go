// Package models holds the built-in bundles, without their encoders' weights.
package models

import "embed"

// FS has one folder for each bundle.
//
//go:embed */manifest.json */*.onnx */trained.safetensors
var FS embed.FS
