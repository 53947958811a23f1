package pasted

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"io"
	"net/netip"
	"regexp"
	"strings"

	"github.com/duskmsg/duskmsg/internal/codec/textfile"
)

var (
	// FollowStart matches text that has the heading of tshark's -z follow, or starts as its YAML does.
	FollowStart = regexp.MustCompile(`(?m)^\s*Follow: \w+,[\w-]+\s+Filter:|\A\s*peers:\s+- peer: 0`)

	followField = regexp.MustCompile(`^(?:- )?(Follow|Filter|Node [01]|peers|peer|host|port|packets|packet|index|timestamp|data):\s*(.*)$`)
)

// A Part is some of what one end of a followed connection sent.
type Part struct {
	Ends  [2]netip.AddrPort
	First bool // of its connection
	Node  int  // the end that sent it
	Data  []byte
}

// A Follow reads the output of tshark -z follow, in the forms hex, raw and yaml.
// In the first two, the lines of the second node are indented.
type Follow struct {
	lines
	form string
	part Part // without Data
	host netip.Addr
	rows [2]rows
	err  error
}

// NewFollow returns a Follow that reads text.
func NewFollow(text io.Reader) *Follow {
	return &Follow{lines: lines{source: bufio.NewReader(textfile.NewReader(text)), whole: true}}
}

// Read returns the next part, or [io.EOF].
func (f *Follow) Read() (Part, error) {
	for f.err == nil {
		data, err := f.readLine()
		if err != nil {
			f.err = err
		} else if len(data) > 0 {
			part := f.part
			part.Data = data
			f.part.First = false
			return part, nil
		}
	}
	return Part{}, f.err
}

func (f *Follow) readLine() (data []byte, err error) {
	const longest = 1 << 20 // a packet is one line
	var line []byte
	for first := true; first || !f.whole; first = false {
		f.err = f.advance(len(f.text))
		line = append(line, f.text...)
		if len(line) > longest {
			return nil, f.errorAt(0, "this line is longer than any packet")
		}
	}
	l := &lines{text: line, whole: true, line: f.line}
	text := bytes.TrimSpace(line)
	if field := followField.FindSubmatch(text); field != nil {
		f.setField(string(field[1]), string(field[2]))
		return nil, nil
	}
	if f.form == "" || decoration.Match(text) && f.form != "yaml" || rule.Match(text) {
		return nil, nil // tshark's list of packets may come first
	}
	if f.form != "yaml" {
		f.part.Node = 0
		if line[0] == '\t' || line[0] == ' ' {
			f.part.Node = 1
		}
	}
	switch f.form {
	case "hex":
		return f.rows[f.part.Node].decode(nil, l)
	case "raw":
		data, err = hex.AppendDecode(nil, text)
	case "yaml":
		data, err = base64.StdEncoding.AppendDecode(nil, text)
	default:
		return nil, l.errorAt(0, "tshark has put dots for the bytes that aren't text; follow the stream with -z follow,tcp,raw,N")
	}
	if err != nil {
		return nil, l.errorAt(0, "this line is not a packet's bytes, in tshark's %s form", f.form)
	}
	return data, nil
}

// setField takes in a line of the heading. Addresses only tell who the server
// is, so a host's name in place of one does no harm.
func (f *Follow) setField(name, value string) {
	switch name {
	case "Follow":
		_, f.form, _ = strings.Cut(value, ",")
		f.part = Part{First: true}
		f.rows = [2]rows{}
	case "peers":
		f.form = "yaml"
		f.part = Part{First: true}
	case "Node 0":
		f.part.Ends[0], _ = netip.ParseAddrPort(value)
	case "Node 1":
		f.part.Ends[1], _ = netip.ParseAddrPort(value)
	case "peer":
		f.part.Node = 0
		if value == "1" {
			f.part.Node = 1
		}
	case "host":
		f.host, _ = netip.ParseAddr(value)
	case "port":
		end, _ := netip.ParseAddrPort("0.0.0.0:" + value)
		f.part.Ends[f.part.Node] = netip.AddrPortFrom(f.host, end.Port())
	}
}
