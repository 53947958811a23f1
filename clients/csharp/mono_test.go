package csharp_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/testkit/dotnettest"
	"github.com/duskmsg/duskmsg/internal/testkit/servertest"
)

// testMonoGoesByTrustAlone shows that a pin, which Mono's WebSocket can't check, is refused and never ignored.
func testMonoGoesByTrustAlone(t *testing.T, tests string) {
	plain, certificate := startBehindTLS(t)
	pinned := fmt.Sprintf("%s#pin=%x", plain, sha256.Sum256(certificate))

	config := t.TempDir() // where Mono keeps the certificates that the user trusts
	run := func(cmd *exec.Cmd) string {
		cmd.Env = append(cmd.Environ(), "XDG_CONFIG_HOME="+config)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
	logIn := func(address string) string { return run(dotnettest.Mono.Command(t, tests, "login", address)) }
	require.Contains(t, logIn(plain), "CERTIFICATE_VERIFY_FAILED")
	require.Contains(t, logIn(pinned), "can't check a pin")

	file := filepath.Join(config, "trusted.pem")
	require.NoError(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	run(exec.CommandContext(t.Context(), "cert-sync", "--user", file))
	require.Equal(t, "joined", logIn(plain))
	require.Contains(t, logIn(pinned), "can't check a pin")
}

// startBehindTLS starts a server behind a proxy whose certificate, unlike a generated one, Mono can be told to trust.
func startBehindTLS(t *testing.T) (address string, certificate []byte) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "localhost"},
		DNSNames:              []string{"localhost"},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().Add(time.Hour),
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	certificate, err = x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)

	server, err := url.Parse(servertest.Start(t, "ws://:0"))
	require.NoError(t, err)
	proxy := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: server.Host}))
	proxy.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	proxy.StartTLS()
	t.Cleanup(proxy.Close)
	return strings.Replace(proxy.URL, "https://127.0.0.1", "wss://localhost", 1), certificate
}
