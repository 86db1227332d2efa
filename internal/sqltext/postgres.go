package sqltext

func newPostgres() *Dialect {
	return &Dialect{
		name:           "postgres",
		lineEnds:       "\n\r",
		nameQuotes:     `"`,
		params:         dollarParams,
		nestedComments: true,
		dollarQuotes:   true,
		stringPrefixes: true,
		escapes:        []escapes{{}, {single: true, setting: "standard_conforming_strings off"}},
		parsesWhole:    true,

		reports: []string{"SHOW"},
		explain: explainPostgres,
		phrases: newPhraseIndex(map[string]*rule{
			"INTO":                      ruleInto,
			"FOR NO? KEY? UPDATE|SHARE": ruleLocks,
		}),
		functions:  postgresFunctions(),
		fieldCalls: true,

		body:    bodyPostgres,
		classes: postgresClasses(),
		sessionMarks: compileAll(
			"INTO GLOBAL|LOCAL? TEMP|TEMPORARY TABLE? _ FROM|$",
			"pg_temp .",
			"set_config|setseed|set_limit|dblink_connect|dblink_connect_u (",
			"pg_advisory_lock|pg_advisory_lock_shared|pg_try_advisory_lock|pg_try_advisory_lock_shared (",
		),
	}
}

// postgresFunctions covers the core, the contrib modules and common extensions.
// Functions that only write tables are left to the read-only transaction.
func postgresFunctions() nameSet {
	return newNameSet(map[*rule]string{
		ruleSequence:  "nextval setval",
		ruleNamedLock: "pg_advisory_* pg_try_advisory_*",
		ruleWaits:     "pg_sleep pg_sleep_for pg_sleep_until",
		ruleSets: `set_config setseed set_limit isn_weak/1 sepgsql_setcon set_user set_user_u reset_user set_session_auth
			postgres_fdw_disconnect postgres_fdw_disconnect_all`,
		ruleFiles: `pg_read_file pg_read_file_old pg_read_binary_file pg_stat_file pg_ls_dir pg_logdir_ls lo_import lo_export
			pg_file_read pg_file_length pg_file_write pg_file_rename pg_file_unlink pg_file_sync`,
		ruleSQLText: `query_to_xml query_to_xmlschema query_to_xml_and_xmlschema cursor_to_xml cursor_to_xmlschema
			ts_stat ts_rewrite/2 crosstab crosstab2 crosstab3 crosstab4 connectby xpath_table
			pg_background_launch run_command_on_* master_run_on_worker`,
		ruleOutside: `dblink dblink_* http http_get http_post http_put http_patch http_delete http_head
			query_export_to_s3 table_import_from_s3`,
		ruleSignals: `pg_terminate_backend pg_cancel_backend pg_reload_conf pg_rotate_logfile pg_rotate_logfile_old pg_logfile_rotate
			pg_log_backend_memory_contexts pg_notify pg_promote pg_prewarm autoprewarm_* pg_buffercache_evict* pg_buffercache_mark_dirty*`,
		ruleReplication: `pg_switch_wal pg_switch_xlog pg_create_restore_point pg_export_snapshot pg_log_standby_snapshot
			pg_backup_start pg_backup_stop pg_start_backup pg_stop_backup pg_wal_replay_* pg_xlog_replay_*
			pg_create_physical_replication_slot pg_create_logical_replication_slot pg_drop_replication_slot
			pg_copy_physical_replication_slot pg_copy_logical_replication_slot pg_replication_slot_advance pg_sync_replication_slots
			pg_logical_emit_message pg_logical_slot_get_changes pg_logical_slot_get_binary_changes
			pg_replication_origin_create pg_replication_origin_drop pg_replication_origin_advance
			pg_replication_origin_session_setup pg_replication_origin_session_reset
			pg_replication_origin_xact_setup pg_replication_origin_xact_reset`,
		ruleStores: `lo_creat lo_create lo_from_bytea lo_put lowrite lo_truncate lo_truncate64 lo_unlink
			pg_stat_reset* pg_stat_statements_reset pg_stat_monitor_reset pg_stat_kcache_reset pg_qualstats_reset
			pg_wait_sampling_reset_profile pg_restore_relation_stats pg_restore_attribute_stats pg_restore_extended_stats
			pg_clear_relation_stats pg_clear_attribute_stats pg_clear_extended_stats
			brin_summarize_new_values brin_summarize_range brin_desummarize_range gin_clean_pending_list
			heap_force_kill heap_force_freeze pg_truncate_visibility_map pg_import_system_collations
			pg_nextoid pg_stop_making_pinned_objects pg_extension_config_dump binary_upgrade_*
			pg_enable_data_checksums pg_disable_data_checksums`,
	})
}

func postgresClasses() []class {
	return []class{
		plain(Begin, "BEGIN WORK|TRANSACTION? $"),
		plain(Begin, "START TRANSACTION $"),
		plain(Commit, "COMMIT|END WORK|TRANSACTION? $"),
		plain(Transactional, "ROLLBACK WORK|TRANSACTION? TO"),
		plain(Control, "BEGIN|START|COMMIT|END|ROLLBACK|ABORT"),
		plain(Control, "PREPARE TRANSACTION _ $"),
		plain(Control, "SET SESSION|LOCAL? TRANSACTION|transaction_isolation|transaction_read_only|transaction_deferrable"),
		sticky(Control, "SET SESSION CHARACTERISTICS"),
		sticky(Control, "SET SESSION? autocommit"),

		plain(Standalone, "VACUUM"),
		plain(Standalone, "CREATE|DROP DATABASE|TABLESPACE|SUBSCRIPTION"),
		plain(Standalone, "CREATE|DROP UNIQUE? INDEX CONCURRENTLY"),
		plain(Standalone, "ALTER SYSTEM"),
		plain(Standalone, "ALTER DATABASE _ SET|WITH? TABLESPACE"),
		plain(Standalone, "ALTER SUBSCRIPTION _ REFRESH|SET|ADD|DROP PUBLICATION"),
		plain(Standalone, "ALTER TABLE ... DETACH PARTITION ... CONCURRENTLY"),
		plain(Standalone, "REINDEX|REPACK ... CONCURRENTLY"),
		plain(Standalone, "REINDEX|REPACK ( ... CONCURRENTLY"),
		plain(Standalone, "REINDEX SCHEMA|DATABASE|SYSTEM"),
		plain(Standalone, "REINDEX ( ... ) SCHEMA|DATABASE|SYSTEM"),
		plain(Standalone, "CLUSTER VERBOSE? $"),
		plain(Standalone, "CLUSTER ( ... ) $"),
		sticky(Standalone, "DISCARD ALL"),

		plain(Transactional, "SET LOCAL|CONSTRAINTS"),
		sticky(Transactional, "SET|RESET|DISCARD|PREPARE|DEALLOCATE|LISTEN|UNLISTEN|LOAD"),
		sticky(Transactional, "CREATE OR? REPLACE? GLOBAL|LOCAL? TEMP|TEMPORARY"),
		sticky(Transactional, "CREATE ... pg_temp ."),
		sticky(Transactional, "DECLARE ... WITH HOLD"),
	}
}
