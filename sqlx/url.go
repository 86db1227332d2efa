package sqlx

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/tool"
)

// No error in this file quotes a URL or a part of one: when a URL is malformed,
// any part may be the password.

var schemes = map[string]tool.Dialect{
	"postgres": guard.Postgres, "postgresql": guard.Postgres,
	"mysql": guard.MySQL, "mysql2": guard.MySQL, "mariadb": guard.MySQL,
	"sqlite": guard.SQLite, "sqlite3": guard.SQLite, "file": guard.SQLite,
}

// addressSyntax is a convention for writing a database's address.
type addressSyntax uint8

const (
	pathSyntax       addressSyntax = iota // data/app.db
	urlSyntax                             // postgres://host/db, or user@tcp(host)/db
	jdbcSyntax                            // jdbc:postgresql://host/db
	sqlAlchemySyntax                      // postgresql+psycopg://host/db
	keywordSyntax                         // host=h dbname=db
)

// address is a connection string with its scheme removed.
type address struct {
	dialect tool.Dialect
	syntax  addressSyntax
	rest    string
}

var (
	schemePrefix   = lazy.Regexp(`(?i)^(jdbc:)?([a-z0-9]+)(\+\w+)?:(//)?`)
	goDriverDSN    = lazy.Regexp(`(?s)^(?:([^/:@]*(?::[^/].*|:)?)@)?(?:tcp6?|unix)\([^()]*\)/`)
	libpqFirstPair = lazy.Regexp(`^(host|hostaddr|port|dbname|user|password|passfile|service|options|application_name|client_encoding|connect_timeout|` +
		`target_session_attrs|channel_binding|gssencmode|keepalives\w*|ssl\w+)\s*=\s*('|[^\s;]*(\s|$))`)
	// otherDSN matches other connection strings, which must not be taken for a
	// file's path and shown as one.
	otherDSN = lazy.Regexp(`(?i)://|@(tcp6?|unix)\(|^[^/\\]{2,}:[^/\\]*@|^[\w.@-]{2,}:\d+(/|$)|^(jdbc|postgres|postgresql|mysql|mariadb)[:+]|(^|[\s;])(host|server|user|password|pwd|dbname)\s*=`)
)

// DialectOf returns the engine that a URL is for. A file's path is for SQLite.
func DialectOf(urlOrFile string) (tool.Dialect, error) {
	a, err := cutScheme(urlOrFile)
	return a.dialect, err
}

func cutScheme(text string) (address, error) {
	trimmed := strings.TrimSpace(text)
	if match := schemePrefix().FindStringSubmatch(trimmed); match != nil {
		a := address{schemes[strings.ToLower(match[2])], urlSyntax, trimmed[len(match[0]):]}
		switch hasSlashes := match[4] != ""; {
		case match[1] != "" && !hasSlashes && a.dialect == guard.Postgres: // jdbc:postgresql:database
			return address{a.dialect, jdbcSyntax, "/" + strings.TrimPrefix(a.rest, "/")}, nil
		case a.dialect == guard.SQLite, a.dialect != "" && hasSlashes:
			if match[1] != "" {
				a.syntax = jdbcSyntax
			} else if match[3] != "" {
				a.syntax = sqlAlchemySyntax
			}
			return a, nil
		}
	}
	switch {
	case libpqFirstPair().MatchString(trimmed):
		return address{guard.Postgres, keywordSyntax, trimmed}, nil
	case goDriverDSN().MatchString(trimmed):
		// That driver does not unescape the user and the password.
		userinfo := goDriverDSN().FindStringSubmatch(trimmed)[1]
		return address{guard.MySQL, urlSyntax, strings.NewReplacer("%", "%25", "?", "%3F").Replace(userinfo) + trimmed[len(userinfo):]}, nil
	case otherDSN().MatchString(text):
		return address{}, errors.New("url must start with postgres://, mysql:// or sqlite://, or be the path of a SQLite file")
	}
	return address{guard.SQLite, pathSyntax, text}, nil
}

// absorbURL moves the parts of s.URL into the fields that are not set.
func (s *Settings) absorbURL(want tool.Dialect) error {
	a, err := cutScheme(s.URL)
	if err != nil {
		return err
	}
	if a.dialect != want {
		return fmt.Errorf("url is for %s, but the engine is %s", a.dialect, want)
	}
	var from Settings
	var parameters map[string]string
	switch {
	case a.dialect == guard.SQLite:
		from.File, err = a.parseFile()
	case a.syntax == keywordSyntax:
		parameters, err = parseKeywords(a.rest)
	default:
		parameters, err = a.parseServerURL()
	}
	if err == nil {
		err = from.setParameters(parameters, a.syntax)
	}
	if err != nil {
		return err
	}
	s.URL = ""
	s.fillFrom(from)
	return nil
}

var errEscape = errors.New("url has a % that starts no escape; write it as %25")

func (a address) parseFile() (string, error) {
	if a.syntax == pathSyntax {
		return a.rest, nil
	}
	if strings.Contains(a.rest, "?") {
		return "", errors.New("url takes no parameters for sqlite; use readOnly to forbid writes")
	}
	path, err := url.PathUnescape(a.rest)
	if err != nil {
		return "", errEscape
	}
	// SQLAlchemy puts a slash before every path, relative or absolute.
	if a.syntax == sqlAlchemySyntax || path == "/:memory:" || strings.HasPrefix(path, "//") {
		path = strings.TrimPrefix(path, "/")
	}
	return path, nil
}

var (
	// queryInUserinfo matches when the last @ of a URL may be inside its query.
	queryInUserinfo = lazy.Regexp(`/[^?]*\?[\w-]+=`)
	// hostsAndPath also takes a host or a socket in parentheses, as MySQL's clients write it.
	hostsAndPath  = lazy.Regexp(`(?s)^(?:(?:tcp6?|unix)?\(([^()]*)\)|([^/?#]*))(?:/([^?#]*))?(?:\?(.*))?$`)
	passwordParam = lazy.Regexp(`password=[^&]*`)
	errURLForm    = errors.New("url must have the form engine://user:password@host:port/database")
)

// parseServerURL returns the parts of a URL under libpq's keywords, with its
// parameters. It splits at the last @, so a password may hold @, /, ? and #
// unescaped, which net/url would misread.
func (a address) parseServerURL() (map[string]string, error) {
	userinfo, rest, hasUser := strings.CutLast(a.rest, "@")
	if isInQuery := queryInUserinfo().MatchString(userinfo); !hasUser || isInQuery && a.syntax == jdbcSyntax {
		userinfo, rest = "", a.rest
	} else if isInQuery {
		return nil, errors.New("url has an @ after a ?; write an @ in a parameter as %40, and a ? in a password as %3F")
	}
	match := hostsAndPath().FindStringSubmatch(rest)
	if match == nil {
		return nil, errURLForm
	}
	hosts, ports, err := splitHostList(match[1] + match[2])
	if err != nil {
		return nil, err
	}
	user, password, _ := strings.Cut(userinfo, ":")
	parameters := map[string]string{"host": hosts, "port": ports, "user": user, "password": password, "dbname": match[3]}
	for key, escaped := range parameters {
		if parameters[key], err = url.PathUnescape(escaped); err != nil {
			return nil, errEscape
		}
	}
	if a.syntax == urlSyntax { // to libpq, + is not a space
		match[4] = passwordParam().ReplaceAllStringFunc(match[4], func(pair string) string { return strings.ReplaceAll(pair, "+", "%2B") })
	}
	query, err := url.ParseQuery(match[4])
	if err != nil || strings.Contains(match[4], "#") {
		return nil, errors.New("url has malformed parameters; escape any %, ; or # in them")
	}
	for key := range query {
		parameters[key] = query.Get(key)
	}
	return parameters, nil
}

// splitHostList splits host:port,host:port into a list of hosts and one of ports.
func splitHostList(authority string) (hostList, portList string, err error) {
	var hosts, ports []string
	for element := range strings.SplitSeq(authority, ",") {
		host, port := strings.Trim(element, "[]"), ""
		if strings.Contains(element, ":") && !strings.HasSuffix(element, "]") {
			if host, port, err = net.SplitHostPort(element); err != nil || strings.Trim(port, "0123456789") != "" {
				return "", "", errURLForm
			}
		}
		hosts, ports = append(hosts, host), append(ports, port)
	}
	if portList = strings.Join(ports, ","); strings.Trim(portList, ",") == "" {
		portList = ""
	}
	return strings.Join(hosts, ","), portList, nil
}

var (
	keywordPair   = lazy.Regexp(`(?s)^(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|((?:[^\s'\\]|\\.)(?:[^\s\\]|\\.)*|$))\s*`)
	keywordEscape = lazy.Regexp(`(?s)\\(.)`)
)

// parseKeywords reads libpq's form: host=h password='a b'.
func parseKeywords(text string) (map[string]string, error) {
	parameters := map[string]string{}
	for text != "" {
		match := keywordPair().FindStringSubmatch(text)
		if match == nil {
			return nil, errors.New("url must be key=value pairs between spaces, with single quotes around a value that has a space")
		}
		parameters[match[1]], text = keywordEscape().ReplaceAllString(match[2]+match[3], "$1"), text[len(match[0]):]
	}
	return parameters, nil
}
