package main

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/examples/mud/internal/world"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

//go:embed demo.toml
var demoWorld []byte

type demoCommand struct{}

func (demoCommand) Run(ctx context.Context, std streams) error {
	w, err := world.Parse("demo.toml", demoWorld)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()

	// The output waits for the end, so that a closed pipe can't leave the store behind.
	d := &demo{ctx: ctx, color: wantsColor(std.out)}
	err = hostBriefly(ctx, w, slog.New(slog.DiscardHandler), d.visit)
	fmt.Fprint(std.out, &d.out)
	return err
}

// A demo is a client that writes its messages by hand, on a bare link. Its first error sticks.
type demo struct {
	ctx   context.Context
	link  *link.Link
	color bool
	out   strings.Builder
	err   error
}

func (d *demo) visit(ctx context.Context, address string) (err error) {
	if d.link, err = link.Dial(ctx, address, link.Options{}); err != nil {
		return err
	}
	defer d.link.Close()
	d.script()
	return d.err
}

func (d *demo) script() {
	d.title("A client (>) and a game server (<) on a real TCP socket. This is every message.")

	d.title("1. Ada logs in. The server has never heard of her, so it asks questions.")
	login := dusk.List(protocol.MSG_AUTH,
		dusk.String(protocol.FIELD_AUTH_PLAYER, "Ada"),
		dusk.String(protocol.FIELD_AUTH_PASS, "swordfish"),
		dusk.Int(protocol.FIELD_AUTH_VERSION, 1))
	d.send(login)
	d.await(protocol.MSG_AUTH)

	d.title("2. She answers, and is sent the world around her. A dump hides passwords.")
	d.send(login.With(
		dusk.List(protocol.FIELD_AUTH_NEWPLAYER, dusk.String(dialect.LOGIN_QUESTION_RACE, "elf")),
		dusk.List(protocol.FIELD_AUTH_SECRETS, dusk.String(dialect.LOGIN_QUESTION_PASSWORD, "swordfish"))))
	d.await(protocol.MSG_INFO_PLAYER)
	d.title("The last two fields are this game's own. DuskZ's client skips what it doesn't know.")

	d.title("3. She walks east, and an owl comes into view.")
	d.send(dusk.String(protocol.MSG_COMMAND, "east"))
	d.await(protocol.MSG_UPDATE_MAP)

	d.title("4. The owl has a query.")
	d.send(dusk.String(protocol.MSG_COMMAND, "talk owl"))
	id, _ := d.await(protocol.MSG_QUERY).EntityID()

	d.title("5. She gets it right. Only the figures that changed are sent.")
	answer := dusk.String(dialect.PLAY_QUESTION_CHARACTER, "a candle")
	d.send(dusk.List(protocol.MSG_QUERY, dusk.List(protocol.FIELD_REPLY_ANSWERS, answer)).For(id))
	d.await(protocol.MSG_INFO_PLAYER)

	if stats := d.link.Stats(); d.err == nil {
		d.title(fmt.Sprintf("%d messages, %d bytes in all. To play the real game: go run ./examples/mud",
			stats.Sent.Messages+stats.Received.Messages, stats.Sent.Bytes+stats.Received.Bytes))
	}
}

func (d *demo) send(m dusk.Message) {
	if d.err == nil {
		d.print(">", schema.FromClient, m)
		d.err = cmp.Or(d.err, d.link.Send(m))
	}
}

// await prints what arrives, up to a message of this name.
func (d *demo) await(name dusk.Name) (m dusk.Message) {
	for d.err == nil && m.Name() != name {
		if m, d.err = d.link.Receive(d.ctx); d.err == nil {
			d.print("<", schema.FromServer, m)
		}
	}
	return m
}

func (d *demo) print(arrow string, from schema.Direction, m dusk.Message) {
	var text strings.Builder
	d.err = dump.NewPrinter(&text, dump.Options{Schema: dialect.Schema(), Color: d.color}).Print(m, dump.Origin{From: from})
	for line := range strings.Lines(text.String()) {
		fmt.Fprintln(&d.out, arrow, strings.TrimSuffix(line, "\n"))
		arrow = " "
	}
}

func (d *demo) title(text string) {
	if d.err != nil {
		return
	}
	if d.out.Len() > 0 {
		d.out.WriteByte('\n')
	}
	if d.color {
		text = "\x1b[1m" + text + "\x1b[m"
	}
	fmt.Fprintln(&d.out, text)
}

func wantsColor(w io.Writer) bool {
	if runtime.GOOS == "windows" {
		return false // a console there prints escape sequences as text, unless its mode is changed
	}
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
