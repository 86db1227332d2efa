package sqlx

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// portListParam is the key in [Settings.Params] of one port for each of several hosts.
const portListParam = "port"

// tlsModes maps the spellings of libpq, the MySQL clients and their drivers.
var tlsModes = map[string]string{
	"disable": "disable", "disabled": "disable", "false": "disable", "0": "disable",
	"allow": "prefer", "prefer": "prefer", "preferred": "prefer",
	"require": "require", "required": "require", "skip-verify": "require", "no-verify": "require", "trust": "require",
	"verify-ca": "verify-ca", "verify": "verify", "verify-full": "verify", "verify-identity": "verify", "true": "verify", "1": "verify",
	`{"rejectunauthorized":true}`: "verify", `{"rejectunauthorized":false}`: "require",
	"strict": "verify", "accept-invalid-certs": "require",
}

// tlsSwitches gives the modes that a boolean parameter selects when it is false and when it is true.
var tlsSwitches = map[string][2]string{
	"usessl":                  {"disable", "require"},
	"ssldisabled":             {"", "disable"},
	"requiressl":              {"", "require"},
	"verifyservercertificate": {"", "verify-ca"},
	"sslverifycert":           {"", "verify-ca"},
	"sslcheckhostname":        {"verify-ca", "verify"},
	"sslverifyidentity":       {"", "verify"},
	"sslverifyservercert":     {"", "verify"},
}

// tlsStrength orders the modes. Of several that an address selects, the strictest applies.
var tlsStrength = []string{"", "disable", "prefer", "require", "verify-ca", "verify"}

var keySeparators = strings.NewReplacer("-", "", "_", "")

// setParameters sets the fields that parameters name, in any client's spelling,
// and keeps the rest in Params.
func (s *Settings) setParameters(parameters map[string]string, syntax addressSyntax) error {
	var alias Settings // overrides the part of the URL that means the same
	fields := map[string]*string{
		"host": &s.Host, "socket": &alias.Host, "unixsocket": &alias.Host, "socketpath": &alias.Host,
		"user": &s.User, "username": &alias.User, "password": &s.Password, "dbname": &s.Database, "database": &alias.Database,
		"sslrootcert": &s.CA, "sslca": &s.CA, "ca": &s.CA, "serversslcert": &s.CA,
		"sslcert": &s.Cert, "cert": &s.Cert, "sslkey": &s.Key, "key": &s.Key,
	}
	s.Params = map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(parameters)) {
		name, value := strings.ToLower(keySeparators.Replace(key)), parameters[key]
		mode, isTLS, err := parseTLSParameter(name, value, syntax)
		switch {
		case err != nil:
			return err
		case isTLS:
			s.TLS = tlsStrength[max(slices.Index(tlsStrength, s.TLS), slices.Index(tlsStrength, mode))]
		case fields[name] != nil:
			*fields[name] = cmp.Or(value, *fields[name])
		case name == "port":
			if err := s.setPorts(value); err != nil {
				return err
			}
		default:
			s.Params[key] = value
		}
	}
	if s.TLS == "disable" { // with which psql and mysql ignore the files
		s.CA, s.Cert, s.Key = "", "", ""
	}
	if s.CA == "system" { // libpq's name for the system's authorities
		s.CA, s.TLS = "", "verify"
	}
	s.Host, s.User, s.Database = cmp.Or(alias.Host, s.Host), cmp.Or(alias.User, s.User), cmp.Or(alias.Database, s.Database)
	return nil
}

func parseTLSParameter(name, value string, syntax addressSyntax) (mode string, isTLS bool, err error) {
	value = strings.ReplaceAll(strings.ToLower(value), "_", "-")
	if modes, isSwitch := tlsSwitches[name]; isSwitch {
		enabled, err := strconv.ParseBool(value)
		if err != nil {
			return "", true, errors.New("url must have true or false for " + name)
		} else if enabled {
			return modes[1], true, nil
		}
		return modes[0], true, nil
	}
	switch {
	case !slices.Contains([]string{"sslmode", "ssl", "tls", "sslaccept"}, name):
		return "", false, nil
	case name == "ssl" && value == "true" && syntax != jdbcSyntax: // as in libpq; JDBC verifies
		return "require", true, nil
	case tlsModes[value] == "":
		return "", true, errors.New("sslmode must be disable, prefer, require, verify-ca or verify-full")
	}
	return tlsModes[value], true, nil
}

// setPorts takes one port, or a list with one for each host, in which an empty one is the default.
func (s *Settings) setPorts(list string) error {
	for text := range strings.SplitSeq(list, ",") {
		port, err := strconv.Atoi(text)
		if text != "" && (err != nil || port < 1 || port > 65535) {
			return errors.New("port must be from 1 to 65535")
		}
		s.Port = cmp.Or(s.Port, port)
	}
	if strings.Contains(list, ",") {
		s.Params[portListParam] = list
	}
	return nil
}
