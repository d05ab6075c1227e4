package egress

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// ErrNotAllowed is the error for a URL outside a request's [Lock].
var ErrNotAllowed = errors.New("is not a place that this request may go")

// Lock lists where a request may go, over HTTPS only. An entry is a host and a
// path prefix, such as "example.org/" or, on a shared host, "example.org/owner/".
// One such as "*.example.org" stands for every host under that name.
type Lock []string

func (l Lock) check(u *url.URL) error {
	place := strings.ToLower(u.Host) + "/" + strings.TrimPrefix(u.Path, "/")
	within := slices.ContainsFunc(l, func(prefix string) bool {
		parent, wild := strings.CutPrefix(prefix, "*")
		return wild && strings.HasSuffix(strings.ToLower(u.Host), parent) || strings.HasPrefix(place, prefix)
	})
	if !within || u.Scheme != "https" || u.User != nil || slices.Contains(strings.Split(u.Path, "/"), "..") {
		return fmt.Errorf("%s://%.200s %w", u.Scheme, place, ErrNotAllowed)
	}
	return nil
}

const maxRedirects = 5

func (r Request) checkRedirect(next *http.Request, via []*http.Request) error {
	if r.NoRedirect {
		return http.ErrUseLastResponse
	}
	if len(via) > maxRedirects {
		return fmt.Errorf("redirect number %d %w", len(via), ErrNotAllowed)
	}
	next.Header.Del("Referer")
	if err := r.admit(next.URL); err != nil {
		return fmt.Errorf("redirected, but %w", err)
	}
	return nil
}

// gateway sits below redirects, so locks apply to the publishers' own URLs.
type gateway struct {
	base *url.URL
	next http.RoundTripper
}

func (g gateway) RoundTrip(req *http.Request) (*http.Response, error) {
	routed := req.Clone(req.Context())
	target, err := url.Parse(strings.TrimSuffix(g.base.String(), "/") + "/" + req.URL.Host + req.URL.RequestURI())
	if err != nil {
		return nil, err
	}
	routed.URL, routed.Host = target, ""
	if password, ok := target.User.Password(); ok {
		routed.SetBasicAuth(target.User.Username(), password)
	}
	reply, err := g.next.RoundTrip(routed)
	if reply != nil {
		reply.Request = req
	}
	return reply, err
}
