package dump

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// maxLogged is the most text that one message adds to a log.
const maxLogged = 2 << 10

// LogValue returns m as a value for package slog: the text form on one line, cut
// off after 2 KiB, with what s marks secret hidden. With a nil schema nothing is
// known to be safe, so it shows only m's shape.
//
// The text is made only if the record is handled. Like any struct given to slog,
// the value itself takes one small allocation; [Log] avoids that too.
func LogValue(m dusk.Message, s *schema.Schema) slog.Value {
	return slog.AnyValue(logged{m, s})
}

// Log logs text, with m's [LogValue] under the key "message". If the level is
// off it costs only the check.
func Log(ctx context.Context, logger *slog.Logger, level slog.Level, text string, m dusk.Message, s *schema.Schema) {
	if !logger.Enabled(ctx, level) {
		return
	}
	var caller [1]uintptr
	runtime.Callers(2, caller[:])
	record := slog.NewRecord(time.Now(), level, text, caller[0])
	record.AddAttrs(slog.Attr{Key: "message", Value: LogValue(m, s)})
	_ = logger.Handler().Handle(ctx, record) // a Logger drops this error too
}

type logged struct {
	message dusk.Message
	schema  *schema.Schema
}

func (l logged) LogValue() slog.Value {
	if l.schema == nil || l.message.Err() != nil {
		return l.message.LogValue()
	}
	var head logHead
	p := NewPrinter(&head, Options{Schema: l.schema})
	p.walk(view.Bytes(l.message.Wire()), func(n *node) {
		if p.err == nil {
			p.heading(n, true)
			p.value(n)
			p.write("\n")
			p.flush()
		}
	}, p.closeList)
	p.flush()

	words := make([]string, 0, 8)
	for line := range strings.Lines(strings.ToValidUTF8(string(head), "")) {
		words = append(words, strings.TrimSpace(line))
	}
	if p.err != nil {
		words = append(words, "...")
	}
	return slog.StringValue(strings.Join(words, " "))
}

// A logHead keeps the start of what is written to it.
type logHead []byte

var errLogFull = errors.New("dump: the log's limit is reached")

func (h *logHead) Write(b []byte) (int, error) {
	n := min(len(b), maxLogged-len(*h))
	*h = append(*h, b[:n]...)
	if n < len(b) {
		return n, errLogFull
	}
	return n, nil
}
