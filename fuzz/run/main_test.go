package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/fuzz"
	"github.com/duskmsg/duskmsg/internal/tool/command"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// The targets below are what the tests have the command fuzz, in this same binary.
const armed = "FUZZ_RUN_ARMED"

func failIfArmed(f *testing.F, wrong func([]byte) bool) {
	if os.Getenv(armed) == "" {
		f.Skip("a subject of this package's tests")
	}
	f.Add([]byte("seed"))
	f.Fuzz(func(t *testing.T, data []byte) { require.False(t, wrong(data), "the planted fault") })
}

func FuzzSound(f *testing.F)   { failIfArmed(f, func([]byte) bool { return false }) }
func FuzzBadSeed(f *testing.F) { failIfArmed(f, func([]byte) bool { return true }) }
func FuzzFragile(f *testing.F) { failIfArmed(f, func(b []byte) bool { return string(b) != "seed" }) }

// FuzzShop panics on the bare command "buy".
func FuzzShop(f *testing.F) {
	if os.Getenv(armed) == "" {
		f.Skip("a subject of this package's tests")
	}
	options := fuzz.Options{Schema: protocol.Schema(), From: schema.FromClient, Corpus: &fuzz.Corpus{Words: []string{"buy"}}}
	fuzz.Handler(f, options, func(t *testing.T, m dusk.Message, _ bool) {
		text, _ := m.Text()
		if words := strings.Split(text, " "); words[0] == "buy" {
			t.Log(words[1])
		}
	})
}

// FuzzExit ends the process, so that nothing is left to print its message.
func FuzzExit(f *testing.F) {
	failIfArmed(f, func(choices []byte) bool {
		s := schema.MustParse("bell.dusk", "protocol bell\nmessage ring = 5 notify")
		fuzz.FromBytes(choices, fuzz.Options{Schema: s}).Message()
		if string(choices) != "seed" {
			os.Exit(3)
		}
		return false
	})
}

func TestALongBuildShowsProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stderr strings.Builder
		command.Run("run", "", &slowBuild{}, nil, command.Streams{Stdout: io.Discard, Stderr: &stderr})
		require.Regexp(t, `^run: still building, after 5s.*\nrun: still building, after 10s.*\n$`, stderr.String())
	})
}

type slowBuild struct{}

func (*slowBuild) Run(s *command.Session) error {
	showProgress(s, func() { time.Sleep(12 * time.Second) })
	return nil
}

// prebuilt runs the command on a binary that exists already.
type prebuilt struct {
	args  arguments
	tests testBinary
	t     *testing.T
}

func (p *prebuilt) Run(s *command.Session) error { return p.args.fuzzAll(p.t.Context(), p.tests, s) }

func TestTableAndExitCode(t *testing.T) {
	t.Setenv(armed, "1")
	self, err := os.Executable()
	require.NoError(t, err)
	for _, c := range []struct {
		patterns       []string
		limit          time.Duration // a finding ends the run sooner
		code           int
		stdout, stderr string
		saved          int
	}{
		{[]string{"SOUND"}, time.Second / 2, 0, `^target +executions +CPU time +corpus +finding\nFuzzSound +\d+ .* none.*\n$`, `^$`, 0},
		{[]string{"frag|bad", "seed$"}, time.Minute, 1, `\nFuzzBadSeed .* (the seed|failed|testdata).*\nFuzzFragile .* testdata/fuzz/FuzzFragile/\w+\n$`, `the planted fault`, 1},
		{[]string{"exit"}, time.Minute, 1, `\nFuzzExit .* testdata/`, `the last message that it was given:\nMSG_RING=5 notify\n$`, 0},
		{[]string{"shop"}, time.Minute, 1, `\nFuzzShop `, `the failing message:\n +MSG_COMMAND=23 string "buy"\n`, 0},
		{[]string{"*"}, time.Minute, 2, `^$`, `"\*" is not a regular expression`, 0},
		{[]string{"sound", "nonesuch"}, time.Minute, 2, `^$`, `no target matches "nonesuch"; there are FuzzBadSeed, FuzzExit, FuzzFragile, FuzzShop, FuzzSound`, 0},
	} {
		var stdout, stderr strings.Builder
		p := &prebuilt{arguments{Patterns: c.patterns, For: c.limit, Workers: 1}, testBinary{self, t.TempDir(), t.TempDir()}, t}
		require.Equal(t, c.code, command.Run("run", "", p, nil, command.Streams{Stdout: &stdout, Stderr: &stderr}), "%s", &stderr)
		require.Regexp(t, c.stdout, stdout.String())
		require.Regexp(t, c.stderr, stderr.String())
		saved, err := filepath.Glob(filepath.Join(p.tests.dir, "testdata/fuzz/FuzzFragile/*"))
		require.NoError(t, err)
		require.Len(t, saved, c.saved)
	}
}
