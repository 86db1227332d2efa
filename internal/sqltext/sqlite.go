package sqltext

func newSQLite() *Dialect {
	const (
		fileTables   = "fsdir zipfile"
		pragmaTables = "pragma_optimize pragma_wal_checkpoint pragma_incremental_vacuum pragma_shrink_memory"
	)
	return &Dialect{
		name:         "sqlite",
		lineEnds:     "\n",
		nameQuotes:   "\"`[",
		params:       sqliteParams,
		openComments: true,
		blankBOM:     true,
		escapes:      []escapes{{}},

		explain: explainSQLite,
		pragmas: true,
		phrases: newPhraseIndex(map[string]*rule{
			"INTO":       ruleInto,
			"FOR UPDATE": ruleLocks,
		}),
		// Most of these come with the shell or with extensions that a host may load.
		functions: newNameSet(map[*rule]string{
			ruleOutside: "load_extension fts3_tokenizer edit sqlite_log",
			ruleFiles:   "readfile writefile realpath fileio_* " + fileTables,
			ruleSQLText: "eval sha1_query sha3_query",
			ruleStores:  "optimize writeblob sqlcipher_export " + pragmaTables,
			ruleSets:    "icu_load_collation",
			ruleWaits:   "usleep",
		}),
		tables: newNameSet(map[*rule]string{ruleFiles: fileTables, ruleStores: pragmaTables}),

		body:         bodySQLite,
		classes:      sqliteClasses(),
		sessionMarks: compileAll("load_extension ("),
	}
}

func sqliteClasses() []class {
	classes := []class{
		plain(Begin, "BEGIN DEFERRED|IMMEDIATE? TRANSACTION? $"),
		plain(Commit, "COMMIT|END TRANSACTION? $"),
		plain(Transactional, "ROLLBACK ... TO"),
		plain(Control, "BEGIN|COMMIT|END|ROLLBACK"),

		plain(Standalone, "VACUUM"),
		sticky(Standalone, "DETACH"),
		sticky(Transactional, "ATTACH"),
		sticky(Transactional, "CREATE TEMP|TEMPORARY"),
		sticky(Transactional, "CREATE UNIQUE|VIRTUAL? _ IF? NOT? EXISTS? temp ."),
	}
	// Pragmas that only read never reach these.
	for _, pragma := range []string{"PRAGMA ", "PRAGMA _ . "} {
		classes = append(classes,
			plain(Standalone, pragma+"wal_checkpoint"),
			sticky(Standalone, pragma+"journal_mode|foreign_keys|synchronous|locking_mode|auto_vacuum|page_size|temp_store|temp_store_directory"),
			plain(Transactional, pragma+"user_version|application_id|schema_version|optimize|incremental_vacuum|shrink_memory|defer_foreign_keys"),
		)
	}
	return append(classes, sticky(Transactional, "PRAGMA"))
}
