package fault

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"syscall"
)

type panicError struct {
	value any
	stack []byte
}

func (e *panicError) Error() string { return fmt.Sprintf("panic: %v\n%s", e.value, e.stack) }

func (e *panicError) Cause() string { return "panic\n" + string(e.stack) }

// Recover makes an error of a panic when it is deferred, so that one request cannot end a server.
func Recover(err *error) {
	if value := recover(); value != nil {
		*err = &panicError{value, debug.Stack()}
	}
}

// Cause describes an error for a log or a span. An error's text may quote a
// question, an indicator or a feed, so only what is known to hold none is kept.
func Cause(err error) string {
	for _, known := range []error{context.Canceled, context.DeadlineExceeded, io.ErrUnexpectedEOF} {
		if errors.Is(err, known) {
			return known.Error()
		}
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	var own interface{ Cause() string }
	var sqlite interface{ Code() int }
	var postgres interface{ SQLState() string }
	switch {
	case errors.As(err, &own):
		return own.Cause()
	case errors.As(err, &sqlite):
		return fmt.Sprint("SQLite's result code ", sqlite.Code())
	case errors.As(err, &postgres):
		return "PostgreSQL's state " + postgres.SQLState()
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return fmt.Sprintf("%T", err)
}
