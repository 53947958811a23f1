// Package finding has the words by which package fuzz tells the command that runs its
// targets which message a failure was about.
package finding

const (
	// Heading stands above the message in a failed test's log.
	Heading = "the failing message:"

	// TraceVariable, if it is set in the environment, has every generator print what it
	// makes to standard error: TracePrefix, the message's text, and an empty line.
	TraceVariable = "DUSK_FUZZ_TRACE"
	TracePrefix   = "fuzz made:\n"
)
