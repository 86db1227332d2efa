package dbsql

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

// Hints that read the same for every engine.
const (
	ReadOnlyHint = "Something in the statement writes, perhaps inside a view or a function, and this connection is in read-only mode."
	LoginHint    = "Tell the user to check user and password, or the connection's DSH_SQL_PASSWORD_ variable, and that the server admits this account, which may need cert and key."
	DatabaseHint = "Tell the user to check the database setting, and that the account may use that database."
)

// Unreachable explains a failure to connect.
func Unreachable(err error) *sqlx.Error {
	e := &sqlx.Error{
		Code:    tool.Unavailable,
		Message: "cannot connect: " + strings.Join(strings.Fields(err.Error()), " "),
		Hint:    "Try again later. If it persists, tell the user to check that the server runs, and the host, port and tls settings.",
		Lost:    true,
		Err:     err,
	}
	// Drivers give most of these failures no type of their own.
	switch text := err.Error(); {
	case strings.Contains(text, "x509: "):
		e.Hint = "Tell the user to set ca (in a URL, sslrootcert) to the file of the authority that signed the server's certificate. " +
			"If the certificate does not name the host, also set tls to verify-ca (sslmode=verify-ca). " +
			"To encrypt without checking the server, set tls to require (sslmode=require)."
	case strings.Contains(text, "server refused TLS connection"), strings.Contains(text, "server does not support TLS"):
		e.Hint = "Tell the user to enable TLS on the server or, on a trusted network, to set tls to disable (in a URL, sslmode=disable)."
	case strings.Contains(text, "remote error: tls: "):
		e.Hint = "Tell the user to set cert and key to a client certificate that the server accepts."
	}
	return e
}

// Lost explains a connection that broke.
func Lost(err error) *sqlx.Error {
	return &sqlx.Error{Code: tool.Unavailable, Message: "the connection was lost: " + err.Error(), Lost: true, Err: err}
}

// TooLarge explains a row or value over [sqlx.MaxValueBytes].
func TooLarge(err error) *sqlx.Error {
	return &sqlx.Error{Code: tool.TooLarge, Message: "a row or value is over the limit of 64 MiB", Err: err}
}

// NewParamCountError explains a statement that has the wrong number of parameters.
func NewParamCountError(expectedCount, actualCount int) error {
	return &sqlx.Error{Code: tool.InvalidArgument, Message: fmt.Sprintf("the statement has %d placeholders, but params has %d values", expectedCount, actualCount)}
}

// IsConnectionLost reports whether err is an [sqlx.Error] for a connection that has ended.
func IsConnectionLost(err error) bool {
	e, ok := errors.AsType[*sqlx.Error](err)
	return ok && e.Lost && e.Code == tool.Unavailable
}
