// Package capture finds Dusk messages in traffic as people have it: raw bytes,
// hex, base64 or a program's list of bytes from a log, a pcap or pcapng file, a link's recording, any of
// these gzipped, or live connections through a [Proxy].
//
// [Read] turns each into the same events. An [Event] is a message with its time,
// addresses and direction, or a note on what could not be read.
//
// # Guesses
//
// The format has no framing, so after a gap in a capture, or where one starts in
// mid-stream, nothing marks the next message. Reading resumes where several in a
// row parse, preferring those that fit the schema, and a note says so. A wrong
// guess could show a password under another name, so the first messages after it
// are withheld if they could be part of one that holds a secret.
package capture

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dump/capture/internal/pasted"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/recording"
	"github.com/duskmsg/duskmsg/netcode/dictionary"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// An Input is a way in which messages are stored.
type Input uint8

// The inputs.
const (
	Auto   Input = iota // told from the first bytes; also finds a link's recording
	Raw                 // messages back to back
	Hex                 // digits with any separators, or the rows of xxd, hexdump -C or Wireshark
	Base64              // either alphabet
	Pcap                // pcap or pcapng
)

const (
	bufferSize = 64 << 10
	clock      = "15:04:05.000"
)

// Options say how to read. The zero value reads any input within the default limits.
type Options struct {
	Input  Input
	Limits dusk.Limits

	// Schema makes guesses surer, and keeps its secrets out of guesses and
	// errors. Messages themselves are whole: a [dump.Printer] hides what is in them.
	Schema *schema.Schema
	// Reveal lets secrets into guesses and errors.
	Reveal bool
	// Dictionary opens the messages that were compressed with it. Without it they stay
	// closed, and a note says so.
	Dictionary *dictionary.Dictionary

	// Port is the server's. Only its connections are read, and all of them are
	// taken for Dusk. With 0, connections are judged by what they carry.
	Port uint16

	// Idle says that the input is live, as a pipe is. Events are then not kept
	// back for long to be put in order, and Idle is called before each wait for
	// input: it is the place to flush output. Its error ends the reading. One
	// call of the input's Read method may outlast [Read].
	Idle func() error

	// Ended, if set, is called in turn with the events, for each connection of a
	// capture or a [Proxy] that has had an event and has ended. A recording tells of no ends.
	Ended func(End)
}

// An End says how a connection ended.
type End struct {
	// Origin has its number, the time, and the side that ended it, if one did.
	Origin dump.Origin
	// How is "closed", "reset", or "forgotten" if it was dropped to save memory.
	How string
}

// An Event is a message, or else a note.
type Event struct {
	// Origin has only an offset, if the input is a bare stream.
	Origin dump.Origin

	// Message is what was sent. If it came compressed, it has been opened, and
	// Compressed is its container.
	Message, Compressed dusk.Message
	// Size is that of its binary form as sent, without any transport's framing.
	Size int

	// Note tells a person what was left out, lost or guessed, and where. It may
	// have several lines.
	Note string
	// Loss marks a note on Dusk bytes that were sent and can't be read.
	Loss bool
}

// Read calls handle for each event in the input, in order of time. It returns the
// error that ended the input, or else handle's. A broken message ends a bare
// stream, with an error that wraps a [*dusk.Error]. In a capture it is a note.
//
// Time and memory don't depend on what the input claims. Memory is bounded, by
// 8 MiB of events waiting for their turn, 65,536 open connections, and 64 MiB, or
// four messages of the largest size, in unfinished streams.
func Read(input io.Reader, options Options, handle func(Event) error) error {
	var s Sequence
	if err := s.Read(input, options, handle); err != nil {
		return err
	}
	return s.Close()
}

// A Sequence reads inputs in turn. Where a pcap or pcapng file goes on from the one
// before, as those of tcpdump -C and -G do, so do its connections and their
// numbers. The zero value is ready to use.
type Sequence struct {
	unfinished *assembly // of the last file, if connections were open at its end
}

// Close ends the connections that the last input left open. It gives their last
// events to that input's handler, and returns the handler's error.
func (s *Sequence) Close() error {
	last := s.unfinished
	if last == nil {
		return nil
	}
	s.unfinished = nil
	return last.finish()
}

// Read is like the function [Read], except that events of a capture with open
// connections may be handled during the next call, or during [Sequence.Close].
// A capture that goes on keeps the options of its first file.
func (s *Sequence) Read(input io.Reader, options Options, handle func(Event) error) error {
	source := &source{input: input, idle: options.Idle}
	r := reading{options, s, source, handle, new(unpacker)}
	buffered := bufio.NewReaderSize(source, bufferSize)
	found := r.detect(buffered)
	wrapping := ""
	var err error
	if found == gzipFormat {
		if buffered, err = unzip(buffered); err != nil {
			return cmp.Or(s.Close(), err)
		}
		found = r.detect(buffered)
		wrapping = "gzipped "
	}
	if found.option != Pcap {
		if err := s.Close(); err != nil {
			return err
		}
	}
	if found.decode != nil {
		err = r.decoded(found.decode(buffered))
	} else {
		err = found.read(r, buffered)
	}
	_, badMessage := errors.AsType[*dusk.Error](err)
	_, badText := errors.AsType[*pasted.Error](err)
	if options.Input == Auto && found.name != "" && (badMessage || badText) {
		return fmt.Errorf("%w\n  (the input was taken for %s%s)", err, wrapping, found.name)
	}
	return err
}

// A reading is one call of Read.
type reading struct {
	Options
	sequence *Sequence
	source   *source
	handle   func(Event) error
	unpacker *unpacker // of a bare stream
}

func unzip(input io.Reader) (*bufio.Reader, error) {
	unzipped, err := gzip.NewReader(input)
	if err != nil {
		return nil, fmt.Errorf("gzip header: %w", err)
	}
	return bufio.NewReaderSize(&source{input: gzipReader{unzipped}}, bufferSize), nil
}

// A gzipReader says that an early end is the archive's, not a message's.
type gzipReader struct{ *gzip.Reader }

func (r gzipReader) Read(b []byte) (int, error) {
	n, err := r.Reader.Read(b)
	if err == io.ErrUnexpectedEOF {
		err = fmt.Errorf("the gzip file is cut short: %w", err)
	}
	return n, err
}

// decoded reads the bytes that pasted text stands for, which may be a whole file.
func (r reading) decoded(input io.Reader) (err error) {
	buffered := bufio.NewReader(&source{input: input})
	if bySignature(buffered) == gzipFormat {
		if buffered, err = unzip(buffered); err != nil {
			return err
		}
	}
	found := bySignature(buffered)
	if found == nil {
		r.awaitHeaders(buffered)
		found = cmp.Or(asPacket(arrived(buffered)), rawFormat)
	}
	return found.read(r, buffered)
}

// messages reads a bare stream.
func (r reading) messages(input *bufio.Reader) error {
	reader := dusk.NewReader(input)
	reader.SetLimits(r.Limits)
	var previous dusk.Message
	var e Event // one for all messages, since an Event is slow to clear and copy
	for {
		e.Origin.Offset = reader.Offset()
		m, err := reader.Read()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return r.explain(err, dump.Fragment{Offset: reader.Offset(), Bytes: reader.Buffered(), Previous: previous})
		}
		previous = m
		e.Message = m
		if err := r.deliver(&e); err != nil {
			return err
		}
	}
}

func (r reading) recording(input *bufio.Reader) error {
	reader := recording.NewReader(input, r.Limits)
	for {
		record, err := reader.Read()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if r.Port != 0 && r.Port != record.Source.Port() && r.Port != record.Destination.Port() {
			continue
		}
		origin := dump.Origin{Time: record.Time, Conn: record.Conn, From: record.From, Source: record.Source, Destination: record.Destination}
		if err := r.deliver(&Event{Origin: origin, Message: record.Message}); err != nil {
			return err
		}
	}
}

// deliver opens e's message, and hands e on.
func (r *reading) deliver(e *Event) error {
	said := r.unpacker.open(e, &r.Options)
	if err := r.handle(*e); err != nil || said.text == "" {
		return err
	}
	origin := e.Origin
	place := fmt.Sprintf("byte %d", origin.Offset)
	if origin.Conn > 0 {
		place = fmt.Sprintf("conn %d, at %s", origin.Conn, origin.Time.Format(clock))
	}
	return r.handle(Event{Origin: origin, Note: place + ": " + said.text, Loss: said.loss})
}

// An explained error shows the bytes around its cause.
type explained struct {
	cause error
	text  string
}

func (e *explained) Error() string { return e.text }
func (e *explained) Unwrap() error { return e.cause }

func (o *Options) explain(err error, at dump.Fragment) error {
	return &explained{err, strings.TrimSuffix(dump.Explain(err, at, dump.Options{Schema: o.Schema, Reveal: o.Reveal}), "\n")}
}
