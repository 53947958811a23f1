package link

import (
	"bytes"
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/internal/codec/textfile"
)

const pinPrefix = "pin="

func clientTLS(base *tls.Config, u *url.URL) (*tls.Config, error) {
	config := cmp.Or(base, new(tls.Config)).Clone()
	config.ServerName = cmp.Or(config.ServerName, u.Hostname(), "127.0.0.1")
	if u.Fragment == "" {
		return config, nil
	}
	digits, ok := strings.CutPrefix(u.Fragment, pinPrefix)
	pin, err := hex.DecodeString(strings.ReplaceAll(digits, ":", ""))
	if !ok || err != nil || len(pin) != sha256.Size {
		return nil, errors.New("want #pin= and the 64 hex digits of a SHA-256")
	}
	// The pin takes the place of the chain of trust. Unlike VerifyPeerCertificate,
	// VerifyConnection is called for a resumed session too.
	config.InsecureSkipVerify = true
	also := config.VerifyConnection
	config.VerifyConnection = func(state tls.ConnectionState) error {
		if got := sha256.Sum256(state.PeerCertificates[0].Raw); !bytes.Equal(got[:], pin) {
			return fmt.Errorf("the server's certificate is not the pinned one: its SHA-256 is %x", got)
		}
		if also != nil {
			return also(state)
		}
		return nil
	}
	return config, nil
}

// serverTLS returns a configuration that has a certificate, and the fragment of a
// URL that pins it if nobody vouches for it.
func serverTLS(base *tls.Config) (config *tls.Config, fragment string, err error) {
	config = cmp.Or(base, new(tls.Config)).Clone()
	if config.GetCertificate != nil || config.GetConfigForClient != nil {
		return config, "", nil
	}
	if len(config.Certificates) == 0 {
		generated, err := DevTLS("")
		if err != nil {
			return nil, "", err
		}
		config.Certificates = generated.Certificates
	}
	if chain := config.Certificates[0].Certificate; len(config.Certificates) == 1 && len(chain) == 1 {
		if leaf, err := x509.ParseCertificate(chain[0]); err == nil && bytes.Equal(leaf.RawIssuer, leaf.RawSubject) {
			fragment = fmt.Sprintf("%s%x", pinPrefix, sha256.Sum256(leaf.Raw))
		}
	}
	return config, fragment, nil
}

// DevTLS returns a server's [Options.TLS] with a self-signed certificate, whose
// pin can outlive one Listener. The certificate and its key are kept in a PEM file
// at path, which is made if it is missing, for its owner alone. (On Windows it is
// as open as its folder.) With an empty path they are new, and kept in memory.
func DevTLS(path string) (*tls.Config, error) {
	text, err := os.ReadFile(path)
	if path == "" || errors.Is(err, fs.ErrNotExist) {
		if text, err = generateCertificate(); err == nil && path != "" {
			text, err = writeOnce(path, text)
		}
	}
	if err == nil {
		text, err = io.ReadAll(textfile.NewReader(bytes.NewReader(text)))
	}
	if err != nil {
		return nil, fmt.Errorf("link: %w", err)
	}
	pair, err := tls.X509KeyPair(text, text)
	if err != nil {
		return nil, fmt.Errorf("link: %s: %w", path, err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}}, nil
}

// writeOnce creates a file unless it exists, and returns what the file then holds. It
// writes it whole or not at all, so that a crash leaves no half of a key.
func writeOnce(path string, text []byte) ([]byte, error) {
	f, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return nil, err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(text)
	if err := cmp.Or(err, f.Sync(), f.Close()); err != nil {
		return nil, err
	}
	if err := os.Link(f.Name(), path); errors.Is(err, fs.ErrExist) {
		return os.ReadFile(path) // another process was first
	} else if err != nil {
		return text, os.Rename(f.Name(), path) // the file system has no links
	}
	return text, nil
}

// generateCertificate returns a certificate for this machine and its key, in PEM.
func generateCertificate() ([]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "duskmsg development"},
		DNSNames:    []string{"localhost"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().AddDate(1, 0, 0),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	return append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...), nil
}
