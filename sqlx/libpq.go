package sqlx

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/user"
	"path/filepath"

	"github.com/jackc/pgservicefile"
)

// libpqVariables maps the variables that decide where a connection goes, or that
// pgx does not read, to their keywords. pgx reads the rest, such as PGPASSWORD.
var libpqVariables = map[string]string{
	"PGHOST": "host", "PGHOSTADDR": "hostaddr", "PGPORT": "port", "PGDATABASE": "dbname", "PGUSER": "user",
	"PGSSLMODE": "sslmode", "PGREQUIRESSL": "requiressl", "PGSSLCRL": "sslcrl", "PGSSLCRLDIR": "sslcrldir",
	"PGSSLMINPROTOCOLVERSION": "ssl_min_protocol_version", "PGSSLMAXPROTOCOLVERSION": "ssl_max_protocol_version",
	"PGGSSENCMODE": "gssencmode", "PGREQUIREPEER": "requirepeer", "PGDATESTYLE": "datestyle",
}

// applyLibpqDefaults fills in what is not set as psql would: from the service
// file, then from the environment.
func (s *Settings) applyLibpqDefaults() error {
	parameters := map[string]string{}
	for variable, keyword := range libpqVariables {
		if value := os.Getenv(variable); value != "" {
			parameters[keyword] = value
		}
	}
	if name := cmp.Or(s.Params["service"], os.Getenv("PGSERVICE")); name != "" {
		service, err := readService(s.Params["servicefile"], name)
		if err != nil {
			return err
		}
		maps.Copy(parameters, service)
	}
	// pgx reads these from the service too, and gives them libpq's meaning.
	delete(parameters, "sslrootcert")
	delete(parameters, "sslcert")
	delete(parameters, "sslkey")

	var defaults Settings
	if err := defaults.setParameters(parameters, keywordSyntax); err != nil {
		return fmt.Errorf("in a PG variable or the service file, %w", err)
	}
	if defaults.TLS == "disable" && (s.CA != "" || s.Cert != "") {
		defaults.TLS = ""
	}
	s.fillFrom(defaults)
	if s.Database = cmp.Or(s.Database, s.User); s.Database == "" {
		account, err := user.Current()
		if err != nil {
			return fmt.Errorf("database is required, since the system's user is unknown: %w", err)
		}
		s.Database = account.Username
	}
	return nil
}

func readService(path, name string) (map[string]string, error) {
	home, _ := os.UserHomeDir() // with none, the file is not found
	path = cmp.Or(path, os.Getenv("PGSERVICEFILE"), filepath.Join(home, ".pg_service.conf"))
	file, err := pgservicefile.ReadServicefile(path)
	if err != nil { // which may quote a line with a password
		return nil, fmt.Errorf("the service file %s is missing or malformed", path)
	}
	service, err := file.GetService(name)
	if err != nil {
		return nil, fmt.Errorf("the service file %s has no service %q", path, name)
	}
	return service.Settings, nil
}
