package egress

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// ErrInterrupted is the error for a reply that began and then broke off.
var ErrInterrupted = errors.New("the download broke off")

// guardedBody enforces the size cap and gives up on a server that goes silent.
// There is no limit on the whole transfer: a large feed on a slow line is fine.
type guardedBody struct {
	body     io.ReadCloser
	left     int64
	limit    int64
	silence  *time.Timer
	patience time.Duration
	cause    func() error
	describe func(error) error
	release  func()
}

func (c *Client) guard(ctx context.Context, cancel context.CancelCauseFunc, host string, body io.ReadCloser, limit int64) *guardedBody {
	patience := c.opts.Patience
	return &guardedBody{
		body: body, left: limit, limit: limit, patience: patience,
		silence:  time.AfterFunc(patience, func() { cancel(fmt.Errorf("nothing arrived for %s", patience)) }),
		cause:    func() error { return context.Cause(ctx) },
		describe: func(err error) error { return c.describe(host, err) },
		release:  func() { cancel(nil) },
	}
}

func (b *guardedBody) Read(p []byte) (int, error) {
	b.silence.Reset(b.patience)
	n, err := b.body.Read(p)
	b.silence.Stop()
	if b.left -= int64(n); b.left < 0 {
		return 0, b.describe(fmt.Errorf("%w of %d bytes", ErrTooLarge, b.limit))
	}
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	if cause := b.cause(); cause != nil {
		err = cause
	}
	return n, b.describe(fmt.Errorf("%w: %w", ErrInterrupted, err))
}

func (b *guardedBody) Close() error {
	b.silence.Stop()
	defer b.release()
	return b.body.Close()
}
