package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// timeDuskdump times the command on files that it makes in a temporary directory.
func timeDuskdump(w io.Writer, size int64, quick bool) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "duskbench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	s := shell{ctx: ctx, duskdump: filepath.Join(dir, "duskdump"), rounds: 3}
	if quick {
		s.rounds = 1
	}
	if _, err := s.execute(nil, "go", "build", "-C", "..", "-o", s.duskdump, "./cmd/duskdump"); err != nil {
		return err
	}
	both := []string{"cat", "duskdump stats", "duskdump", "duskdump --format json"}
	for _, in := range []input{
		{"a stream", filepath.Join(dir, "stream.bin"), size, writeStream, both},
		{"a capture", filepath.Join(dir, "capture.pcap"), size / 4, writeCapture, append(both, "tshark -n -r", "tshark -n -T fields -e tcp.payload -r")},
	} {
		t, err := s.time(in)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(w, t.String()); err != nil {
			return err
		}
	}
	return nil
}

// An input is a file to make, and the commands to give it to.
type input struct {
	kind, file string
	size       int64
	write      func(w io.Writer, size int64) (messages int64, err error)
	commands   []string
}

// A shell runs commands until it is interrupted.
type shell struct {
	ctx      context.Context
	duskdump string // its path
	rounds   int
}

// time runs the commands in turn, with their output thrown away, and takes medians.
func (s shell) time(in input) (table, error) {
	defer os.Remove(in.file) // makes room for the next
	messages, size, err := in.create()
	if err == nil {
		err = s.checkCount(in.file, messages)
	}
	if err != nil {
		return table{}, err
	}
	commands := s.installed(in.commands)
	seconds := make([][]float64, len(commands))
	cpu := make([][]float64, len(commands))
	peak := make([]int64, len(commands))
	for range s.rounds {
		for i, command := range commands {
			start := time.Now()
			state, err := s.execute(nil, s.arguments(command, in.file)...)
			if err != nil {
				return table{}, err
			}
			seconds[i] = append(seconds[i], time.Since(start).Seconds())
			cpu[i] = append(cpu[i], (state.UserTime() + state.SystemTime()).Seconds())
			peak[i] = max(peak[i], peakMemory(state))
		}
	}
	t := table{
		title: fmt.Sprintf("duskdump on %s of %s MB, with %s messages", in.kind, grouped(float64(size)/1e6), grouped(float64(messages))),
		head:  []string{"command", "seconds:", "CPU seconds:", "MB/s:", "peak memory, at most, MB:"},
	}
	for i, command := range commands {
		memory := ""
		if peak[i] > 0 {
			memory = grouped(float64(peak[i]) / 1e6)
		}
		took := median(seconds[i])
		t.rows = append(t.rows, []string{"`" + command + " FILE`", figure(took), figure(median(cpu[i])), grouped(float64(size) / 1e6 / took), memory})
	}
	return t, nil
}

func (in input) create() (messages, size int64, err error) {
	f, err := os.Create(in.file)
	if err != nil {
		return 0, 0, err
	}
	w := bufio.NewWriterSize(f, 1<<20)
	messages, err = in.write(w, in.size)
	err = errors.Join(err, w.Flush())
	size, seekErr := f.Seek(0, io.SeekCurrent)
	return messages, size, errors.Join(err, seekErr, f.Close())
}

// checkCount makes sure that duskdump finds every message.
func (s shell) checkCount(file string, messages int64) error {
	var out bytes.Buffer
	if _, err := s.execute(&out, s.arguments("duskdump stats", file)...); err != nil {
		return err
	}
	for line := range strings.Lines(out.String()) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "total" && words[1] == strconv.FormatInt(messages, 10) {
			return nil
		}
	}
	return fmt.Errorf("%s has %d messages, but duskdump counted:\n%s", file, messages, &out)
}

func (s shell) installed(commands []string) (found []string) {
	for _, command := range commands {
		if _, err := exec.LookPath(s.arguments(command, "")[0]); err != nil {
			log.Printf("skipping %q: it is not installed", command)
			continue
		}
		found = append(found, command)
	}
	return found
}

func (s shell) arguments(command, file string) []string {
	args := strings.Fields(command)
	if args[0] == "duskdump" {
		args[0] = s.duskdump
		args = append(args, "--schema", "internal/duskdef/bench.dusk")
	}
	return append(args, file)
}

// execute sends the output to the null device if out is nil.
func (s shell) execute(out io.Writer, args ...string) (*os.ProcessState, error) {
	var complaints bytes.Buffer
	cmd := exec.CommandContext(s.ctx, args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = out, &complaints
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, &complaints)
	}
	return cmd.ProcessState, nil
}
