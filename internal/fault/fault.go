// Package fault sorts errors into the few kinds that every door reports
// differently. Only the text of these kinds is ever shown to a remote caller.
package fault

import (
	"errors"
	"fmt"
)

// Kind says whose fault an error is, and what they can do about it.
type Kind int

// The kinds. An error that none of this package's functions made is Internal.
const (
	Internal Kind = iota
	BadInput
	Missing
	Conflicting
	Oversized
	NotAllowed
	NotNow
)

type kindError struct {
	error
	kind Kind
}

func (e kindError) Unwrap() error { return e.error }

// Invalid marks an error as the caller's to fix: bad usage or bad input.
// It formats like [fmt.Errorf], as do the others.
func Invalid(format string, args ...any) error {
	return kindError{fmt.Errorf(format, args...), BadInput}
}

// NotFound is for a name or an id that stands for nothing.
func NotFound(format string, args ...any) error {
	return kindError{fmt.Errorf(format, args...), Missing}
}

// Conflict is for a change that the state of its subject rules out.
func Conflict(format string, args ...any) error {
	return kindError{fmt.Errorf(format, args...), Conflicting}
}

// TooLarge is for input past a limit on its size.
func TooLarge(format string, args ...any) error {
	return kindError{fmt.Errorf(format, args...), Oversized}
}

// Forbidden is for a caller who lacks a right.
func Forbidden(format string, args ...any) error {
	return kindError{fmt.Errorf(format, args...), NotAllowed}
}

// Unavailable is for a sound request that cannot be served just now.
func Unavailable(format string, args ...any) error {
	return kindError{fmt.Errorf(format, args...), NotNow}
}

// Of returns an error's kind, and the part of it that was written for the caller.
func Of(err error) (Kind, error) {
	marked, _ := errors.AsType[kindError](err)
	return marked.kind, marked.error
}

// IsInvalid reports whether an error is the caller's to fix.
func IsInvalid(err error) bool {
	kind, _ := Of(err)
	return kind != Internal && kind != NotNow
}
