// Package sqlname keeps the names of tables and columns distinct.
package sqlname

import (
	"strconv"
	"strings"
)

// Set hands out names that differ whatever their letter case, as SQL needs.
type Set map[string]int

// Claim returns name, or if that is taken name_2, name_3 and so on.
func (n Set) Claim(name string) string {
	key := strings.ToLower(name)
	claimed := name
	for n[strings.ToLower(claimed)] > 0 {
		n[key]++
		claimed = name + "_" + strconv.Itoa(n[key])
	}
	n[strings.ToLower(claimed)] = 1
	return claimed
}
