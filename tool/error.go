package tool

import (
	"cmp"
	"context"
	"errors"
)

// Code is the kind of an [Error]. Test for one with errors.Is(err, tool.Denied).
type Code string

// The codes that a model can read.
const (
	InvalidArgument Code = "invalid_argument" // the call is malformed
	NotFound        Code = "not_found"        // something that it names does not exist
	Denied          Code = "denied"           // a guard, a person or the system refused it
	NeedsApproval   Code = "needs_approval"   // it writes, and nobody has approved it
	TooCostly       Code = "too_costly"       // its estimated cost is over the limit, or unknown
	TooLarge        Code = "too_large"        // its arguments or result are over a limit
	Timeout         Code = "timeout"          // its deadline passed
	Canceled        Code = "canceled"         // its caller gave up
	Unavailable     Code = "unavailable"      // the system behind cannot be reached
	Failed          Code = "failed"           // anything else
)

// Error returns the code, which makes it a target for [errors.Is].
func (c Code) Error() string { return string(c) }

// Error is a failure that a model can act on.
type Error struct {
	Code Code `json:"code"`
	// Message says what went wrong. It holds no secret.
	Message string `json:"message"`
	// Hint says what to try next.
	Hint string `json:"hint"`
	// Err is the cause, for Go callers. The model never sees it.
	Err error `json:"-"`
}

// Error returns the code and the message.
func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

// Is reports whether target is the error's code.
func (e *Error) Is(target error) bool { return target == e.Code }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// AsError returns a copy of the [Error] in err's chain, or else makes one:
// context errors get [Timeout] or [Canceled], and the rest [Failed]. The copy
// always has a hint. AsError returns nil for nil.
func AsError(err error) *Error {
	if err == nil {
		return nil
	}
	e := Error{Code: Failed, Err: err}
	found, isError := errors.AsType[*Error](err)
	switch {
	case isError:
		e = *cmp.Or(found, &Error{Message: "the tool returned a nil *tool.Error as its error"})
	case errors.As(err, &e.Code):
		e.Message = err.Error()
	case errors.Is(err, context.DeadlineExceeded):
		e.Code, e.Message = Timeout, "the call did not finish in time"
	case errors.Is(err, context.Canceled):
		e.Code, e.Message = Canceled, "the call was canceled"
	default:
		e.Message = err.Error()
	}
	if _, known := defaultHints[e.Code]; !known {
		e.Code = Failed
	}
	if e.Hint == "" {
		e.Hint = defaultHints[e.Code]
	}
	return &e
}

var defaultHints = map[Code]string{
	InvalidArgument: "Correct the call and try again.",
	NotFound:        "Check the name.",
	Denied:          "Do not repeat this call. Tell the user what was refused.",
	NeedsApproval:   "Tell the user that this call needs their approval.",
	TooCostly:       "Make the call read less.",
	TooLarge:        "Ask for less at once.",
	Timeout:         "Ask for less, or try again later.",
	Canceled:        "Call again only if the result is still wanted.",
	Unavailable:     "Try again later, and tell the user if it persists.",
	Failed:          "Change the call if the message shows how. Otherwise tell the user.",
}
