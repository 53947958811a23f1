// Package typescript holds the source of the TypeScript runtime, which duskgen writes
// beside the code that it generates. The manual is docs/typescript.md.
package typescript

import "embed"

// Source has the runtime, in the folder src.
//
//go:embed src
var Source embed.FS
