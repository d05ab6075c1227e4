package egress

import "net/http"

// Credential is a key, and the one host that may see it.
type Credential struct {
	Host   string
	Header string
	// Scheme goes before the secret, as in "Bearer ".
	Scheme string
	Secret string
}

// authenticator adds keys hop by hop, so that a redirect cannot carry one away.
type authenticator struct {
	credentials []Credential
	next        http.RoundTripper
}

func (a authenticator) RoundTrip(req *http.Request) (*http.Response, error) {
	for _, c := range a.credentials {
		if c.Secret != "" && c.Host == req.URL.Host {
			req = req.Clone(req.Context())
			req.Header.Set(c.Header, c.Scheme+c.Secret)
		}
	}
	return a.next.RoundTrip(req)
}
