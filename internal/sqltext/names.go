package sqltext

import "iter"

// Names yields the words of sql and its quoted names without their quotes,
// under every reading that a server could run, so a name may come more than
// once. It never yields the inside of a string or a true comment; MySQL's
// double quotes count as a name's, as they do under ANSI_QUOTES. The list is
// complete only for text that passes [Dialect.CheckRead].
func (d *Dialect) Names(sql string) iter.Seq[string] {
	return func(yield func(string) bool) { d.names(sql, yield) }
}

func (d *Dialect) names(sql string, yield func(string) bool) {
	if len(sql) > maxLength {
		return
	}
	t := d.newText(sql)
	defer t.release()
	if !t.yieldNames(d.defaultReading(), yield) {
		return
	}
	others, _ := d.otherReadings(sql)
	for _, r := range others {
		if !t.yieldNames(r, yield) {
			return
		}
	}
}

func (t *text) yieldNames(r reading, yield func(string) bool) bool {
	if t.scan(r) != nil && t.parsesWhole {
		return true
	}
	for i := range t.tokens {
		if t.isName(i) && !yield(t.name(i)) {
			return false
		}
	}
	return true
}
