package server

import (
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"

	"golang.org/x/time/rate"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/server/problem"
	"assay.example/assay/internal/tool"
)

const (
	// mostAtOnce counts the requests under way, streams too, and mostForOne those of one caller.
	mostAtOnce, mostForOne = 512, 128
	// largestBody leaves a protocol room around a tool's largest input.
	largestBody = tool.MaxFiles + 1<<20
	// mostBodyBytes bounds the bodies of all the requests under way, each of which takes several times its size to decode.
	mostBodyBytes = 2 * largestBody
	// A body up to smallBody is not counted, so that uploads cannot starve look-ups.
	smallBody = tool.DefaultMaxInput
)

// limits refuse at once what would otherwise queue or grow.
type limits struct {
	perSecond int
	bodyBytes atomic.Int64

	mu       sync.Mutex
	underWay int
	// callers has one entry for each token that has been used.
	callers map[string]*allowance
}

type allowance struct {
	rate     *rate.Limiter
	underWay int
}

func newLimits(perSecond int) *limits {
	return &limits{perSecond: perSecond, callers: map[string]*allowance{}}
}

var errBodyTooLarge = fault.TooLarge("the request is larger than the limit of %d MB", largestBody>>20)

// admit also puts the request's body under the limits.
func (l *limits) admit(caller access.Caller, r *http.Request) (release func(), err error) {
	if r.ContentLength > largestBody {
		return nil, errBodyTooLarge
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	a := l.callers[caller.Name]
	if a == nil {
		a = &allowance{rate: rate.NewLimiter(rate.Limit(l.perSecond), l.perSecond)}
		l.callers[caller.Name] = a
	}
	switch {
	case a.underWay >= mostForOne:
		return nil, problem.New(http.StatusTooManyRequests, fmt.Sprintf("one caller may have %d requests under way", mostForOne))
	case l.underWay >= mostAtOnce:
		return nil, fault.Unavailable("the server is busy; try again shortly")
	case !a.rate.Allow():
		return nil, problem.New(http.StatusTooManyRequests, fmt.Sprintf("one caller may make %d requests in a second; the setting is rate_limit", l.perSecond))
	}
	body := &meteredBody{ReadCloser: r.Body, all: &l.bodyBytes}
	r.Body, a.underWay, l.underWay = body, a.underWay+1, l.underWay+1
	return func() {
		l.bodyBytes.Add(-body.counted.Load())
		l.mu.Lock()
		defer l.mu.Unlock()
		a.underWay, l.underWay = a.underWay-1, l.underWay-1
	}, nil
}

// meteredBody counts what is really read, since a request need not state its length.
type meteredBody struct {
	io.ReadCloser
	read    int64
	counted atomic.Int64
	all     *atomic.Int64
}

func (b *meteredBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	if b.read += int64(n); b.read > largestBody {
		return n, errBodyTooLarge
	} else if b.read <= smallBody {
		return n, err
	}
	if b.counted.Add(int64(n)); b.all.Add(int64(n)) > mostBodyBytes {
		// Giving the bytes back at once lets the other uploads finish.
		b.all.Add(-b.counted.Swap(0))
		return n, fault.Unavailable("the server is taking in other large requests; try again shortly")
	}
	return n, err
}
