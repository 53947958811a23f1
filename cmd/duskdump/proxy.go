package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/internal/netwire/recording"
	"github.com/duskmsg/duskmsg/internal/tool/command"
)

type proxyCommand struct {
	Listen string `required:"" placeholder:"ADDR" help:"Where clients connect, as HOST:PORT. With no host it is loopback."`
	To     string `required:"" placeholder:"ADDR" help:"The server, as HOST:PORT."`
	Record string `placeholder:"FILE" help:"Save the traffic in a new pcap file. It holds secrets, so only its owner can read it (on Windows, choose a private folder)."`
	displayFlags
	inspectFlags
}

// withHost returns HOST:PORT, with loopback for a missing host.
func withHost(flag, address string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = "", address
	}
	if _, err := net.LookupPort("tcp", port); err != nil || port == "" {
		return "", command.WrongCall("%s wants HOST:PORT or :PORT, not %q", flag, address)
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port), nil
}

// leadsTo reports whether dialling an address would reach this very listener.
func leadsTo(address string, listener net.Listener) bool {
	own := listener.Addr().(*net.TCPAddr)
	to, err := net.ResolveTCPAddr("tcp", address)
	return err == nil && to.Port == own.Port &&
		(to.IP.Equal(own.IP) || to.IP.IsUnspecified() || to.IP.IsLoopback() && own.IP.IsUnspecified())
}

func (c *proxyCommand) Run(session *command.Session) (err error) {
	in, err := c.revealingInspector(session, c.Reveal)
	if err != nil {
		return err
	}
	c.show(in)
	proxy := capture.Proxy{Options: in.options}
	proxy.Options.Idle = session.Out.Flush
	if proxy.Server, err = withHost("--to", c.To); err != nil {
		return err
	}
	address, err := withHost("--listen", c.Listen)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	if leadsTo(proxy.Server, listener) {
		return command.WrongCall("--to is the proxy's own address")
	}
	if c.Record != "" {
		file, failure := recording.Create(c.Record)
		if errors.Is(failure, fs.ErrExist) {
			return fmt.Errorf("%s exists; --record makes a new file, since an old one may have other readers", c.Record)
		} else if failure != nil {
			return failure
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		proxy.Record = file
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills, should the output be stuck
	session.Warn("listening on %v, for %s", listener.Addr(), proxy.Server)
	err = proxy.Serve(ctx, listener, in.handle)
	in.lost = false // a client that hangs up in mid-message is no failure of the proxy
	return in.finish(err)
}
