// Package sqltext reads SQL text the way PostgreSQL, MySQL, SQLite and
// MaxCompute do.
//
// One scanner, driven by a dialect's rules, turns text into tokens, and short
// structural passes judge them. No verdict depends on parsing expressions, so syntax that
// is newer than this package passes. Where a server setting or version changes
// how text divides into tokens, every possible reading is judged.
package sqltext

// Dialect holds the rules of one engine's SQL. It is safe for concurrent use.
type Dialect struct {
	name string
	lexicon

	// escapes lists the ways in which a server may treat backslashes, with the
	// engine's default first.
	escapes []escapes
	// parsesWhole means that a syntax error anywhere in a text stops every
	// statement in it, even an earlier one.
	parsesWhole bool

	// reports lists the verbs, other than those of queries, that only read.
	reports []string
	// explain recognises a statement that explains another.
	explain func(t *text, i int) (explanation, bool)
	// hive enables statements that start with FROM, and refuses the writes and
	// external programs that may then stand anywhere.
	hive bool
	// pragmas enables PRAGMA statements.
	pragmas bool
	// phrases are refused wherever they stand in a read.
	phrases phraseIndex
	// functions may not be called by a read.
	functions nameSet
	// tables are functions that run when they are merely named as a table.
	tables nameSet
	// fieldCalls means that value.name may call the function name.
	fieldCalls bool

	// body finds the end of a statement that holds others. It returns i if the
	// statement at i is not of that sort, and -1 if it is never closed.
	body func(t *text, i int) int
	// blocks enables MySQL's compound statements and events, and SET STATEMENT.
	blocks bool
	// classes gives the kind of a statement. The first match counts.
	classes []class
	// sessionMarks leave state on the connection wherever they stand.
	sessionMarks []pattern
}

// lexicon says how a dialect's text divides into tokens.
type lexicon struct {
	// lineEnds holds the bytes that end a line comment.
	lineEnds string
	// nameQuotes holds the bytes that open a quoted name.
	nameQuotes string
	// params is the way in which bind parameters are written.
	params paramStyle

	hashComments    bool // # starts a comment
	spacedDashes    bool // -- starts a comment only before a space or control character
	nestedComments  bool // block comments nest
	openComments    bool // the end of the text closes a block comment
	activeComments  bool // /*! */ and /*M! */ may run, and /*+ */ holds hints
	blankBOM        bool // a byte order mark is blank space
	doubledBrackets bool // ]] stands for ] in a bracketed name
	dollarQuotes    bool // $tag$ ... $tag$ is a string
	stringPrefixes  bool // E'', B'', X'', U&'' and U&"", and strings that continue after a line break
	looseNames      bool // a name may start with a digit or $, and a dot qualifies only the name that it touches
	variables       bool // @name and @@name
	backslashNull   bool // \N is NULL
	relayed         bool // MaxCompute's tokens, which its clients scan too before they send the text in XML
}

// The supported dialects.
var (
	// Postgres is the dialect of PostgreSQL.
	Postgres = newPostgres()
	// MySQL is the dialect of MySQL and MariaDB.
	MySQL = newMySQL()
	// SQLite is the dialect of SQLite.
	SQLite = newSQLite()
	// MaxCompute is the dialect of MaxCompute, also called ODPS.
	MaxCompute = newMaxCompute()
)

var dialects = []*Dialect{Postgres, MySQL, SQLite, MaxCompute}

// For returns the dialect called name: "postgres", "mysql", "sqlite" or
// "maxcompute".
func For(name string) (*Dialect, bool) {
	for _, d := range dialects {
		if d.name == name {
			return d, true
		}
	}
	return nil, false
}
