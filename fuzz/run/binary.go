package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/fuzz/internal/finding"
)

// A testBinary is a package's tests, built once for all of its targets.
type testBinary struct {
	path  string
	dir   string // of the package, whose testdata has the seeds and gets the findings
	cache string // where go test -fuzz keeps the corpus between runs
}

func build(ctx context.Context, pkg, scratch string) (b testBinary, err error) {
	listed, err := lines(exec.CommandContext(ctx, "go", "list", "-f", "{{.Dir}}\n{{.ImportPath}}\n{{.Module.Path}}", pkg))
	if err != nil {
		return b, err
	} else if len(listed) != 3 {
		return b, fmt.Errorf("%s is not one package", pkg)
	}
	cache, err := lines(exec.CommandContext(ctx, "go", "env", "GOCACHE"))
	if err != nil {
		return b, err
	}
	b = testBinary{filepath.Join(scratch, "fuzz.test.exe"), listed[0], filepath.Join(cache[0], "fuzz", listed[1])}
	args := slices.Concat([]string{"test", "-c", "-vet=off", "-o", b.path}, coverageFlags(listed[2]), []string{pkg})
	if _, err = lines(exec.CommandContext(ctx, "go", args...)); err != nil {
		return b, err
	}
	if _, err := os.Stat(b.path); err != nil {
		return b, fmt.Errorf("%s has no tests", pkg)
	}
	return b, nil
}

// coverageFlags have the fuzzer guided by the branches of a module and of this
// library. With -fuzz, go test would compile every dependency again for that, which
// takes minutes.
func coverageFlags(module string) []string {
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		return []string{"-fuzz=."} // which knows where there is no such guidance
	}
	const instrument = "/...=-d=libfuzzer"
	return []string{"-gcflags=" + module + instrument, "-gcflags=github.com/duskmsg/duskmsg" + instrument}
}

// lines returns what a program prints, or an error with what it complained of.
func lines(cmd *exec.Cmd) ([]string, error) {
	var complaint strings.Builder
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", strings.Join(cmd.Args[:2], " "), err, &complaint)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n"), nil
}

func (b testBinary) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, b.path, args...)
	cmd.Dir = b.dir
	return cmd
}

func (b testBinary) targets(ctx context.Context) ([]string, error) {
	names, err := lines(b.command(ctx, "-test.list=^Fuzz"))
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, "Fuzz") })
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s has no Fuzz function", b.dir)
	}
	slices.Sort(names)
	return names, err
}

// A result is one row of the table.
type result struct {
	executions, corpus int64
	cpu                time.Duration
	finding            string // "none", or where the failing input is
	report             string // of a finding
}

var (
	progress      = regexp.MustCompile(`execs: (\d+) \(\d+/sec\)(?:, new interesting: \d+ \(total: (\d+)\))?`)
	progressLines = regexp.MustCompile(`(?m)^fuzz: .*\n`)
	savedInput    = regexp.MustCompile(`Failing input written to (\S+)`)
	failedSeed    = regexp.MustCompile(`failure while testing seed corpus entry: (\S+)`)

	// When the time is up, the fuzzing engine now and then takes its own
	// deadline for a failure. It then names no input.
	ownDeadline = regexp.MustCompile(`(?m)^--- FAIL: \w+ \(\S+\)\n    context deadline exceeded\nFAIL$`)
)

func (b testBinary) fuzz(ctx context.Context, target string, limit time.Duration, workers int) result {
	// By default the engine may spend a minute shrinking each new input that it keeps.
	cmd := b.command(ctx, "-test.run=^$", "-test.fuzz=^"+target+"$", "-test.fuzztime="+limit.String(),
		"-test.fuzzminimizetime=200x", "-test.fuzzcachedir="+b.cache)
	if workers > 0 {
		cmd.Args = append(cmd.Args, "-test.parallel="+strconv.Itoa(workers))
	}
	out, err := cmd.CombinedOutput()

	r := result{finding: "none"}
	if cmd.ProcessState != nil {
		r.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	for _, counts := range progress.FindAllStringSubmatch(string(out), -1) {
		r.executions, _ = strconv.ParseInt(counts[1], 10, 64)
		r.corpus, _ = strconv.ParseInt(counts[2], 10, 64) // 0 on a platform without coverage
	}
	if err == nil || ownDeadline.Match(out) {
		if r.executions == 0 {
			r.finding = "none, but the time ran out in the seeds"
		}
		return r
	}
	r.finding = "failed"
	r.report = fmt.Sprintf("%s: %v\n%s", target, err, progressLines.ReplaceAll(out, nil))
	if saved := savedInput.FindSubmatch(out); saved != nil {
		r.finding = filepath.ToSlash(string(saved[1]))
	} else if seed := failedSeed.FindSubmatch(out); seed != nil {
		r.finding = "the seed " + string(seed[1])
	} else {
		return r
	}
	if !strings.Contains(r.report, finding.Heading) {
		r.report += b.lastMessage(ctx, target, path.Base(r.finding))
	}
	return r
}

// lastMessage runs a target on one input again, and returns the last message that a
// generator made, if any. This works even if the failure ends the process.
func (b testBinary) lastMessage(ctx context.Context, target, input string) string {
	cmd := b.command(ctx, "-test.run=^"+target+"$/^"+regexp.QuoteMeta(input)+"$", "-test.timeout=30s")
	cmd.Env = append(os.Environ(), finding.TraceVariable+"=1")
	out, _ := cmd.CombinedOutput() // it is expected to fail
	traces := strings.Split(string(out), finding.TracePrefix)
	if len(traces) == 1 {
		return ""
	}
	text, _, _ := strings.Cut(traces[len(traces)-1], "\n\n")
	return "the last message that it was given:\n" + text
}
