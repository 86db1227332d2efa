// Package server serves any [xiwen.Provider] over Xiwen's own HTTP protocol,
// so that Xiwen's clients can use it: POST /api/query and GET /api/health.
package server

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/internal/endpoint"
)

// Options sets the server's token and limits. Nil, and each zero field, gives
// the default, which is Xiwen's.
type Options struct {
	// Token is the bearer token that queries need. Empty lets anyone ask.
	Token string `json:"-"`
	// MaxQueryChars caps a question, in code points. The default is 4,000.
	MaxQueryChars int
	// MaxRequestBytes caps a request's body. The default is 16,384.
	MaxRequestBytes int
	// MaxRows caps a result. The default is 200.
	MaxRows int
	// QueryTimeout limits each question. The default is 2 minutes.
	QueryTimeout time.Duration
	// HealthTimeout limits each health check. The default is 5 seconds.
	HealthTimeout time.Duration
	// Logger gets the causes of failures, which clients are not told. The
	// default is [slog.Default].
	Logger *slog.Logger
}

type server struct {
	Options
	provider xiwen.Provider
	token    *[sha256.Size]byte
	probes   singleflight.Group
}

// New returns a handler for the paths under /api/.
func New(p xiwen.Provider, options *Options) (http.Handler, error) {
	s := &server{Options: *cmp.Or(options, &Options{}), provider: p}
	if p == nil {
		return nil, errors.New("there is no provider")
	}
	if err := errors.Join(
		endpoint.CheckToken("apiToken", s.Token),
		orDefault("maxQueryChars", &s.MaxQueryChars, 4000),
		orDefault("maxRequestBytes", &s.MaxRequestBytes, 16384),
		orDefault("maxRows", &s.MaxRows, 200),
		orDefault("timeoutMs", &s.QueryTimeout, 2*time.Minute),
		orDefault("healthTimeoutMs", &s.HealthTimeout, 5*time.Second),
	); err != nil {
		return nil, err
	}
	if s.Token != "" {
		s.token, s.Token = new(sha256.Sum256([]byte(s.Token))), ""
	}
	s.Logger = cmp.Or(s.Logger, slog.Default())
	return s, nil
}

func orDefault[N int | time.Duration](key string, n *N, fallback N) error {
	if *n = cmp.Or(*n, fallback); *n < 0 {
		return fmt.Errorf("%s must be positive", key)
	}
	return nil
}

// problem is the body of a refusal.
type problem struct {
	Detail string `json:"detail"`
	Code   string `json:"code,omitempty"`
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	method, serve := http.MethodPost, s.query
	switch {
	case r.URL.Path == "/api/health":
		method, serve = http.MethodGet, s.health
	case !s.authorized(r):
		w.Header().Set("WWW-Authenticate", "Bearer")
		reply(w, http.StatusUnauthorized, problem{"The bearer token is missing or wrong.", "UNAUTHORIZED"})
		return
	case r.URL.Path != "/api/query":
		reply(w, http.StatusNotFound, problem{Detail: "Not Found"})
		return
	}
	if r.Method != method {
		w.Header().Set("Allow", method)
		reply(w, http.StatusMethodNotAllowed, problem{Detail: "Method Not Allowed"})
		return
	}
	serve(w, r)
}

func (s *server) authorized(r *http.Request) bool {
	if s.token == nil {
		return true
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	sum := sha256.Sum256([]byte(strings.TrimSpace(token)))
	return subtle.ConstantTimeCompare(sum[:], s.token[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}

// health needs no token, so callers share one probe and learn no causes.
func (s *server) health(w http.ResponseWriter, r *http.Request) {
	shared, _, _ := s.probes.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), s.HealthTimeout)
		defer cancel()
		health, err := s.provider.Health(ctx)
		if err != nil {
			s.Logger.WarnContext(ctx, "xiwen health check failed", "error", err)
			health = xiwen.Health{Dependencies: map[string]bool{"provider": false}}
		}
		return health, nil
	})
	health, _ := shared.(xiwen.Health)
	status, body := http.StatusOK, struct {
		Status       string            `json:"status"`
		Dependencies map[string]string `json:"dependencies"`
	}{"ok", map[string]string{}}
	for name, available := range health.Dependencies {
		if body.Dependencies[name] = "ok"; !available {
			body.Dependencies[name] = "unavailable"
		}
	}
	if !health.OK {
		status, body.Status = http.StatusServiceUnavailable, "degraded"
	}
	reply(w, status, body)
}

func reply[T any](w http.ResponseWriter, status int, body T) {
	data, _ := jsonx.Marshal(body) // this package's own types always encode
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(data)
}
