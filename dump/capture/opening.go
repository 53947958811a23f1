package capture

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"net/netip"
	"net/textproto"
	"strings"
)

const (
	proxyV1 = "PROXY "
	proxyV2 = "\r\n\r\n\x00\r\nQUIT\n"

	http = "HTTP"
	tls  = "TLS, which is encrypted; a link can record its own messages"
)

// openings are the first bytes of what is not plain Dusk. No whole message is
// shorter than one and a prefix of it, so none is kept waiting.
var openings = []struct{ prefix, what string }{
	{proxyV1, proxyV1}, {proxyV2, proxyV2},
	{"GET /", http}, {"GET http", http}, {"HTTP/1.", http}, {"POST /", http}, {"HEAD /", http}, {"PUT /", http},
	{"DELETE /", http}, {"PATCH /", http}, {"OPTIONS ", http}, {"CONNECT ", http},
	{"PRI * HTTP/2", "HTTP/2"}, {"SSH-", "SSH"},
	{"\x16\x03\x01", tls}, {"\x16\x03\x03", tls}, {"\x14\x03\x03", tls}, {"\x15\x03\x03", tls}, {"\x17\x03\x03", tls},
}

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
		if s.state = unproven; s.joined {
			s.state = adrift
		}
	case what == proxyV1 || what == proxyV2:
		return s.readProxyHeader(what)
	case what == http:
		s.state, s.joined = inHeader, false
	default:
		s.leaveOut(what)
	}
	return true
}

// readProxyHeader takes the client's address from a load balancer's header.
func (s *stream) readProxyHeader(version string) bool {
	const longestV1, fixedV2, tcp4, tcp6 = 107, 16, 0x11, 0x21
	var client netip.AddrPort
	if version == proxyV1 {
		line, _, whole := bytes.Cut(s.data[:min(len(s.data), longestV1)], []byte("\r\n"))
		if !whole {
			if len(s.data) >= longestV1 {
				s.leaveOut("a PROXY header with no end")
			}
			return false
		}
		if words := strings.Fields(string(line)); len(words) == 6 && !strings.Contains(words[2], "%") {
			if client, _ = netip.ParseAddrPort(words[2] + ":" + words[4]); words[1] == "TCP6" {
				client, _ = netip.ParseAddrPort("[" + words[2] + "]:" + words[4])
			}
		}
		s.discard(len(line) + len("\r\n"))
	} else {
		if len(s.data) < fixedV2 {
			return false
		}
		size := fixedV2 + int(binary.BigEndian.Uint16(s.data[fixedV2-2:]))
		if len(s.data) < size {
			return false
		}
		relayed, width := s.data[12]&0xF == 1, map[byte]int{tcp4: 4, tcp6: 16}[s.data[13]]
		if body := s.data[fixedV2:size]; relayed && width > 0 && len(body) >= 2*width+4 {
			address, _ := netip.AddrFromSlice(body[:width])
			client = netip.AddrPortFrom(address, binary.BigEndian.Uint16(body[2*width:]))
		}
		s.discard(size)
	}
	if s.orient(true); client.IsValid() {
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
	if s.client, s.oriented = s.side, true; !isClient {
		s.client = 1 - s.side
	}
}

// readHeader reads an HTTP request or response, which must open a WebSocket.
func (s *stream) readHeader() bool {
	const longest, end = 64 << 10, "\r\n\r\n"
	from := max(s.tried-len(end), 0)
	size := bytes.Index(s.data[from:], []byte(end))
	if s.tried = len(s.data); size < 0 {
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
		if s.state, s.framed = inFrame, true; response && protocol != "" {
			s.admit()
		}
		s.discard(size)
	}
	return true
}
