package sqlx

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/internal/setting"
	"github.com/sluice/sluice/tool"
)

// Settings says how to reach a database. A field that is set overrides the
// same part of URL. Printing or logging Settings never shows a password.
type Settings struct {
	// Name is the connection's name, by default "default". It picks the
	// variable that is read when there is no password: see [PasswordVariable].
	Name string
	// URL is postgres://, mysql:// or sqlite:// and the rest, or a file's path.
	// JDBC and SQLAlchemy URLs, libpq's key=value form and the DSN of the Go
	// MySQL driver also work.
	URL string
	// Host is a name, an address, or the path of a socket. The default is
	// localhost. PostgreSQL takes several, separated by commas.
	Host string
	// Port defaults to the engine's usual one.
	Port     int
	User     string
	Password string
	// Database defaults to the user's name on PostgreSQL, and is optional on MySQL.
	Database string
	// File is a SQLite database that exists. The default is ":memory:".
	File string
	// TLS is "disable", "prefer", "require" to encrypt without checking the
	// server, "verify-ca" to check its certificate, or "verify" to check its
	// certificate and name. The default is "prefer" on loopback and sockets, and
	// otherwise "verify".
	TLS string
	// CA is a PEM file of the authorities to trust, in place of the system's.
	// It implies "verify", unless TLS is "verify-ca".
	CA string
	// Cert and Key are the PEM files of a client certificate and its private key.
	Cert, Key string
	// Params holds the other parameters of a URL, for the provider.
	Params map[string]string
}

// PasswordVariable returns the environment variable that holds the password
// of a connection: DSH_SQL_PASSWORD_ and its name in upper case, with an
// underscore for each character other than A to Z and 0 to 9.
func PasswordVariable(connection string) string {
	return "DSH_SQL_PASSWORD_" + strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToUpper(connection))
}

// Resolve checks s for an engine and returns it complete: with URL taken
// apart, the defaults filled in and the password looked up. For PostgreSQL,
// libpq's service file and variables come before the defaults. Providers call it.
func (s Settings) Resolve(dialect tool.Dialect) (Settings, error) {
	s.Name, s.Params = cmp.Or(s.Name, "default"), maps.Clone(s.Params)
	if s.URL != "" {
		if err := s.absorbURL(dialect); err != nil {
			return Settings{}, err
		}
	}
	// File and Host are shown in results and errors, so they must hold no password.
	if d, err := DialectOf(s.File); err != nil || d != guard.SQLite {
		return Settings{}, errors.New("file must be a path; put a URL in url")
	}
	if dialect == guard.SQLite {
		return s.resolveFile()
	}
	s.Password = cmp.Or(s.Password, os.Getenv(PasswordVariable(s.Name)))
	usualPort := 3306
	if dialect == guard.Postgres {
		usualPort = 5432
		if err := s.applyLibpqDefaults(); err != nil {
			return Settings{}, err
		}
	}
	s.Host, s.Port = cmp.Or(s.Host, "localhost"), cmp.Or(s.Port, usualPort)
	switch {
	case s.File != "":
		return Settings{}, fmt.Errorf("file does not apply to %s", dialect)
	case dialect != guard.Postgres && strings.Contains(s.Host, ",") && !filepath.IsAbs(s.Host):
		return Settings{}, fmt.Errorf("%s takes one host", dialect)
	}
	if err := cmp.Or(checkHosts(s.Host), s.resolveTLS(), setting.InRange("port", s.Port, 1, 65535)); err != nil {
		return Settings{}, err
	}
	return s, nil
}

func checkHosts(hosts string) error {
	for host := range strings.SplitSeq(hosts, ",") {
		switch _, err := netip.ParseAddr(host); {
		case filepath.IsAbs(host):
		case strings.ContainsAny(host, "@/="):
			return errors.New("host must be a name, an address or the absolute path of a socket; put a URL in url")
		case err != nil && strings.Contains(host, ":"):
			return errors.New("host must have no port and no brackets; put the port in port")
		}
	}
	return nil
}

func (s *Settings) resolveTLS() error {
	switch {
	case !slices.Contains(tlsStrength, s.TLS):
		return errors.New("tls must be disable, prefer, require, verify-ca or verify")
	case s.CA != "" && s.TLS == "disable":
		return errors.New("ca does not apply when tls is disable")
	case s.Cert != "" && s.TLS == "disable":
		return errors.New("cert does not apply when tls is disable")
	case (s.Cert == "") != (s.Key == ""):
		return errors.New("cert and key must be set together")
	case s.CA != "" && s.TLS != "verify-ca", s.TLS == "" && !isLocal(cmp.Or(s.Params["hostaddr"], s.Host)):
		s.TLS = "verify"
	case s.TLS == "":
		s.TLS = "prefer"
	}
	return nil
}

// isLocal reports whether each of a list of hosts is a socket or a loopback address.
func isLocal(hosts string) bool {
	for host := range strings.SplitSeq(hosts, ",") {
		if address, _ := netip.ParseAddr(host); !address.IsLoopback() && !strings.EqualFold(host, "localhost") && !filepath.IsAbs(host) {
			return false
		}
	}
	return true
}

// fillFrom copies the fields of other that are not set in s.
func (s *Settings) fillFrom(other Settings) {
	if s.Port != 0 {
		delete(other.Params, portListParam)
	}
	s.File, s.Host, s.Port = cmp.Or(s.File, other.File), cmp.Or(s.Host, other.Host), cmp.Or(s.Port, other.Port)
	s.User, s.Password, s.Database = cmp.Or(s.User, other.User), cmp.Or(s.Password, other.Password), cmp.Or(s.Database, other.Database)
	s.TLS, s.CA, s.Cert, s.Key = cmp.Or(s.TLS, other.TLS), cmp.Or(s.CA, other.CA), cmp.Or(s.Cert, other.Cert), cmp.Or(s.Key, other.Key)
	for key, value := range other.Params {
		if s.Params == nil {
			s.Params = map[string]string{}
		}
		s.Params[key] = cmp.Or(s.Params[key], value)
	}
}

func (s Settings) resolveFile() (Settings, error) {
	for _, field := range []struct {
		key string
		set bool
	}{
		{"host", s.Host != ""}, {"port", s.Port != 0}, {"user", s.User != ""}, {"password", s.Password != ""},
		{"database", s.Database != ""}, {"tls", s.TLS != ""}, {"ca", s.CA != ""}, {"cert", s.Cert != ""}, {"key", s.Key != ""},
	} {
		if field.set {
			return Settings{}, fmt.Errorf("%s does not apply to sqlite, which needs only file", field.key)
		}
	}
	s.File = cmp.Or(s.File, ":memory:")
	return s, nil
}

// String describes the settings without the password and the URL.
func (s Settings) String() string {
	return fmt.Sprintf("{name: %q, host: %q, port: %d, user: %q, database: %q, file: %q}", s.Name, s.Host, s.Port, s.User, s.Database, s.File)
}

// GoString returns the same text as [Settings.String].
func (s Settings) GoString() string { return s.String() }

// LogValue returns the same text as [Settings.String].
func (s Settings) LogValue() slog.Value { return slog.StringValue(s.String()) }
