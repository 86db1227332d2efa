//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/sluice/sluice/internal/testdb"
)

const (
	loopback       = "127.0.0.1"
	maxConnections = "500"
)

// The entries of a server's folder.
const (
	accountFile = "account"
	caFile      = "ca.pem"
	certFile    = "cert.pem"
	dataDir     = "data"
	keyFile     = "key.pem"
	logFile     = "log"
)

// accountSetup is the content of accountFile, from which the server creates
// the one account that can log in.
func (s *server) accountSetup() string {
	if s.engine == testdb.Postgres {
		return s.password
	}
	return fmt.Sprintf(`CREATE USER IF NOT EXISTS %[1]s IDENTIFIED BY '%[2]s';
GRANT ALL ON *.* TO %[1]s WITH GRANT OPTION;
ALTER USER root@localhost ACCOUNT LOCK;
`, account, s.password)
}

func (s *server) initializeArgs() []string {
	switch s.engine {
	case testdb.Postgres:
		return []string{
			"--pgdata=" + s.path(dataDir), "--no-sync", "--encoding=UTF8", "--locale=" + postgresLocale,
			"--username=" + account, "--pwfile=" + s.path(accountFile), "--auth=scram-sha-256",
		}
	case testdb.MySQL:
		return append(s.storageArgs(), "--initialize-insecure")
	default:
		prefix := filepath.Dir(filepath.Dir(s.initializer))
		return append(s.storageArgs(), "--basedir="+prefix, "--skip-test-db", "--skip-name-resolve", "--force")
	}
}

func (s *server) serveArgs() []string {
	if s.engine == testdb.Postgres {
		return s.postgresArgs()
	}
	args := append(s.storageArgs(),
		"--bind-address="+loopback, "--port="+strconv.Itoa(s.port), "--skip-name-resolve",
		"--socket=socket", "--pid-file="+s.path("pid"), "--init-file="+s.path(accountFile),
		"--ssl-ca="+s.path(caFile), "--ssl-cert="+s.path(certFile), "--ssl-key="+s.path(keyFile),
		"--default-time-zone=+08:00", "--character-set-server=utf8mb4",
		"--max-connections="+maxConnections, "--max-connect-errors=1000000", "--max-allowed-packet=64M",
		"--innodb-buffer-pool-size=256M",
	)
	if s.engine == testdb.MySQL {
		args = append(args, "--mysqlx=OFF")
	}
	return args
}

// storageArgs are the options that MySQL and MariaDB need both to initialize and to serve.
func (s *server) storageArgs() []string {
	args := []string{
		"--no-defaults", "--datadir=" + s.path(dataDir), "--skip-log-bin",
		"--innodb-flush-log-at-trx-commit=0", "--innodb-doublewrite=OFF",
		"--innodb-flush-method=nosync", "--innodb-use-native-aio=OFF",
	}
	if s.engine == testdb.MariaDB {
		args = append(args, "--debug-no-sync")
	}
	if os.Geteuid() == 0 {
		args = append(args, "--user=root")
	}
	return args
}

func (s *server) postgresArgs() []string {
	return []string{
		"-D", s.path(dataDir),
		"--listen_addresses=" + loopback, "--port=" + strconv.Itoa(s.port), "--unix_socket_directories=",
		"--ssl=on", "--ssl_ca_file=" + s.path(caFile), "--ssl_cert_file=" + s.path(certFile), "--ssl_key_file=" + s.path(keyFile),
		"--timezone=Asia/Shanghai", "--max_connections=" + maxConnections, "--shared_buffers=256MB",
		"--max_locks_per_transaction=256", "--track_activity_query_size=16384",
		"--fsync=off", "--synchronous_commit=off", "--full_page_writes=off",
	}
}
