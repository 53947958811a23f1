// Package csharp holds the source of the C# runtime, which duskgen writes beside the code
// that it generates. The manual is docs/csharp.md.
package csharp

import "embed"

// Source has the runtime and its assembly definition, in the folder src.
//
//go:embed src/*/*.cs src/DuskMsg.asmdef
var Source embed.FS
