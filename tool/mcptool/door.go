package mcptool

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/lazy"
)

// ErrNoToken is why [ServeHTTP] refuses to be reachable from other machines
// without [HTTPOptions.Token].
var ErrNoToken = errors.New("a server that other machines can reach needs a bearer token")

var (
	validToken = lazy.Regexp(`^[!-~]{16,}$`)
	validHost  = lazy.Regexp(`^[\w.-]+$`)
)

// door decides which HTTP requests get in.
type door struct {
	token *[sha256.Size]byte // hashed, so that comparing does not reveal its length
	hosts []string
}

func newDoor(address net.Addr, opts *HTTPOptions) (*door, error) {
	d := &door{}
	for _, host := range opts.Hosts {
		if !validHost().MatchString(host) {
			return nil, errors.New("an allowed host must be a bare name such as mcp.example.com, with no scheme, port or wildcard")
		}
		d.hosts = append(d.hosts, hostName(host))
	}
	tcp, _ := address.(*net.TCPAddr)
	switch {
	case validToken().MatchString(opts.Token):
		d.token = new(sha256.Sum256([]byte(opts.Token)))
	case opts.Token != "":
		return nil, errors.New("the token must be 16 or more visible ASCII characters, with no spaces")
	case tcp == nil || !tcp.IP.IsLoopback() || len(d.hosts) > 0:
		return nil, ErrNoToken
	}
	return d, nil
}

func hostName(hostPort string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: hostPort}).Hostname()), ".")
}

// knows reports whether a Host header names this server. An unknown name may be
// a web page's own, which its owner has pointed at this address.
func (d *door) knows(host string) bool {
	name := hostName(host)
	if ip, err := netip.ParseAddr(name); err == nil {
		return ip.IsLoopback() || d.token != nil
	}
	return name == "localhost" || slices.Contains(d.hosts, name)
}

// crossOrigin is stricter than [http.CrossOriginProtection], which lets any GET through.
func crossOrigin(r *http.Request) bool {
	if from := r.Header.Get("Sec-Fetch-Site"); from == "cross-site" || from == "same-site" {
		return true
	}
	return slices.ContainsFunc(r.Header.Values("Origin"), func(origin string) bool {
		u, err := url.Parse(origin)
		return err != nil || !strings.EqualFold(u.Host, r.Host)
	})
}

func (d *door) sameOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !d.knows(r.Host):
			http.Error(w, fmt.Sprintf("%.100q is not among this server's allowed hosts", hostName(r.Host)), http.StatusForbidden)
		case crossOrigin(r):
			http.Error(w, "requests from web pages of another origin are refused", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (d *door) authorized(next http.Handler) http.Handler {
	if d.token == nil {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		given := sha256.Sum256([]byte(strings.TrimSpace(token)))
		if subtle.ConstantTimeCompare(given[:], d.token[:]) != 1 || !strings.EqualFold(scheme, "Bearer") {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "the bearer token is missing or wrong", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
