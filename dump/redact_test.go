package dump_test

import (
	"fmt"
	"io"
	"log/slog"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol"
)

// logs returns what the JSON handler and the text handler write of a value.
func logs(t *testing.T, value any, replace func([]string, slog.Attr) slog.Attr) string {
	var out strings.Builder
	options := &slog.HandlerOptions{ReplaceAttr: replace}
	record := slog.NewRecord(time.Time{}, slog.LevelInfo, "seen", 0)
	record.Add("v", value)
	require.NoError(t, slog.NewJSONHandler(&out, options).Handle(t.Context(), record))
	require.NoError(t, slog.NewTextHandler(&out, options).Handle(t.Context(), record))
	return out.String()
}

type refusal struct{ Login protocol.Login }

func (refusal) Error() string { return "refused" }

type token string

func (token) LogValue() slog.Value { return slog.StringValue("a token") }

// A pin hides itself from package json, if that can take its address.
type pin string

func (*pin) MarshalText() ([]byte, error) { return []byte("****"), nil }

type grouped struct{ logins []dusk.Message }

func (g grouped) LogValue() slog.Value { return slog.GroupValue(slog.Any("logins", g.logins)) }

func TestRedactHidesSecretsAtAnyDepth(t *testing.T) {
	auth := protocol.MsgAuthFromClient{Player: "ada", Pass: password}
	pointer := &auth
	for name, value := range map[string]any{
		"slice":      []protocol.MsgAuthFromClient{auth},
		"array":      [1]dusk.Message{login},
		"map":        map[int]*protocol.MsgAuthFromClient{1: &auth, 2: nil},
		"map key":    map[token]int{password: 1},
		"pointers":   &pointer,
		"interfaces": []any{nil, map[string]any{"a": login}},
		"struct":     &struct{ Last dusk.Message }{login},
		"unexported": struct{ last protocol.MsgAuthFromClient }{auth},
		"error":      []error{refusal{protocol.Login(auth)}},
		"log value":  grouped{[]dusk.Message{login}},
		"group":      []any{grouped{[]dusk.Message{login}}},
		"values":     []slog.Value{dump.LogValue(login, protocol.Schema())},
		"attributes": []any{slog.Any("token", token(password))},
		"embedded": struct {
			dusk.Message
			protocol.Login
		}{login, protocol.Login(auth)},
	} {
		require.Contains(t, logs(t, value, nil), password, name)
		require.NotContains(t, logs(t, value, dump.Redact), password, name)
	}
}

func TestRedactResolvesPointersToSlogsOwnTypes(t *testing.T) {
	attribute := slog.Any("token", token(password))
	require.Contains(t, logs(t, []any{&attribute, &attribute.Value}, dump.Redact), `[{"token":"a token"},"a token"]`)
}

// The race detector fails this test if Redact reads the count.
func TestRedactLeavesGuardedFieldsUnread(t *testing.T) {
	room := &struct {
		Last  dusk.Message
		count int
	}{Last: dusk.String(3, "ada")}
	var counting sync.WaitGroup
	defer counting.Wait()
	counting.Go(func() { room.count++ })
	require.Equal(t, "v=map[Last:3 string(3)]", dump.Redact(nil, slog.Any("v", room)).String())
}

func TestRedactKeepsTheRestOfAStruct(t *testing.T) {
	value := struct {
		Room  int `json:"room"`
		Last  dusk.Message
		Token string `json:"-"`
	}{7, dusk.String(3, "ada"), password}
	require.Equal(t, `{"level":"INFO","msg":"seen","v":{"Last":"3 string(3)","room":7}}
level=INFO msg=seen v="map[Last:3 string(3) room:7]"
`, logs(t, value, dump.Redact))
}

func TestRedactKeepsAFieldsOwnMarshaler(t *testing.T) {
	value := &struct {
		Pin  pin
		Last dusk.Message
	}{password, login}
	require.NotContains(t, logs(t, value, dump.Redact), password)
}

func TestRedactLeavesOtherValuesAlone(t *testing.T) {
	for _, value := range []any{
		nil, 7, []byte("abc"), make([]int, 20_000), []any{1, "a", time.Unix(0, 0)}, netip.IPv6Loopback(),
		fmt.Errorf("reading: %w", io.EOF), struct{ A any }{1}, protocol.LoginReply{Reason: "Welcome."},
	} {
		require.Equal(t, logs(t, value, nil), logs(t, value, dump.Redact))
	}
}

func TestRedactEndsACycle(t *testing.T) {
	cycle := []any{login, nil, nil}
	cycle[1] = cycle
	cycle[2] = cycle
	require.Contains(t, logs(t, cycle, dump.Redact), "v=<hidden>")
}

func TestRedactStopsAtItsLimitInAWideCycle(t *testing.T) {
	slice := make([]any, 1000)
	table := map[int]any{}
	for i := range slice {
		slice[i] = slice
		table[i] = table
	}
	for _, cycle := range []any{slice, table} {
		allocations := testing.AllocsPerRun(1, func() { dump.Redact(nil, slog.Any("v", cycle)) })
		require.Less(t, allocations, 100_000.0)
	}
}

func TestRedactEndsACycleInAKey(t *testing.T) {
	cycle := []any{nil}
	cycle[0] = cycle
	require.Contains(t, logs(t, map[*[]any]int{&cycle: 1}, dump.Redact), "v=<hidden>")
}
