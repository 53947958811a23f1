package capture

import (
	"bufio"
	"bytes"
	"net/textproto"
	"strings"

	"github.com/duskmsg/duskmsg/internal/netwire/proxyheader"
)

const (
	proxyHeader = "PROXY"
	http        = "HTTP"
	tls         = "TLS, which is encrypted; a link can record its own messages"
)

// openings are the first bytes of what is not plain Dusk. A stream waits while its
// bytes are the start of one, which delays nothing: no whole message is such a start.
var openings = []struct{ prefix, what string }{
	{proxyheader.SignatureV1, proxyHeader}, {proxyheader.SignatureV2, proxyHeader},
	{"GET /", http}, {"GET http", http}, {"HTTP/1.", http}, {"POST /", http}, {"HEAD /", http}, {"PUT /", http},
	{"DELETE /", http}, {"PATCH /", http}, {"OPTIONS ", http}, {"CONNECT ", http},
	{"PRI * HTTP/2", "HTTP/2"}, {"SSH-", "SSH"},
	{"\x16\x03\x01", tls}, {"\x16\x03\x03", tls}, {"\x14\x03\x03", tls}, {"\x15\x03\x03", tls}, {"\x17\x03\x03", tls},
}

// readOpening tells from its first bytes what a stream carries.
func (s *stream) readOpening() bool {
	what := ""
	for _, o := range openings {
		if n := min(len(o.prefix), len(s.data)); string(s.data[:n]) != o.prefix[:n] {
			continue
		} else if n < len(o.prefix) {
			return false
		}
		what = o.what
	}
	switch {
	case what == "" || s.spoke && s.joined:
		s.state = unproven
		if s.joined {
			s.state = lost
		}
	case what == proxyHeader:
		return s.readProxyHeader()
	case what == http:
		s.state = inHeader
		s.joined = false
	default:
		s.leaveOut(what)
	}
	return true
}

// readProxyHeader takes the client's address from a load balancer's header.
func (s *stream) readProxyHeader() bool {
	client, size, err := proxyheader.Parse(s.data)
	if err != nil {
		s.leaveOut(err.Error())
		return false
	}
	if size > len(s.data) {
		return false
	}
	s.discard(size)
	s.orient(true)
	if client.IsValid() {
		s.ends[s.side] = client
	}
	s.joined = false
	return true
}

// orient settles who is the client, unless that is known.
func (s *stream) orient(isClient bool) {
	if s.oriented {
		return
	}
	s.client = s.side
	s.oriented = true
	if !isClient {
		s.client = 1 - s.side
	}
}

// readHeader reads an HTTP request or response, which must open a WebSocket.
func (s *stream) readHeader() bool {
	const longest, end = 64 << 10, "\r\n\r\n"
	from := max(s.tried-len(end), 0)
	size := bytes.Index(s.data[from:], []byte(end))
	s.tried = len(s.data)
	if size < 0 {
		if len(s.data) > longest {
			s.leaveOut(http)
		}
		return false
	}
	size += from + len(end)
	text := textproto.NewReader(bufio.NewReader(bytes.NewReader(s.data[:size])))
	first, _ := text.ReadLine()
	header, _ := text.ReadMIMEHeader() // a bad one lacks what is wanted below
	response := strings.HasPrefix(first, "HTTP/")
	s.orient(!response)

	switch protocol := header.Get("Sec-WebSocket-Protocol"); {
	case response && !strings.Contains(first, " 101") && s.framed:
		s.leaveOut("a WebSocket that the server refused")
	case !strings.EqualFold(header.Get("Upgrade"), "websocket"):
		s.leaveOut(http)
	case response && strings.Contains(header.Get("Sec-WebSocket-Extensions"), "deflate"):
		s.leaveOut(deflated)
	case response && protocol != "" && protocol != "dusk" && protocol != "dusk.json":
		s.leaveOut("a WebSocket of another subprotocol")
	default:
		s.state = inFrame
		s.framed = true
		if response && protocol != "" {
			s.admit()
		}
		s.discard(size)
	}
	return true
}
