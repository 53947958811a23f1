package capture_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"github.com/gopacket/gopacket/layers"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dump/capture/internal/packet"
)

func be16(n int) string { return string(binary.BigEndian.AppendUint16(nil, uint16(n))) }

func inEthernet(etherType int, p string) string { return "destinsource" + be16(etherType) + p }

func inIP(protocol int, p string) string {
	return "\x45\x00" + be16(20+len(p)) + "\x00\x00\x00\x00" + be16(64<<8|protocol) + "\x00\x00\xc0\x00\x02\x01\xc0\x00\x02\x02" + p
}

func inUDP(port int, p string) string {
	return inIP(17, be16(40000)+be16(port)+be16(8+len(p))+"\x00\x00"+p)
}

func wrapped(t *testing.T, f *film, link layers.LinkType, wrap func(string) string) []byte {
	packets := f.packets(t)
	for i, p := range packets {
		packets[i] = []byte(wrap(string(p)))
	}
	return format{link: link}.file(packets)
}

func TestTunnelsAndLinksAreOpened(t *testing.T) {
	const raw, ethernet, ip = layers.LinkTypeRaw, layers.LinkTypeEthernet, 0x0800
	const zeros = "\x00\x00\x00\x00"
	f := party(game, 99)
	for name, test := range map[string]struct {
		link layers.LinkType
		wrap func(p string) string
	}{
		"IP in IP": {raw, func(p string) string { return inIP(4, p) }},
		"AH":       {raw, func(p string) string { return inIP(51, "\x04\x01\x00\x00"+zeros+zeros+p) }},
		"GRE":      {raw, func(p string) string { return inIP(47, "\x20\x00\x08\x00akey"+p) }},
		"NVGRE":    {raw, func(p string) string { return inIP(47, "\x00\x00\x65\x58"+inEthernet(ip, p)) }},
		"ERSPAN 1": {raw, func(p string) string { return inIP(47, "\x00\x00\x88\xbe"+inEthernet(ip, p)) }},
		"ERSPAN 2": {raw, func(p string) string {
			return inIP(47, "\x10\x00\x88\xbe"+zeros+"\x10\x00\x00\x00"+zeros+inEthernet(ip, p))
		}},
		"ERSPAN 3": {raw, func(p string) string {
			return inIP(47, "\x00\x00\x22\xeb\x20\x00\x00\x00"+zeros+zeros+inEthernet(ip, p))
		}},
		"EtherIP": {raw, func(p string) string { return inIP(97, "\x30\x00"+inEthernet(ip, p)) }},
		"VXLAN":   {raw, func(p string) string { return inUDP(4789, "\x08\x00\x00\x00"+zeros+inEthernet(ip, p)) }},
		"Geneve":  {raw, func(p string) string { return inUDP(6081, "\x00\x00\x65\x58"+zeros+inEthernet(ip, p)) }},
		"GTP":     {raw, func(p string) string { return inUDP(2152, "\x30\xff"+be16(len(p))+zeros+p) }},
		"GUE":     {raw, func(p string) string { return inUDP(666, "\x00\x04\x00\x00"+p) }},
		"MPLS":    {ethernet, func(p string) string { return inEthernet(0x8847, "\x00\x01\x00\x40\x00\x02\x01\x40"+p) }},
		"PPPoE":   {ethernet, func(p string) string { return inEthernet(0x8864, "\x11\x00\x00\x01"+be16(2+len(p))+"\x00\x21"+p) }},
		"PPP":     {layers.LinkTypePPP, func(p string) string { return "\xff\x03\x00\x21" + p }},
		"pflog":   {layers.LinkTypePFLog, func(p string) string { return "\x3d\x02" + string(make([]byte, 62)) + p }},
		"PKTAP":   {258, func(p string) string { return "\x0c\x00\x00\x00\x01\x00\x00\x00\x0c\x00\x00\x00" + p }},
		"NFLOG": {239, func(p string) string {
			return "\x02\x00\x00\x00\x05\x00\x0a\x00" + zeros + string([]byte{byte(4 + len(p)), 0, 9, 0}) + p
		}},
		"NFLOG, big": {239, func(p string) string { return "\x02\x00\x00\x00" + be16(4+len(p)) + be16(9) + p }},
	} {
		r := read(wrapped(t, f, test.link, test.wrap), duskz)
		require.NoError(t, r.err, name)
		require.Empty(t, r.notes, name)
		require.Equal(t, f.sent, r.lines, name)
	}

	r := read(wrapped(t, f, raw, func(p string) string { return inIP(50, p) }), duskz)
	require.True(t, r.loss)
	require.Contains(t, r.notes, fmt.Sprintf("left out %d packets of IPsec ESP", len(f.segments)))
}

func TestAPcapAsRoutersWriteIt(t *testing.T) {
	f := party(game, 99)
	file := append([]byte("\x34\xcd\xb2\xa1"), f.pcap(t)[4:fileHeader]...)
	for _, p := range f.packets(t) {
		for _, word := range []int{0, 0, len(p) + 2, len(p), 0, 0} { // more is kept than was sent
			file = binary.LittleEndian.AppendUint32(file, uint32(word))
		}
		file = slices.Concat(file, p, []byte{0, 0})
	}
	require.Equal(t, f.sent, read(file, duskz).lines)
}

func readSequence(t *testing.T, files ...[]byte) (r result) {
	var s capture.Sequence
	for _, file := range files {
		require.NoError(t, s.Read(bytes.NewReader(file), duskz, r.add))
	}
	require.NoError(t, s.Close())
	return r
}

func TestACaptureThatIsCutIntoFiles(t *testing.T) {
	f := party(game, 20)
	for cut := 1; cut < len(f.segments); cut++ {
		before := &film{segments: f.segments[:cut]}
		after := &film{segments: f.segments[cut:]}
		for _, r := range []result{
			readSequence(t, before.pcap(t), zip(after.pcap(t))),
			read(slices.Concat(before.pcap(t), after.pcap(t)), duskz),
			read(slices.Concat(pcapng(t, before.packets(t)), after.pcap(t), pcapng(t, nil)), duskz),
		} {
			require.Equal(t, f.sent, r.lines, "cut at %d", cut)
			require.Empty(t, r.notes)
		}
	}
	require.Equal(t, slices.Concat(f.sent, f.sent), readSequence(t, f.pcap(t), f.pcap(t)).lines, "the same file twice")
}

func TestAnUpgradeAfterOtherHTTP(t *testing.T) {
	const get = "GET / HTTP/1.1\r\n\r\n"
	const ask = "GET /play HTTP/1.1\r\nUpgrade: websocket\r\n\r\n"
	for _, exchange := range [][2]string{
		{get, "HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\n\r\n\r\nhi"},
		{get, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2;x\r\nhi\r\n0\r\nA: b\r\n\r\n"},
		{get, "HTTP/1.1 304 Not Modified\r\nContent-Length: 600\r\n\r\n"},
		{"HEAD / HTTP/1.1\r\n\r\n", "HTTP/1.1 200 OK\r\nContent-Length: 600\r\n\r\n"},
		{"POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi", "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 204 No Content\r\n\r\n"},
		{"CONNECT game:80 HTTP/1.1\r\n\r\n", "HTTP/1.1 200 OK\r\n\r\n"},
		{ask, "HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n"},
	} {
		c := new(film).dial(1, "10.0.0.2:51234", "10.0.0.1:8080")
		for i, text := range []string{exchange[0], exchange[1], ask, switching + "\r\n"} {
			for part := range slices.Chunk([]byte(text), 3) {
				c.write(i%2, part)
			}
		}
		c.write(client, frame(client, 0x82, wire(command("north"))))
		c.expect(client, command("north"))
		require.Empty(t, c.requireAll(t, duskz).notes, exchange)
	}
}

func TestOneDirectionIsNoLoss(t *testing.T) {
	for side := range 2 {
		c := new(film).dial(1, "10.0.0.2:51234", game)
		c.write(1-side, wire(chat("unseen")))
		c.say(side, 99, chat("seen"))
		c.drop(func(s packet.Segment) bool { return s.Source != c.ends[side] })
		require.Contains(t, c.requireAll(t, duskz).notes, "only one direction of 1 connection")
	}
}

func TestPacketsBeforeAndAfterTranslationAreNoted(t *testing.T) {
	c := new(film).dial(1, "10.0.0.2:51234", game)
	c.say(client, 99, command("north"))
	translated := c.segments[3]
	translated.Destination = netip.MustParseAddrPort("172.17.0.2:7423")
	c.segments = append(c.segments, translated)
	require.Contains(t, read(c.pcap(t), duskz).notes, "messages may show twice")
}

func TestEndsAreReported(t *testing.T) {
	f := new(film)
	for i := range 3 {
		c := f.dial(i+1, fmt.Sprint("10.0.0.2:", 5000+i), game)
		c.say(client, 99, command(fmt.Sprint("say ", i)))
		if i == 0 {
			c.hangUp()
		} else if i == 1 {
			c.add(server, packet.Segment{RST: true})
		}
	}
	var ends []string
	options := duskz
	options.Ended = func(e capture.End) { ends = append(ends, fmt.Sprintf("%d %v %s", e.Origin.Conn, e.Origin.From, e.How)) }
	f.requireAll(t, options)
	require.Equal(t, []string{"1 client closed", "2 server reset"}, ends)
}
