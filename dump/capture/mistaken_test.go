package capture_test

import (
	"archive/tar"
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func TestBytesAsProgramsPrintThem(t *testing.T) {
	const rule = "===================================================================\n"
	const follow = "\n" + rule + "Follow: tcp,%s\nFilter: tcp.stream eq 0\nNode 0: 10.0.0.2:50001\nNode 1: 10.0.0.1:7423\n%s" + rule
	const row = "0a 0b 00 00 00 00 00 00 00 c3 6e"
	data := wire(move(195))
	for _, text := range []string{
		fmt.Sprint(data), fmt.Sprintf("%#v", data), fmt.Sprintf("%q", data), fmt.Sprintf("[% x]", data),
		fmt.Sprintf("2026/03/01 10:42:07 got 11 bytes: %v", data),
		`data := []byte("\n\v\x00\x00\x00\x00\x00\x00\x00\xc3n")`,
		"[]uint8 len: 11, cap: 16, [10,11,0,0,0,0,0,0,0,195,110]",
		"[11]byte{10, 11, 0, 0, 0, 0, 0, 0, 0, 195, 'n'}",
		"[10, 11, 0, 0, 0, 0, 0, 0, 0, -61, 110]",
		"byte[] b = new byte[] {0x0A, 0x0B, 0, 0, 0, 0, 0, 0, 0, (byte) 0xC3, 0x6E};",
		"$1 ==> byte[11] { 10, 11, 0, 0, 0, 0, 0, 0, 0, -61, 110 }",
		"data = {byte[11]@812} [10, 11, 0, 0, 0, 0, 0, 0, 0, -61, 110]",
		"byteArrayOf(10, 11, 0, 0, 0, 0, 0, 0, 0, 0xC3.toByte(), 110)",
		"<Buffer " + row + ">",
		"ArrayBuffer {\n  [Uint8Contents]: <" + row + ">,\n  byteLength: 11\n}",
		"Uint8Array(11) [\n  10, 11,   0,   0, 0,\n   0,  0,   0,   0,\n 195, 110\n]",
		"Uint8Array(11) [10, 11, 0, 0, 0, 0, 0, 0, 0, 195, 110, buffer: ArrayBuffer(11), byteLength: 11, length: 11]",
		"Buffer.from('0a0b00000000000000c36e', 'hex')",
		`{"type":"Buffer","data":[10,11,0,0,0,0,0,0,0,195,110]}`,
		`{"0":10,"1":11,"2":0,"3":0,"4":0,"5":0,"6":0,"7":0,"8":0,"9":195,"10":110}`,
		"10,11,0,0,0,0,0,0,0,195,110", "10\n11\n0\n0\n0\n0\n0\n0\n0\n195\n110",
		"{byte[11]}\n [0]: 10\n [1]: 11\n [2]: 0\n [3]: 0\n [4]: 0\n [5]: 0\n [6]: 0\n [7]: 0\n [8]: 0\n [9]: 195\n [10]: 0x6e",
		`b'\n\x0b\x00\x00\x00\x00\x00\x00\x00\xc3n'`, `bytearray(b'\n\x0b\x00\x00\x00\x00\x00\x00\x00\xc3n')`,
		"(b'\\n\\x0b\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\xc3'\n b'n')", "b'CgsAAAAAAAAAw24='",
		"['0xa', '0xb', '0x0', '0x0', '0x0', '0x0', '0x0', '0x0', '0x0', '0xc3', '0x6e']",
		`$1 = "\n\v\000\000\000\000\000\000\000\303n"`,
		"(gdb) x/11xb buf\n0x404040 <buf>:\t0x0a\t0x0b\t0x00\t0x00\t0x00\t0x00\t0x00\t0x00\n0x404048 <buf+8>:\t0x00\t0xc3\t0x6e\n(gdb)",
		"0x404040:\t10\t11\t0\t0\t0\t0\t0\t0\n0x404048:\t0\t-61\t110",
		"(lldb) memory read buf\n0x16fdff2a0: " + row + "                 ..........n",
		"Received 11 bytes:\n" + row,
		"Offset(h) 00 01 02 03 04 05 06 07 08 09 0A 0B 0C 0D 0E 0F\n\n00000000  " + row + "                 ..........n",
		"   Path: move.bin\n\n           00 01 02 03 04 05 06 07 08 09 0A 0B 0C 0D 0E 0F\n\n00000000   " + row + "                 ..........n",
		"  +-----+\n  |  0  1  2  3  4  5  6  7  8  9  a  b |\n+--------+----+\n|00000000| " + row + "      |..........n     |\n+--------+----+",
		fmt.Sprintf(follow, "raw", "\t0a0b0000\n\t0000000000c36e\n"),
		fmt.Sprintf(follow, "hex", "\t00000000  0a 0b 00 00 00 00 00 00  00 c3 6e                 ........ ..n\n"),
		"peers:\n  - peer: 0\n    host: 10.0.0.1\n    port: 7423\npackets:\n  - packet: 4\n    peer: 0\n    data: !!binary |\n      CgsAAAAAAAAAw24=",
	} {
		for _, saved := range []string{text, text + "\n", "\ufeff" + strings.ReplaceAll(text+"\n", "\n", "\r\n")} {
			r := readFrom(iotest.OneByteReader(strings.NewReader(saved)), duskz)
			if got := append(r.wire(schema.Either), r.wire(schema.FromServer)...); r.err != nil || !bytes.Equal(data, got) {
				t.Errorf("%q gave %x, %v", saved, got, r.err)
			}
		}
	}
	require.Equal(t, wire(command("ab")), read([]byte(`b'\x06\x17\x00\x02ab'`), duskz).wire(schema.Either), "letters are not hex digits")

	r := read(fmt.Appendf(nil, follow, "raw", "06170005\n\t0607\n6e6f727468\n\t00026869\n"), duskz)
	require.Equal(t, []string{line(0, schema.FromClient, command("north")), line(0, schema.FromServer, chat("hi"))}, r.lines)
}

func TestWhatIsNotMessagesIsNamed(t *testing.T) {
	c := new(film).dial(1, "10.0.0.2:51234", game)
	c.say(client, 99, command("north"))
	file := string(c.pcap(t))
	ip := c.packets(t)[3]
	ethernet := append([]byte(strings.Repeat("\x00", 12)+"\x08\x00"), ip...)

	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	require.NoError(t, w.WriteHeader(&tar.Header{Name: "game.pcap"}))
	require.NoError(t, w.Close())
	asText, err := charmap.CodePage437.NewDecoder().String(file)
	require.NoError(t, err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(asText)
	require.NoError(t, err)

	for _, test := range [][2]string{
		{"\x28\xb5\x2f\xfd" + file, "zstd -dc"},
		{base64.StdEncoding.EncodeToString([]byte("\xfd7zXZ\x00" + file)), "xz -dc"},
		{"BZh91AY&SY" + file, "bzip2 -dc"},
		{"PK\x03\x04" + file, "unzip"},
		{archive.String(), "tar -xf"},
		{string(zip(archive.Bytes())), "tar -xf"},
		{"snoop\x00\x00\x00" + file, "editcap"},
		{"GMBU\x00\x02" + file, "NetMon"},
		{"{\n  \"log\": {\"version\": \"1.2\"}}", "HAR"},
		{"Welcome!\n" + file, "tail -c +10"},
		{"Caf\xe9\r\n" + string(pcapng(t, c.packets(t))), "tail -c +7"},
		{strings.Repeat("Authorised use only.\n", 400) + file, "before the capture"},
		{wide, "PowerShell"}, {asText, "PowerShell"}, {"\ufeff" + asText, "PowerShell"}, {"????" + file[4:], "PowerShell"},
		{hex.Dump(ethernet), "text2pcap -l 1 "}, {string(ethernet), "whole packet"}, {fmt.Sprint(ethernet), "whole packet"},
		{hex.EncodeToString(ip), "text2pcap -l 101"}, {"02000000" + hex.EncodeToString(ip), "text2pcap -l 0"},
		{fmt.Sprintf("% x", ip[20:]), "whole packet"},
		{"10:42:07.003 IP 10.0.0.2.51234 > 10.0.0.1.7423: Flags [P.]\n" + hex.Dump(ip), "whole packet"},
		{"Follow: tcp,ascii\nFilter: tcp.stream eq 0\n9\n....north\n", "follow,tcp,raw"},
		{"<Buffer 06 17 00 05 ... 5 more bytes>", "left some out"},
		{"[6, 23, 0, 1, 300]", "doesn't fit a byte"},
		{"[6, " + strings.Repeat("7", 1000) + "A]", "doesn't fit a byte"},
		{"6 17 0 2 68 69", "decimal or hex"},
		{`'\n\v\0\0\0\0\0\0\0Ãn'`, "decoded as text"},
		{"0x404040:\t0x05001706\t0x74726f6e\n", "x/32xb"},
		{"[B@1b6d3586\n", "Arrays.toString"},
		{"No " + strings.Repeat("x", 32), "neither hex nor base64"},
	} {
		r := read([]byte(test[0]), duskz)
		if len(r.lines) > 0 || r.err == nil || !strings.Contains(r.err.Error(), test[1]) {
			t.Errorf("%.60q gave %q and %v; want %s", test[0], r.lines, r.err, test[1])
		}
	}

	carried := wire(dusk.Custom(128, 65, []byte(file)))
	require.Equal(t, carried, read(carried, capture.Options{}).wire(schema.Either), "a message may hold a capture")
}
