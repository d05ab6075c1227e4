// Package fault sorts errors into the few kinds that every door reports
// differently: as an exit code today, as a protocol status elsewhere.
package fault

import (
	"errors"
	"fmt"
)

type invalidError struct{ error }

func (e invalidError) Unwrap() error { return e.error }

// Invalid marks an error as the caller's to fix: bad usage or bad input.
// It formats like [fmt.Errorf].
func Invalid(format string, args ...any) error {
	return invalidError{fmt.Errorf(format, args...)}
}

// IsInvalid reports whether err came from [Invalid].
func IsInvalid(err error) bool {
	return errors.As(err, new(invalidError))
}
