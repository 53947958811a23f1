// Package conformtest holds a client in another language to what Go does, through a
// program that answers each line of its input with one line.
package conformtest

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/fuzz"
	"github.com/duskmsg/duskmsg/internal/testkit/duskztest"
)

const mutants = 100_000

// Run tests a conform program, which command returns ready to start. The program reads
// lines of hex. For each it prints the message in the JSON form, or {"error":"WORD"}.
// The test's package is two folders below the repository's root, as clients/LANG is.
func Run(t *testing.T, command func() *exec.Cmd) {
	t.Run("the project's vectors", func(t *testing.T) {
		agree(t, command(), append(ownVectors(t, "messages.jsonl"), ownVectors(t, "bad.jsonl")...))
	})
	t.Run("DuskZ's vectors", func(t *testing.T) {
		var inputs [][]byte
		for _, v := range duskztest.Vectors(t, "vectors.jsonl", "vectors-large.jsonl.gz", "bad-input.jsonl") {
			inputs = append(inputs, v.Bytes)
		}
		agree(t, command(), inputs)
	})
	t.Run("mutants", func(t *testing.T) {
		g := fuzz.New(1, fuzz.Options{Size: 12})
		inputs := make([][]byte, mutants)
		for i := range inputs {
			inputs[i] = bytes.Clone(g.Mutate(g.Message()))
		}
		valid := agree(t, command(), inputs)
		require.Greater(t, valid, mutants/20, "too few mutants are valid to test the JSON form")
		require.Less(t, valid, mutants-mutants/20, "too few mutants are invalid to test the errors")
	})
}

func ownVectors(t *testing.T, file string) (inputs [][]byte) {
	lines, err := os.ReadFile(filepath.Join("../../docs/vectors", file))
	require.NoError(t, err)
	for line := range bytes.Lines(lines) {
		var v struct{ Hex string }
		require.NoError(t, json.Unmarshal(line, &v))
		data, err := hex.DecodeString(v.Hex)
		require.NoError(t, err)
		inputs = append(inputs, data)
	}
	return inputs
}

// agree requires Go's answer for each input, and returns how many are valid.
func agree(t *testing.T, cmd *exec.Cmd, inputs [][]byte) (valid int) {
	var questions []string
	for _, input := range inputs {
		questions = append(questions, hex.EncodeToString(input))
	}
	for i, answer := range ask(t, cmd, questions) {
		m, err := dusk.Parse(inputs[i])
		if err != nil {
			requireSameJSON(t, errorLine(err), answer, questions[i])
			continue
		}
		valid++
		want, err := m.MarshalJSON()
		require.NoError(t, err)
		if requireSameJSON(t, string(want), answer, questions[i]) {
			continue
		}
		// Parsed values don't tell lone surrogates apart, and bytes do.
		var back dusk.Message
		require.NoError(t, back.UnmarshalJSON([]byte(answer)), "for %.400s", questions[i])
		require.True(t, back.Wire() == m.Wire(), "for %.400s, %.400s stands for other bytes", questions[i], answer)
	}
	return valid
}

// requireSameJSON compares parsed values, and reports whether the texts are the same too.
func requireSameJSON(t *testing.T, want, got, question string) (identical bool) {
	if want == got {
		return true
	}
	var wantValue, gotValue any
	require.NoError(t, json.Unmarshal([]byte(want), &wantValue))
	require.NoError(t, json.Unmarshal([]byte(got), &gotValue), "for %.400s", question)
	if !reflect.DeepEqual(wantValue, gotValue) {
		t.Fatalf("for %.800s\nwant %.800s\n got %.800s", question, want, got)
	}
	return false
}

// ask gives a program its lines, and returns as many.
func ask(t *testing.T, cmd *exec.Cmd, questions []string) (answers []string) {
	require.NotEmpty(t, questions)
	var stderr bytes.Buffer
	cmd.Stdin = strings.NewReader(strings.Join(questions, "\n") + "\n")
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s", &stderr)
	for line := range strings.Lines(string(out)) {
		answers = append(answers, strings.TrimRight(line, "\r\n"))
	}
	require.Equal(t, len(questions), len(answers), "the number of lines")
	return answers
}

var errorWords = map[error]string{
	io.ErrUnexpectedEOF: "truncated",
	dusk.ErrUnknownType: "unknown-type",
	dusk.ErrString:      "bad-string",
	dusk.ErrCount:       "bad-count",
	dusk.ErrTooDeep:     "too-deep",
	dusk.ErrTooLarge:    "too-large",
	dusk.ErrTrailing:    "trailing",
}

func errorLine(err error) string {
	for cause, word := range errorWords {
		if errors.Is(err, cause) {
			return fmt.Sprintf(`{"error":%q}`, word)
		}
	}
	return fmt.Sprintf(`{"error":%q}`, err)
}
