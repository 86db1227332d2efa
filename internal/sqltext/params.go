package sqltext

import (
	"strconv"
	"strings"
)

// paramStyle is a way of writing bind parameters.
type paramStyle uint8

const (
	questionParams paramStyle = iota // ?
	dollarParams                     // $1
	sqliteParams                     // ?, ?1, :name, @name and $name
)

const (
	// maxParam is the highest slot that any engine has.
	maxParam = 65535
	// maxSlots bounds the slots of a script, since one high number makes many.
	maxSlots = 1 << 20
)

var (
	ruleParam    = &rule{reason: "is outside the limit of 1 to 65,535 parameters", hint: "Number the parameters from 1."}
	ruleSlots    = &rule{reason: "is over the limit of 1,048,576 parameter slots in one script", hint: "Send the script in parts."}
	ruleMixedUse = &rule{reason: "shares its slot with another parameter of the statement", hint: "Write all the parameters of a script in one style."}
)

// numbering gives out 1-based parameter numbers by SQLite's rules, which cover
// the other engines: a number stands for itself, a name keeps its first number,
// and anything else takes the one after the highest so far.
type numbering struct {
	highest int
	names   map[string]int
	// dollars makes $2 stand for 2, as its writer means, where the engine takes it for a name.
	dollars bool
}

func (n *numbering) number(param string, style paramStyle) int {
	if len(param) > 1 && (param[0] == '?' || style == dollarParams || n.dollars && isDollarNumber(param)) {
		number, err := strconv.Atoi(param[1:])
		if err != nil || number > maxParam {
			return 0
		}
		n.highest = max(n.highest, number)
		return number
	}
	if number, ok := n.names[param]; ok {
		return number
	}
	n.highest++
	if param != "?" {
		if n.names == nil {
			n.names = map[string]int{}
		}
		n.names[param] = n.highest
	}
	return n.highest
}

func isDollarNumber(param string) bool {
	return param[0] == '$' && strings.Trim(param[1:], "0123456789") == ""
}

// binder maps the slots of each statement to the parameters of the script.
type binder struct {
	script numbering
	slots  int
}

func (b *binder) bind(t *text, from, to int, verb string) ([]int, *fault) {
	if t.params == dollarParams && (verb == "PREPARE" || t.storesCode(from)) {
		return nil, nil // there $1 is an argument of what is being defined
	}
	var (
		own     numbering
		indexes []int
	)
	b.script.dollars = true
	for i := from; i < to; i++ {
		if t.tokens[i].kind != tokParam {
			continue
		}
		param := t.raw(i)
		slot, index := own.number(param, t.params), b.script.number(param, t.params)-1
		if slot < 1 || slot > maxParam || index < 0 {
			return nil, ruleParam.at(t.offset(i), param)
		}
		if b.slots += max(slot-len(indexes), 0); b.slots > maxSlots {
			return nil, ruleSlots.at(t.offset(i), param)
		}
		for len(indexes) < slot {
			indexes = append(indexes, -1)
		}
		if held := indexes[slot-1]; held >= 0 && held != index {
			return nil, ruleMixedUse.at(t.offset(i), param)
		}
		indexes[slot-1] = index
	}
	return indexes, nil
}
