package carrier

import "crypto/tls"

// SetProtocols replaces the ALPN names of config with what choose makes of them. It
// does the same for a copy of each configuration that GetConfigForClient returns.
func SetProtocols(config *tls.Config, choose func(given []string) []string) {
	config.NextProtos = choose(config.NextProtos)
	forClient := config.GetConfigForClient
	if forClient == nil {
		return
	}
	config.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		chosen, err := forClient(hello)
		if chosen == nil || err != nil {
			return nil, err
		}
		chosen = chosen.Clone()
		chosen.NextProtos = choose(chosen.NextProtos)
		return chosen, nil
	}
}
