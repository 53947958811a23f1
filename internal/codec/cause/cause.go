// Package cause holds the sentinel errors that package dusk exports and
// documents, for the packages below it.
package cause

import "errors"

// The causes. Each is dusk's variable of the same name.
var (
	ErrMissing     = errors.New("missing")
	ErrType        = errors.New("wrong type")
	ErrRange       = errors.New("out of range")
	ErrUnknownType = errors.New("unknown type code")
	ErrString      = errors.New("invalid string")
	ErrCount       = errors.New("bad count")
	ErrSyntax      = errors.New("syntax error")
	ErrTooDeep     = errors.New("too deep")
	ErrTooLarge    = errors.New("too large")
	ErrTrailing    = errors.New("trailing bytes")
)
