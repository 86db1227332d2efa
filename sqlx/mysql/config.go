package mysql

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	gomysql "github.com/go-sql-driver/mysql"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/sqlx"
)

// ignoredParams, in lower case and without - and _, configure another client's
// own pool, cache or decoding, or switch on what Sluice never allows.
var ignoredParams = strings.Fields(`charset characterencoding charactersetresults useunicode parsetime loc servertimezone connectiontimezone
	timezone zerodatetimebehavior tinyint1isbit tinyint1isbool uselegacydatetimecode usejdbccomplianttimezoneshift binaryprefix
	readtimeout writetimeout sockettimeout pooltimeout connectionlimit keepalives tcpkeepalive reconnect autoreconnect failoverreadonly maxreconnects
	multistatements allowmultiqueries interpolateparams localinfile allowloadlocalinfile autocommit rewritebatchedstatements
	cacheprepstmts prepstmtcachesize prepstmtcachesqllimit useserverprepstmts usecursorfetch useinformationschema useaffectedrows
	nullcatalogmeanscurrent createdatabaseifnotexist allowpublickeyretrieval getserverpublickey allownativepasswords authplugin
	enabledtlsprotocols compress usecompression maxallowedpacket`)

var (
	keySeparators = strings.NewReplacer("-", "", "_", "")
	collationName = lazy.Regexp(`^utf8mb4_\w+$`)
	timeZoneName  = lazy.Regexp(`^[\w/:+-]+$`)
	// paramName matches a key that is safe to show. Another may be the end of a password with an & in it.
	paramName = lazy.Regexp(`^[A-Za-z_-]{6,}$`)
)

func newDriverConfig(s sqlx.Settings) (config *gomysql.Config, err error) {
	config = gomysql.NewConfig()
	config.User, config.Passwd, config.DBName = s.User, s.Password, s.Database
	config.Net, config.Addr = "tcp", net.JoinHostPort(s.Host, strconv.Itoa(s.Port))
	if filepath.IsAbs(s.Host) {
		config.Net, config.Addr = "unix", s.Host
	}
	config.DialFunc, config.Timeout, config.Logger = dial, 10*time.Second, &gomysql.NopLogger{}
	for _, key := range slices.Sorted(maps.Keys(s.Params)) {
		if err := applyParam(config, key, s.Params[key]); err != nil {
			return nil, err
		}
	}
	if s.TLS != "disable" {
		if config.TLS, err = newTLSConfig(s); err != nil {
			return nil, err
		}
		config.AllowFallbackToPlaintext = s.TLS == "prefer"
	}
	return config, config.Apply(gomysql.Charset("utf8mb4", config.Collation))
}

func applyParam(config *gomysql.Config, key, value string) (err error) {
	switch name := strings.ToLower(keySeparators.Replace(key)); {
	case key == "time_zone": // the session's; timeZone is a client's own
		zone := strings.ReplaceAll(strings.Trim(value, `'"`), " ", "+")
		if !timeZoneName().MatchString(zone) {
			return errors.New("time_zone must be a name or an offset, such as UTC or +08:00")
		}
		return config.Apply(gomysql.AddParam(key, "'"+zone+"'"))
	case name == "collation", name == "connectioncollation":
		// The session is always utf8mb4, which has each collation of utf8.
		config.Collation = strings.NewReplacer("utf8_", "utf8mb4_", "utf8mb3_", "utf8mb4_").Replace(strings.ToLower(value))
		if !collationName().MatchString(config.Collation) {
			return errors.New("collation must be one of utf8mb4, such as utf8mb4_unicode_ci")
		}
	case name == "timeout", name == "connecttimeout":
		if _, err := strconv.ParseFloat(value, 64); err == nil && key == "connectTimeout" { // as in JDBC
			value += "ms"
		} else if err == nil {
			value += "s"
		}
		if config.Timeout, err = time.ParseDuration(value); err != nil || config.Timeout < 0 {
			return fmt.Errorf("%s must be a number or a duration, such as 5s", key)
		}
	case name == "allowcleartextpasswords":
		config.AllowCleartextPasswords, _ = strconv.ParseBool(value) // anything else is false
	case slices.Contains(ignoredParams, name):
	case value != "" && paramName().MatchString(key):
		return fmt.Errorf("url has a parameter that is not supported, %s; remove it", key)
	default:
		return errors.New("url has a parameter that is not supported; if a password holds an &, write it as %26")
	}
	return nil
}

func newTLSConfig(s sqlx.Settings) (*tls.Config, error) {
	// Anyone can get a certificate from one of the system's authorities, so with those the name is always checked.
	checksName := s.TLS == "verify" || s.TLS == "verify-ca" && s.CA == ""
	config := &tls.Config{ServerName: s.Host, InsecureSkipVerify: !checksName, ClientSessionCache: tls.NewLRUClientSessionCache(1)}
	if s.CA != "" {
		pem, err := os.ReadFile(s.CA)
		if err != nil {
			return nil, fmt.Errorf("ca: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, errors.New("ca holds no PEM certificate")
		}
	}
	if s.TLS == "verify-ca" && !checksName {
		config.VerifyConnection = func(state tls.ConnectionState) error {
			options := x509.VerifyOptions{Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
			for _, intermediate := range state.PeerCertificates[1:] {
				options.Intermediates.AddCert(intermediate)
			}
			_, err := state.PeerCertificates[0].Verify(options)
			return err
		}
	}
	if s.Cert != "" {
		certificate, err := tls.LoadX509KeyPair(s.Cert, s.Key)
		if err != nil {
			return nil, fmt.Errorf("cert and key: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}
