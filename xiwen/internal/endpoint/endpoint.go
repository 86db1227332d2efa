// Package endpoint holds the rules for calling an HTTP service with a secret.
package endpoint

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode"
)

// Root checks the URL in the setting called key, and returns it without
// trailing slashes. An error never repeats the URL, which may hold a password.
func Root(key, raw string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(raw))
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return "", fmt.Errorf("%s must be an http:// or https:// URL", key)
	case u.User != nil:
		return "", fmt.Errorf("%s must not hold credentials", key)
	case strings.ContainsAny(raw, "?#"):
		return "", fmt.Errorf("%s must not have a query string or a fragment", key)
	}
	if _, err := strconv.ParseUint(cmp.Or(u.Port(), "0"), 10, 16); err != nil {
		return "", fmt.Errorf("%s has a port over 65535", key)
	}
	return strings.TrimRight(u.String(), "/"), nil
}

// CheckToken checks the bearer token in the setting called key.
func CheckToken(key, token string) error {
	if token != strings.TrimSpace(token) || strings.ContainsFunc(token, unicode.IsControl) {
		return fmt.Errorf("%s must have no white space around it and no control characters", key)
	}
	return nil
}

// Client returns a copy of base, which may be nil, that follows no redirect.
// Following one would send the request again, and the token with it.
func Client(base *http.Client) *http.Client {
	client := *cmp.Or(base, &http.Client{})
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &client
}

// Cause returns the text of a transport's error, without the request's URL.
func Cause(err error) string {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err.Error()
	}
	return err.Error()
}

// Redact hides a token that the service has repeated in text.
func Redact(text, token string) string {
	if token == "" {
		return text
	}
	return strings.ReplaceAll(text, token, "[redacted]")
}
