package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/tool/command"
	"github.com/duskmsg/duskmsg/protocol"
)

const (
	sampleBin  = "../../docs/sample.bin"
	samplePcap = "../../docs/sample.pcap"
	duel       = "testdata/duel.dusk"

	password = "open sesame"
)

var (
	login = dusk.List(protocol.MSG_AUTH, dusk.String(protocol.FIELD_AUTH_PLAYER, "ada"), dusk.String(protocol.FIELD_AUTH_PASS, password))
	chat  = dusk.String(protocol.MSG_CHAT, "hi")

	allFormats = []string{"text", "named", "classic", "json", "hex"}
)

const chatText = "MSG_CHAT=7 string \"hi\"\n"

// The test binary is also the command, for tests that need a process.
func TestMain(m *testing.M) {
	time.Local = time.UTC
	if os.Getenv("BE_DUSKDUMP") != "" {
		main()
	}
	os.Exit(m.Run())
}

func process(t *testing.T, args ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = append(os.Environ(), "BE_DUSKDUMP=1")
	return cmd
}

type outcome struct {
	code           int
	stdout, stderr string
}

func duskdump(stdin string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	code := run(args, command.Streams{Stdin: strings.NewReader(stdin), Stdout: &stdout, Stderr: &stderr})
	return outcome{code, stdout.String(), stderr.String()}
}

// output runs a call that must succeed.
func output(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	o := duskdump(stdin, args...)
	require.Zero(t, o.code, o.stderr)
	return o.stdout
}

func content(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func file(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestSuccessIsQuiet(t *testing.T) {
	require.Equal(t, outcome{0, chatText, ""}, duskdump(chat.Wire()))
	require.Equal(t, outcome{0, chatText + chatText, ""}, duskdump(chat.Wire(), file(t, "a.bin", chat.Wire()), "-"))
	require.Equal(t, outcome{}, duskdump(""))
}

func TestHelpAndVersion(t *testing.T) {
	for args, want := range map[string]string{
		"--help":       "tcpdump -U -w -",
		"-h":           "--reveal",
		"proxy --help": "--listen",
		"stats --help": "--only",
		"--version":    "duskdump ",
	} {
		o := duskdump("", strings.Fields(args)...)
		require.Zero(t, o.code)
		require.Contains(t, o.stdout, want)
		require.Empty(t, o.stderr)
	}
}

func TestFlagsMayPrecedeTheSubcommand(t *testing.T) {
	want := output(t, "", "stats", "--check", "--format", "json", "--only=chat", samplePcap)
	require.Equal(t, want, output(t, "", "--check", "--format", "json", "--only=chat", "stats", samplePcap))
}

func TestAFileMayBeNamedMuchLikeASubcommand(t *testing.T) {
	t.Chdir(filepath.Dir(file(t, "stat", chat.Wire())))
	require.Equal(t, chatText, output(t, "", "stat"))
	require.Equal(t, 1, duskdump("", "./stats").code)
}

func TestAWrongCallExitsWith2(t *testing.T) {
	for args, want := range map[string]string{
		"--frobnicate":                    "unknown flag",
		"stat":                            "did you mean stats?",
		"--schema none encdoe a.txt":      "did you mean encode?",
		"summarize a.pcap":                "the commands are dump, encode, stats",
		"--format yaml":                   "--format",
		"--input jpeg":                    "--input",
		"--color sometimes":               "--color",
		"--from nobody":                   "--from",
		"--port 0":                        "--port",
		"--port 70000":                    "--port",
		"--conn 0":                        "counts from 1",
		"--conn 1":                        "a bare stream has no connections",
		"--only 256":                      "neither a message",
		"--only gossip":                   "neither a message",
		"--only chat --schema none":       "neither a message",
		"--since teatime":                 "is not a time",
		"--max-size 0":                    "--max-size",
		"--max-depth 1001":                "--max-depth",
		"--check --schema none":           "needs a schema",
		"stats --format hex":              "--format",
		"encode --reveal":                 "unknown flag",
		"proxy --listen :0":               "--to",
		"proxy --listen :0 --to :9999999": "HOST:PORT",
	} {
		o := duskdump(chat.Wire(), strings.Fields(args)...)
		require.Equal(t, 2, o.code, args)
		require.Empty(t, o.stdout, args)
		require.Contains(t, o.stderr, want, args)
	}
}

func TestBadInputExitsWith1AfterWhatWasGood(t *testing.T) {
	nest := dusk.List(1, dusk.List(2, dusk.List(3)))
	for want, test := range map[string]struct {
		rest string
		args []string
	}{
		"the input ends inside a message": {rest: chat.Wire()[:5]},
		"byte 6: unknown type code":       {rest: "\x33\x01"},
		"06 07 00 02 68 ff":               {rest: "\x00\x01\x00\x01\x06\x07\x00\x02h\xff"},
		"missing.bin":                     {args: []string{"missing.bin", "-"}},
		"too large":                       {login.Wire(), []string{"--max-size", "10"}},
		"too deep":                        {nest.Wire(), []string{"--max-depth", "2"}},
	} {
		o := duskdump(chat.Wire()+test.rest, test.args...)
		require.Equal(t, 1, o.code, want)
		require.Equal(t, chatText, o.stdout, want)
		require.Contains(t, o.stderr, want)
	}
}

// The hints depend on the libraries' words, so each is tried on a real problem.
func TestAProblemNamesTheFlagThatHelps(t *testing.T) {
	for want, input := range map[string]string{
		"(the input was taken for raw bytes; --input overrides that)": "\x06",
		"neither hex nor base64 (--input raw reads it as bytes)":      "Hello there, world!\n",
		"a dump already; duskdump encode turns":                       chatText,
		"speaks Dusk; --port N takes":                                 onePacket(t, 22, "SSH-2.0-OpenSSH\r\n"),
		"part of a secret; --reveal shows them":                       onePacket(t, 7423, login.Wire()[4:]+strings.Repeat(dusk.Int(77, 1).Wire(), 9)),
	} {
		require.Contains(t, duskdump(input).stderr, want)
	}
}

// onePacket returns a capture of some data on its way to a port, with no handshake.
func onePacket(t *testing.T, port layers.TCPPort, data string) string {
	loopback := []byte{127, 0, 0, 1}
	ip := &layers.IPv4{Version: 4, Protocol: layers.IPProtocolTCP, SrcIP: loopback, DstIP: loopback}
	tcp := &layers.TCP{SrcPort: 50000, DstPort: port}
	buffer := gopacket.NewSerializeBuffer()
	require.NoError(t, gopacket.SerializeLayers(buffer, gopacket.SerializeOptions{FixLengths: true}, ip, tcp, gopacket.Payload(data)))
	packet := buffer.Bytes()

	var file strings.Builder
	w := pcapgo.NewWriter(&file)
	require.NoError(t, w.WriteFileHeader(65535, layers.LinkTypeRaw))
	require.NoError(t, w.WritePacket(gopacket.CaptureInfo{CaptureLength: len(packet), Length: len(packet)}, packet))
	return file.String()
}

func TestEncodeNamesTheLineAndColumn(t *testing.T) {
	o := duskdump(chatText+"MSG_CHAT string 7\n", "encode")
	require.Equal(t, 1, o.code)
	require.Equal(t, chat.Wire(), o.stdout)
	require.Contains(t, o.stderr, "<stdin>:2:17:")

	for _, format := range []string{"text", "json"} {
		o = duskdump(output(t, login.Wire(), "--format", format), "encode")
		require.Equal(t, 1, o.code)
		require.Contains(t, o.stderr, "--reveal")
	}
}

func TestColorFlag(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	for _, args := range [][]string{{}, {"--format", "hex"}, {"stats"}} {
		require.NotContains(t, output(t, chat.Wire(), args...), "\x1b")
		require.Contains(t, output(t, chat.Wire(), append(args, "--color", "always")...), "\x1b[")
	}
	for _, format := range []string{"json", "classic"} {
		require.NotContains(t, output(t, chat.Wire(), "--color", "always", "--format", format), "\x1b")
	}
}
