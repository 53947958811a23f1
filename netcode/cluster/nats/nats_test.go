package nats_test

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/testkit/natstest"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
	"github.com/duskmsg/duskmsg/netcode/cluster/nats"
	"github.com/duskmsg/duskmsg/netcode/link"
)

// connect also tries a write.
func connect(t *testing.T, url string, options nats.Options) error {
	options.Logger = slog.New(slog.DiscardHandler)
	d, err := nats.Connect(t.Context(), url, options)
	if err != nil {
		return err
	}
	defer d.Close()
	_, err = directory.EngineOf(d).Swap(t.Context(), directory.Name("test", rand.Text()), 0, nil)
	return err
}

func writeFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestPasswordAndTLS(t *testing.T) {
	pem := filepath.Join(t.TempDir(), "server.pem")
	server, err := link.DevTLS(pem)
	require.NoError(t, err)
	leaf, err := x509.ParseCertificate(server.Certificates[0].Certificate[0])
	require.NoError(t, err)
	trusting := &tls.Config{RootCAs: x509.NewCertPool()}
	trusting.RootCAs.AddCert(leaf)
	url := natstest.Start(t, 1, "--user", "game", "--pass", "sesame", "--tls", "--tlscert", pem, "--tlskey", pem).URL()

	require.NoError(t, connect(t, url, nats.Options{TLS: trusting, User: "game", Password: "sesame"}))
	require.NoError(t, connect(t, strings.Replace(url, "//", "//game:sesame@", 1), nats.Options{TLS: trusting}))
	require.ErrorContains(t, connect(t, url, nats.Options{TLS: trusting, User: "game", Password: "barley"}), "Authorization")
	require.ErrorContains(t, connect(t, url, nats.Options{User: "game", Password: "sesame"}), "certificate")
}

func TestToken(t *testing.T) {
	url := natstest.Start(t, 1, "--auth", "sesame").URL()
	require.NoError(t, connect(t, url, nats.Options{Token: "sesame"}))
	require.ErrorContains(t, connect(t, url, nats.Options{}), "Authorization")
}

func TestNKey(t *testing.T) {
	user, err := nkeys.CreateUser()
	require.NoError(t, err)
	public, _ := user.PublicKey()
	seed, _ := user.Seed()
	url := natstest.Start(t, 1, "-c", writeFile(t, fmt.Sprintf("authorization { users = [{nkey: %s}] }", public))).URL()
	require.NoError(t, connect(t, url, nats.Options{NKeyFile: writeFile(t, string(seed))}))
	require.ErrorContains(t, connect(t, url, nats.Options{}), "Authorization")
}

func TestErrorsNameTheCauseAndNoSecret(t *testing.T) {
	url := natstest.Start(t, 1).URL()
	require.ErrorContains(t, connect(t, url, nats.Options{Name: "my game"}), `the name "my game"`)
	require.ErrorContains(t, connect(t, url, nats.Options{Replicas: 3}), "replicas")
	require.ErrorContains(t, connect(t, url, nats.Options{CredentialsFile: "missing.creds"}), "missing.creds")
	require.ErrorContains(t, connect(t, url, nats.Options{TLS: &tls.Config{}}), "secure connection not available")
	require.ErrorContains(t, connect(t, natstest.Start(t, 1, "-js=false").URL(), nats.Options{}), "-js")
	require.ErrorContains(t, connect(t, "", nats.Options{}), "URL")

	for _, url := range []string{"nats://game:sesame@127.0.0.1:port", "nats://game:sesame@" + natstest.FreeAddress(t)} {
		err := connect(t, url, nats.Options{})
		require.Error(t, err)
		require.NotContains(t, err.Error(), "sesame")
	}
	require.NotContains(t, fmt.Sprintf("%+v %#v", nats.Options{Password: "sesame"}, nats.Options{Token: "sesame"}), "sesame")
}
