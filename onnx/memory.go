//go:build cgo

package onnx

// #include <stdlib.h>
// #ifdef __GLIBC__
// #include <malloc.h>
// static void trim(void) { malloc_trim(0); }
// #else
// static void trim(void) {}
// #endif
import "C"

// returnFreedMemory follows loading or closing a graph. glibc would keep what they free, once for each thread.
func returnFreedMemory() { C.trim() }
