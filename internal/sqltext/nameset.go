package sqltext

import "strings"

// longestName is longer than any name in a nameSet.
const longestName = 64

// nameSet gives the rule that refuses a name, whatever its case.
type nameSet struct {
	exact    map[string]listed
	prefixes []listed
}

type listed struct {
	name string
	rule *rule
	// arguments, if not zero, is the only argument count that is refused.
	arguments int
}

// newNameSet takes lower-case names between spaces. A name that ends in * is a
// prefix, and one that ends in /N is refused only with N arguments.
func newNameSet(rules map[*rule]string) nameSet {
	set := nameSet{exact: map[string]listed{}}
	for r, names := range rules {
		for field := range strings.FieldsSeq(names) {
			if prefix, ok := strings.CutSuffix(field, "*"); ok {
				set.prefixes = append(set.prefixes, listed{name: prefix, rule: r})
				continue
			}
			name, count, counted := strings.Cut(field, "/")
			entry := listed{name: name, rule: r}
			if counted {
				entry.arguments = int(count[0] - '0')
			}
			set.exact[name] = entry
		}
	}
	return set
}

// newNameList is a set whose names have no rule.
func newNameList(names string) nameSet { return newNameSet(map[*rule]string{nil: names}) }

func (s *nameSet) has(name string) bool {
	_, ok := s.lookUp(name)
	return ok
}

func (s *nameSet) lookUp(name string) (listed, bool) {
	var buffer [longestName]byte
	lower := buffer[:copy(buffer[:], name)]
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	if entry, ok := s.exact[string(lower)]; ok {
		return entry, true
	}
	for _, entry := range s.prefixes {
		if n := len(entry.name); n <= len(lower) && lower[0] == entry.name[0] && string(lower[:n]) == entry.name {
			return entry, true
		}
	}
	return listed{}, false
}
