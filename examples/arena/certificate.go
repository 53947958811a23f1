package main

import (
	"crypto/tls"
	"os"
	"path/filepath"
	"strings"

	"github.com/duskmsg/duskmsg/netcode/link"
)

// userConfigDir is replaced by tests.
var userConfigDir = os.UserConfigDir

// loadCertificate returns a certificate that outlasts a restart, and with it the pin in the
// URL that players have. It returns nil for a listener that needs none, or has to make its own.
func (p *program) loadCertificate(f listenFlags) (*tls.Config, error) {
	scheme, _, _ := strings.Cut(strings.ToLower(f.Listen), "://")
	if scheme != "quic" && scheme != "tls" && scheme != "wss" {
		return nil, nil
	}
	if f.Cert != "" {
		return link.DevTLS(f.Cert)
	}
	config, err := loadUsersCertificate()
	if err != nil {
		p.log.Warn("the certificate can't be kept, so a restart will change the URL: see --cert", "error", err)
	}
	return config, nil
}

func loadUsersCertificate() (*tls.Config, error) {
	dir, err := userConfigDir()
	if err != nil {
		return nil, err
	}
	dir = filepath.Join(dir, "duskmsg-arena")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return link.DevTLS(filepath.Join(dir, "certificate.pem"))
}
