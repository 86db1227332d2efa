package postgres

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"math"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sluice/sluice/sqlx"
)

// paramAliases maps the parameters of JDBC, Prisma and asyncpg, in lower case, to libpq's.
var paramAliases = map[string]string{
	"currentschema": "search_path", "applicationname": "application_name", "fallback_application_name": "application_name",
	"connecttimeout": "connect_timeout", "logintimeout": "connect_timeout", "timeout": "connect_timeout",
	"connection_limit": "pool_max_conns", "channelbinding": "channel_binding", "tcpkeepalive": "keepalives",
	"targetservertype": "target_session_attrs",
}

var targetAliases = map[string]string{"master": "primary", "secondary": "standby", "slave": "standby", "preferSecondary": "prefer-standby"}

// ignoredParams configure another client's own pool, cache or decoding.
var ignoredParams = strings.Fields(`pool_timeout socket_timeout sockettimeout command_timeout tcp_user_timeout load_balance_hosts loadbalancehosts
	statement_cache_size prepared_statement_cache_size preparethreshold preferquerymode defaultrowfetchsize rewritebatchedinserts
	stringtype binarytransfer autosave assumeminserverversion useunicode characterencoding servertimezone autoreconnect
	sslcompression sslfactory gsslib gssdelegation uselibpqcompat supa`)

var tlsVersions = map[string]uint16{"": 0, "TLSv1": tls.VersionTLS10, "TLSv1.1": tls.VersionTLS11, "TLSv1.2": tls.VersionTLS12, "TLSv1.3": tls.VersionTLS13}

// normalizeParams returns the parameters of s under libpq's keywords, with Sluice's defaults.
func normalizeParams(s sqlx.Settings) map[string]string {
	params := map[string]string{
		"application_name": cmp.Or(os.Getenv("PGAPPNAME"), "sluice"), "connect_timeout": cmp.Or(os.Getenv("PGCONNECT_TIMEOUT"), "10"),
		"port": strconv.Itoa(s.Port), "pool_max_conns": "10", "pool_max_conn_idle_time": "5m",
	}
	for _, key := range slices.Sorted(maps.Keys(s.Params)) {
		name, value := strings.ToLower(key), s.Params[key]
		switch name = cmp.Or(paramAliases[name], name); {
		case slices.Contains(ignoredParams, name):
		case name == "connect_timeout":
			if timeout, err := time.ParseDuration(value); err == nil {
				value = strconv.Itoa(int(math.Ceil(timeout.Seconds())))
			}
			params[name] = value
		case name == "schema":
			params["search_path"] = pgx.Identifier{value}.Sanitize()
		case name == "target_session_attrs":
			params[name] = cmp.Or(targetAliases[value], value)
		default:
			params[name] = value
		}
	}
	for key, value := range map[string]string{
		"host": s.Host, "dbname": s.Database, "user": s.User, "client_encoding": "UTF8",
		"sslmode": s.TLS, "sslrootcert": s.CA, "sslcert": s.Cert, "sslkey": s.Key,
	} {
		if value != "" {
			params[key] = value
		}
	}
	if s.TLS == "verify" {
		params["sslmode"] = "verify-full"
	}
	return params
}

// clientOptions are the parameters that pgx does not implement.
type clientOptions struct {
	isPooled                     bool
	hostAddresses                string
	keepAlive                    net.KeepAliveConfig
	minTLSVersion, maxTLSVersion uint16
}

// extractClientOptions removes those parameters from params.
func extractClientOptions(params map[string]string) (options clientOptions, err error) {
	take := func(key string) string {
		defer delete(params, key)
		return params[key]
	}
	takeInt := func(key string) int {
		n, parseErr := strconv.Atoi(cmp.Or(take(key), "0"))
		if parseErr != nil {
			err = fmt.Errorf("%s must be an integer", key)
		}
		return n
	}
	takeTLSVersion := func(key string) uint16 {
		version, isKnown := tlsVersions[take(key)]
		if !isKnown {
			err = fmt.Errorf("%s must be TLSv1.2 or TLSv1.3", key)
		}
		return version
	}
	options = clientOptions{
		isPooled:      slices.Contains([]string{"true", "1"}, take("pgbouncer")),
		hostAddresses: take("hostaddr"),
		keepAlive: net.KeepAliveConfig{
			Enable:   !slices.Contains([]string{"false", "0"}, take("keepalives")),
			Idle:     time.Duration(takeInt("keepalives_idle")) * time.Second,
			Interval: time.Duration(takeInt("keepalives_interval")) * time.Second,
			Count:    takeInt("keepalives_count"),
		},
		minTLSVersion: takeTLSVersion("ssl_min_protocol_version"),
		maxTLSVersion: takeTLSVersion("ssl_max_protocol_version"),
	}
	// To ignore one of these would be less safe than the user asked.
	for _, key := range []string{"sslcrl", "sslcrldir", "requirepeer", "gssencmode"} {
		if value := take(key); value != "" && (key != "gssencmode" || value == "require") {
			err = fmt.Errorf("%s is not supported; remove it from the url, and unset PG%s", key, strings.ToUpper(key))
		}
	}
	return options, err
}

func (o clientOptions) applyTo(config *pgx.ConnConfig, hosts []string) error {
	dialer := net.Dialer{Timeout: config.ConnectTimeout, KeepAlive: -1, KeepAliveConfig: o.keepAlive}
	config.DialFunc = dialer.DialContext
	if o.hostAddresses != "" {
		addresses := strings.Split(o.hostAddresses, ",")
		if len(addresses) != len(hosts) {
			return errors.New("hostaddr must have one address for each host")
		}
		config.LookupFunc = func(_ context.Context, host string) ([]string, error) {
			return []string{addresses[max(slices.Index(hosts, host), 0)]}, nil
		}
	}
	tlsConfigs := []*tls.Config{config.TLSConfig}
	for _, fallback := range config.Fallbacks {
		tlsConfigs = append(tlsConfigs, fallback.TLSConfig)
	}
	for _, c := range tlsConfigs {
		if c != nil {
			c.MinVersion, c.MaxVersion = o.minTLSVersion, o.maxTLSVersion
		}
	}
	return nil
}

var quoteValue = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

// newPoolConfig keeps the password out of the text that pgx parses, as its errors
// quote that text. It also returns what the provider needs if it meets a pooler.
func newPoolConfig(s sqlx.Settings) (*pgxpool.Config, poolerConfig, error) {
	params := normalizeParams(s)
	options, err := extractClientOptions(params)
	if err != nil {
		return nil, poolerConfig{}, err
	}
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(params)) {
		if strings.ContainsAny(key, " \t\r\n='") {
			return nil, poolerConfig{}, errors.New("url has a malformed parameter")
		}
		fmt.Fprintf(&text, "%s='%s' ", key, quoteValue.Replace(params[key]))
	}
	config, err := pgxpool.ParseConfig(text.String())
	if err != nil {
		_, reason, _ := strings.Cut(err.Error()[max(strings.LastIndex(err.Error(), "`: "), 0):], ": ")
		return nil, poolerConfig{}, fmt.Errorf("url, ca, cert or key is not usable: %s", reason)
	}
	if s.Password != "" {
		config.ConnConfig.Password = s.Password
	}
	config.PingTimeout = 3 * time.Second
	pooler := poolerConfig{isDeclared: options.isPooled, settings: maps.Clone(config.ConnConfig.RuntimeParams)}
	delete(pooler.settings, "options") // which is not a setting
	if pooler.isDeclared {
		// PgBouncer refuses most settings at startup.
		maps.DeleteFunc(config.ConnConfig.RuntimeParams, func(name, _ string) bool {
			return !slices.Contains([]string{"application_name", "client_encoding", "options"}, name)
		})
	}
	return config, pooler, options.applyTo(config.ConnConfig, strings.Split(s.Host, ","))
}
