package sqltext

// describingPragmas only read, and their argument says what to describe.
var describingPragmas = newNameList(`
	table_info table_xinfo table_list index_list index_info index_xinfo
	foreign_key_list foreign_key_check integrity_check quick_check`)

// reportingPragmas only read as long as they are given no argument.
var reportingPragmas = newNameList(`
	analysis_limit application_id auto_vacuum automatic_index busy_timeout cache_size cache_spill
	case_sensitive_like cell_size_check checkpoint_fullfsync collation_list compile_options count_changes
	data_store_directory data_version database_list default_cache_size defer_foreign_keys
	empty_result_callbacks encoding foreign_keys freelist_count full_column_names fullfsync function_list
	hard_heap_limit ignore_check_constraints journal_mode journal_size_limit legacy_alter_table
	legacy_file_format locking_mode max_page_count mmap_size module_list page_count page_size pragma_list
	query_only read_uncommitted recursive_triggers reverse_unordered_selects schema_version secure_delete
	short_column_names soft_heap_limit synchronous temp_store temp_store_directory threads trusted_schema
	user_version wal_autocheckpoint writable_schema`)

// PragmaReads reports whether a SQLite pragma only reads. The name may be in
// any case, and an unknown one does not count as a read.
func PragmaReads(name string, hasArgument bool) bool {
	return describingPragmas.has(name) || !hasArgument && reportingPragmas.has(name)
}

// pragmaName returns the token that names the PRAGMA at i, after any schema.
func (t *text) pragmaName(i int) int {
	if t.isSymbol(i+2, '.') {
		return i + 3
	}
	return i + 1
}

func (t *text) checkPragma(i int) *fault {
	at := t.pragmaName(i)
	name := t.name(at)
	if PragmaReads(name, !t.ends(at+1)) {
		return nil
	}
	if PragmaReads(name, false) {
		name += " with a value"
	}
	return rulePragma.at(t.offset(i), "PRAGMA "+name)
}
