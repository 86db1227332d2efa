package sqltext

import (
	"strconv"
	"strings"
)

// shortHintMillis is the longest MAX_EXECUTION_TIME that passes. It is the
// shortest query timeout that can be set, so a longer one could lift that limit.
const shortHintMillis = 5000

// planVariables may be set by SET_VAR, because they only shape the plan or the
// form of a result.
var planVariables = newNameList(`
	optimizer_* eq_range_index_dive_limit range_optimizer_max_mem_size max_seeks_for_key use_secondary_engine
	sort_buffer_size join_buffer_size read_buffer_size read_rnd_buffer_size max_sort_length max_length_for_sort_data
	big_tables internal_tmp_mem_storage_engine tmp_table_size max_heap_table_size sql_buffer_result
	group_concat_max_len div_precision_increment windowing_use_high_precision lc_time_names time_zone`)

// checkHints refuses the optimizer hints that can lift a limit.
func (t *text) checkHints() *fault {
	for _, start := range t.hints {
		end := t.after(start+len("/*"), "*/")
		for i := start; i < end; i++ {
			after := t.nameEnd(i)
			if after == i {
				continue
			}
			// The hint parser, unlike the server's, may end a number at a letter.
			if hint := strings.TrimLeft(t.sql[i:after], "0123456789"); liftsLimit(hint, t.sql[after:end]) {
				return ruleHint.at(i, "the hint "+strings.ToUpper(hint))
			}
			i = after
		}
	}
	return nil
}

// liftsLimit judges a word of a hint comment, given the text that follows it.
func liftsLimit(hint, rest string) bool {
	switch {
	case equalUpper(hint, "SET_VAR"):
		return !planVariables.has(firstArgument(rest))
	case equalUpper(hint, "MAX_EXECUTION_TIME"), equalUpper(hint, "MAX_STATEMENT_TIME"):
		millis, err := strconv.Atoi(firstArgument(rest))
		return err != nil || millis < 1 || millis > shortHintMillis
	}
	return equalUpper(hint, "RESOURCE_GROUP")
}

func firstArgument(s string) string {
	s = strings.TrimLeft(s, "(`"+blanks)
	n := 0
	for n < len(s) && nameBytes[s[n]] {
		n++
	}
	return s[:n]
}
