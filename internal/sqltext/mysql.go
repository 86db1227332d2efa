package sqltext

func newMySQL() *Dialect {
	return &Dialect{
		name:     "mysql",
		lineEnds: "\n",
		// Brackets quote a name in MariaDB's MSSQL mode, and are an error otherwise.
		nameQuotes:      "`\"[",
		params:          questionParams,
		hashComments:    true,
		spacedDashes:    true,
		activeComments:  true,
		doubledBrackets: true,
		looseNames:      true,
		variables:       true,
		backslashNull:   true,
		escapes: []escapes{
			{single: true, double: true},
			{setting: "NO_BACKSLASH_ESCAPES"},
			{single: true, setting: "ANSI_QUOTES"},
		},

		reports: []string{"SHOW", "HELP", "CHECKSUM"},
		explain: explainMySQL,
		phrases: newPhraseIndex(map[string]*rule{
			"INTO":               ruleInto,
			"FOR UPDATE|SHARE":   ruleLocks,
			"LOCK IN SHARE MODE": ruleLocks,
			":=":                 ruleAssigns,
			"NEXT VALUE FOR":     ruleSequence,
			". nextval":          ruleDotNextval,
		}),
		functions: mysqlFunctions(),

		body:         bodyMySQL,
		blocks:       true,
		classes:      mysqlClasses(),
		sessionMarks: compileAll("@ :=", "@ _ :=", "INTO @", "get_lock|service_get_read_locks|service_get_write_locks ("),
	}
}

// mysqlFunctions covers both servers, their plugins and well-known loadable
// functions.
func mysqlFunctions() nameSet {
	return newNameSet(map[*rule]string{
		ruleSequence: "nextval setval",
		ruleNamedLock: `get_lock release_lock release_all_locks service_get_read_locks service_get_write_locks service_release_locks
			version_tokens_lock_shared version_tokens_lock_exclusive version_tokens_unlock`,
		ruleWaits: `sleep benchmark master_pos_wait source_pos_wait master_gtid_wait wait_for_executed_gtid_set
			wait_until_sql_thread_after_gtids wsrep_sync_wait_upto_gtid`,
		ruleSets:    "last_insert_id/1 mle_session_reset mle_set_session_state",
		ruleFiles:   "load_file audit_log_read",
		ruleSQLText: "spider_direct_sql spider_bg_direct_sql mroonga_command",
		ruleOutside: `sys_exec sys_eval sys_bineval sys_get sys_set http_get http_post http_put http_delete lambda_sync lambda_async
			spider_copy_tables spider_ping_table`,
		ruleSignals: `version_tokens_set version_tokens_edit version_tokens_delete load_rewrite_rules
			keyring_key_generate keyring_key_store keyring_key_remove keyring_key_fetch keyring_aws_rotate_* keyring_hashicorp_update_config
			audit_log_filter_* audit_log_encryption_password_* audit_log_rotate audit_api_message_emit_udf
			set_firewall_mode set_firewall_group_mode firewall_group_* mysql_firewall_flush_status read_firewall_*
			gen_dictionary_load gen_dictionary_drop masking_dictionary_* masking_dictionaries_flush
			option_tracker_usage_set spider_flush_table_mon_cache`,
		ruleReplication: `group_replication_set_* group_replication_switch_* group_replication_enable_* group_replication_disable_*
			group_replication_reset_* asynchronous_connection_failover_* innodb_redo_log_* mysqlbackup_page_track_*`,
	})
}

func mysqlClasses() []class {
	return []class{
		plain(Begin, "BEGIN WORK? $"),
		plain(Begin, "START TRANSACTION $"),
		plain(Commit, "COMMIT WORK? $"),
		plain(Transactional, "ROLLBACK WORK? TO"),
		plain(Control, "BEGIN|COMMIT|ROLLBACK|XA"),
		plain(Control, "START TRANSACTION"),
		sticky(Control, "SET SESSION|LOCAL? TRANSACTION"),
		sticky(Control, "SET ... autocommit|completion_type =|:="),

		sticky(Transactional, "CREATE OR? REPLACE? TEMPORARY"),
		plain(Transactional, "DROP TEMPORARY|PREPARE"),
		sticky(Standalone, "LOCK|BACKUP"),
		sticky(Standalone, "FLUSH ... LOCK|EXPORT"),
		plain(Standalone, "CREATE|ALTER|DROP|RENAME|TRUNCATE|GRANT|REVOKE|INSTALL|UNINSTALL|IMPORT|UNLOCK"),
		plain(Standalone, "ANALYZE|CHECK|OPTIMIZE|REPAIR|CACHE|FLUSH|RESET|PURGE"),
		plain(Standalone, "START|STOP|CHANGE|CLONE|BINLOG|SHUTDOWN|RESTART"),
		plain(Standalone, "LOAD INDEX"),
		plain(Standalone, "SET PASSWORD"),
		plain(Standalone, "SET DEFAULT ROLE"),
		// No rollback undoes a global setting, and a list may set local ones too.
		sticky(Standalone, "SET ... GLOBAL|PERSIST|PERSIST_ONLY"),
		sticky(Standalone, "SET ... @@GLOBAL|@@PERSIST|sql_log_bin =|:="),

		sticky(Transactional, "SET|USE|PREPARE|HANDLER"),
		sticky(Transactional, "CALL ... ( ... @"),
		sticky(Transactional, "LOAD ... ( ... @"),
		sticky(Transactional, "GET ... @"),
	}
}
