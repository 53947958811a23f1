package capture

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/dump/capture/internal/packet"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/recording"
)

// Nearly any bytes are the start of a message of a custom type. So what people
// give by mistake is recognised, and refused with what to do instead.

const (
	convert    = "; convert it with: editcap -F pcapng FILE out.pcapng"
	giveSource = "; give the capture that it was made from"
	rewritten  = "the input is binary data that was rewritten as text, as PowerShell's > and | do, and its bytes are lost; " +
		"have the program write the file itself (-w FILE), or redirect in cmd.exe"
)

// foreignFormats are named, and not read.
var foreignFormats = []*format{
	foreign("compressed with zstd; unpack it with: zstd -dc FILE", "\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"),
	foreign("compressed with xz; unpack it with: xz -dc FILE", "\xfd7zXZ\x00"),
	foreign("compressed with lzma; unpack it with: xz -dc FILE", "\x5d\x00\x00??\xff\xff\xff\xff", "\x5d\x00\x00\x80\x00"),
	foreign("compressed with bzip2; unpack it with: bzip2 -dc FILE", "BZh?1AY&SY", "BZh?\x17rE8P"),
	foreign("compressed with lz4; unpack it with: lz4 -dc FILE", "\x04\x22\x4d\x18"),
	foreignAt("compressed with lz4; unpack it with: lz4 -dc FILE", 0, "\x02\x21\x4c\x18"),
	foreign("compressed with lzip; unpack it with: lzip -dc FILE", "LZIP\x01"),
	foreign("compressed with lzop; unpack it with: lzop -dc FILE", "\x89LZO\x00"),
	foreign("compressed with Snappy; unpack it with: snzip -dc FILE", "\xff\x06\x00\x00sNaPpY"),
	foreign("compressed with compress; unpack it with: gzip -dc FILE", "\x1f\x9d"),
	foreign("a zip archive; unpack it with: unzip FILE", "PK\x03\x04", "PK\x05\x06", "PK\x07\x08"),
	foreign("a 7z archive; unpack it with: 7z x FILE", "7z\xbc\xaf\x27\x1c"),
	foreign("a RAR archive; unpack it with: unrar x FILE", "Rar!\x1a\x07"),
	foreign("a cab archive; unpack it with: cabextract FILE", "MSCF\x00\x00\x00\x00"),
	foreignAt("a tar archive; unpack it with: tar -xf FILE", 257, "ustar\x0000", "ustar  \x00"),

	foreign("a snoop capture"+convert, "snoop\x00\x00\x00"),
	foreign("a btsnoop capture of Bluetooth"+convert, "btsnoop\x00"),
	foreign("a Microsoft Network Monitor (NetMon) capture"+convert, "GMBU?\x02", "GMBU?\x01", "GMBU\x00", "RTSS?\x01"),
	foreign("a Sniffer capture"+convert, "TRSNIFF data"),
	foreign("a NetXRay capture"+convert, "XCP\x00"),
	foreign("an OmniPeek capture"+convert, "\x7fver"),
	foreign("an Observer capture"+convert, "ObserverPktBuffer"),
	foreign("an AIX iptrace capture"+convert, "iptrace 1.0", "iptrace 2.0"),
	foreign("an HP-UX nettl capture"+convert, "TR\x00\x64\x00"),
	foreign("a Visual Networks capture"+convert, "\x05VNF\x00", "\x05VNF\x01"),
	foreign("a 5View capture"+convert, "\xaa\xaa\xaa\xaa"),
	foreign("a LANalyzer capture"+convert, "\x01\x10\x4c\x00\x01\x05"),
	foreignAt("a Windows ETL trace; convert it with: pktmon etl2pcap FILE, or etl2pcapng FILE out.pcapng", 72, "\x02\x00\x02\xc0", "\x02\x00\x01\xc0"),

	foreignText(`a HAR file; take its WebSocket messages out with: jq -r '.log.entries[]._webSocketMessages[]?.data' FILE`, `^\s*\{\s*"log"\s*:`),
	foreignText("a NetLog of Chrome's; capture the traffic with: tcpdump -w FILE", `^\s*\{\s*"constants"\s*:`),
	foreignText("tshark's JSON"+giveSource, `^\s*(?:\[\s*\{\s*"_index"|\{"index":\{"_index")`),
	foreignText("tshark's XML (PDML or PSML)"+giveSource, `^\s*<(?s:.{0,600})p[ds]ml\b`),
	foreignText("a K12 text capture"+convert, `^\+-{9}\+-{15}\+-{10}\+`),
	foreignText("a file of mitmproxy's flows; print them with: mitmdump -nr FILE --flow-detail 4", `^\d+:\d+:[a-z_]+[;,]\d+:`),
	foreignText("the name of an array, not its bytes; print those with Arrays.toString or Convert.ToHexString", `^\s*(?:\[B@[[:xdigit:]]+|System\.Byte\[\]|\[object \w+\])\s*$`),
}

// refusal returns a format that reads nothing, and says why.
func refusal(why string) *format {
	return &format{refused: true, read: func(reading, *bufio.Reader) error { return errors.New(why) }}
}

func foreign(what string, signatures ...string) *format {
	f := refusal("the input is " + what)
	f.signatures = signatures
	return f
}

// foreignAt is for marks that can't be waited for, since whole messages may come before their end.
func foreignAt(what string, offset int, marks ...string) *format {
	f := foreign(what)
	f.matches = func(head []byte) bool {
		return len(head) > offset && slices.ContainsFunc(marks, func(mark string) bool { return startsWith(head[offset:], mark) })
	}
	return f
}

func foreignText(what, pattern string) *format {
	start := regexp.MustCompile(pattern)
	f := foreign(what)
	f.matches = func(head []byte) bool {
		text, _ := asText(head[:min(len(head), sampleSize/4)])
		return start.Match(text) || len(text) == 0 && start.Match(head)
	}
	return f
}

// startsWith reports whether data starts with a signature, in which ? is any byte.
func startsWith(data []byte, signature string) bool {
	for i := range len(signature) {
		if i == len(data) || data[i] != signature[i] && signature[i] != '?' {
			return false
		}
	}
	return true
}

// arrived returns what input has, without waiting for more.
func arrived(input *bufio.Reader) []byte {
	head, _ := input.Peek(input.Buffered())
	return head
}

// byContent returns the foreign format that head is the start of, or nil.
func byContent(head []byte) *format {
	for _, f := range foreignFormats {
		if f.matches != nil && f.matches(head) {
			return f
		}
	}
	return nil
}

// mistaken returns the refusal for bytes that are not messages, or nil if they may be.
func mistaken(head []byte) *format {
	if onlyMessages(head) {
		return nil
	}
	return cmp.Or(afterBanner(head), asRewritten(head), asPacket(head))
}

// onlyMessages reports whether data is whole messages, and nothing else.
func onlyMessages(data []byte) bool {
	var err error
	for err == nil && len(data) > 0 {
		_, data, err = dusk.Cut(data)
	}
	return err == nil
}

// afterBanner recognises a capture that text comes before.
func afterBanner(head []byte) *format {
	signatures := slices.Concat(packet.Signatures, []string{recording.Magic, gzipSignature})
	for i := 1; i < len(head); i++ {
		if c := head[i-1]; c < ' ' && !strings.ContainsRune("\a\b\t\n\f\r\x1b", rune(c)) {
			break
		}
		if slices.ContainsFunc(signatures, func(signature string) bool { return startsWith(head[i:], signature) }) {
			return refusal(fmt.Sprintf("the input has %s of text before the capture, such as a login's banner or tcpdump's standard error; cut that off with: tail -c +%d FILE", count(i, "byte"), i+1))
		}
	}
	return nil
}

// rewrittenCapture matches the start of a pcap file whose magic number has been
// through a code page, or of a pcapng file whose line ends were changed.
var rewrittenCapture = regexp.MustCompile(`^[?M<4\x{80}-\x{10FFFF}]{3,5}(?:\x02\x00\x04\x00|\x00\x02\x00\x04)|^[\r\n]{2,8}(?s:.{4,8})(?:M<\+\x1a|\x1a\+<M)`)

func asRewritten(head []byte) *format {
	marked := slices.ContainsFunc([]string{"\xff\xfe", "\xfe\xff", "\xef\xbb\xbf"}, func(mark string) bool { return startsWith(head, mark) })
	if marked || rewrittenCapture.Match(head) {
		return refusal(rewritten)
	}
	return nil
}

// asPacket recognises a packet that was copied with its headers.
func asPacket(head []byte) *format {
	const cause = "the input is a whole packet, with its headers; copy only the TCP payload"
	if link, ok := packet.LinkOf(head); ok {
		return refusal(fmt.Sprintf("%s, or make a capture of its hex dump with: text2pcap -l %d FILE out.pcapng", cause, link))
	}
	if payload := packet.TCPPayload(head); scoreOf(bytes.NewReader(payload), false) == convincing && scoreOf(bytes.NewReader(head), false) != convincing {
		return refusal(cause)
	}
	return nil
}

// awaitHeaders reads as far as a packet's headers reach, unless the input is live
// and has given whole messages. Pasted text gives its bytes a row at a time.
func (r reading) awaitHeaders(input *bufio.Reader) {
	const longestHeaders = 160
	var err error
	for err == nil && input.Buffered() < longestHeaders {
		if r.Idle != nil && input.Buffered() > 0 && onlyMessages(arrived(input)) {
			return
		}
		_, err = input.Peek(input.Buffered() + 1)
	}
}
