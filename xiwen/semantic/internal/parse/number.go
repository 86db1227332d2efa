package parse

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sluice/sluice/internal/lazy"
)

const numeral = `[0-9]+|[〇零一二两三四五六七八九十百]+`

var (
	smallNumbers = strings.Fields(`zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
		sixteen seventeen eighteen nineteen twenty`)
	wholeNumber = numeral + "|" + strings.Join(smallNumbers, "|")
	amount      = longest(`\$?([0-9]{1,3}(?:,[0-9]{3})+(?:\.[0-9]+)?|[0-9]+\.[0-9]+|` + wholeNumber + `) ?(千|万|百万|千万|亿|k|thousand|million|billion)?(元|件|单|笔|人|%)?`)
	scales      = map[string]int64{"": 1, "千": 1e3, "万": 1e4, "百万": 1e6, "千万": 1e7, "亿": 1e8, "k": 1e3, "thousand": 1e3, "million": 1e6, "billion": 1e9}
)

// longest matches as much as it can of the start of a key.
func longest(pattern string) lazy.Pattern {
	return sync.OnceValue(func() *regexp.Regexp {
		re := regexp.MustCompile(`^(?:` + pattern + `)`)
		re.Longest()
		return re
	})
}

// numberAt reads an amount from the start of a key, and returns its decimal digits and its length.
func numberAt(key string) (digits string, length int) {
	m := amount().FindStringSubmatch(key)
	if m == nil || len(m[0]) > 40 {
		return "", 0
	}
	n := new(big.Rat)
	if whole := count(m[1]); whole >= 0 {
		n.SetInt64(int64(whole))
	} else if _, ok := n.SetString(strings.ReplaceAll(m[1], ",", "")); !ok {
		return "", 0
	}
	if m[3] == "%" {
		n.Quo(n, big.NewRat(100, 1))
	}
	decimals, _ := n.Mul(n, big.NewRat(scales[m[2]], 1)).FloatPrec()
	return n.FloatString(decimals), len(strings.TrimRight(m[0], " "))
}

// count reads a whole number in digits or words, or returns -1.
func count(text string) int {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	if n := slices.Index(smallNumbers, text); n >= 0 {
		return n
	}
	m := hanNumber().FindStringSubmatch(strings.ReplaceAll(text, "两", "二"))
	if m == nil || text == "" || m[1] != "" && m[2]+m[3] == "" && m[5] != "" { // 一百二 may be 120
		return -1
	}
	n := 100*hanDigit(m[1]) + hanDigit(m[5])
	if m[3] != "" {
		n += 10 * max(hanDigit(m[4]), 1)
	}
	return n
}

var hanNumber = lazy.Regexp(`^(?:([一二三四五六七八九])百(零)?)?(([一二三四五六七八九])?十)?([一二三四五六七八九])?$`)

// hanDigit returns 0 for anything but 一 to 九.
func hanDigit(digit string) int {
	if digit == "" {
		return 0
	}
	return (strings.Index("一二三四五六七八九", digit) + len("一")) / len("一")
}
