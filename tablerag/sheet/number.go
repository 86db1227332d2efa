package sheet

import (
	"math"
	"net/netip"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// notation says which mark is the decimal one.
type notation uint8

const (
	point notation = iota // 1,234.5
	comma                 // 1.234,5
)

// numeral is a number as somebody wrote it.
type numeral struct {
	// value is the number in each notation in which it is valid.
	value [2]float64
	valid [2]bool
	unit  string
	// exact is false for digits that a number would lose: zeros in front, or
	// more of them than it holds.
	exact bool
}

func (n numeral) ambiguous() bool {
	return n.valid[point] && n.valid[comma] && n.value[point] != n.value[comma]
}

var units = wordSet(`% usd eur gbp cny rmb jpy chf cad aud inr kr zł us$ r$ hk$ 元 万元 亿元 円 원
	kg g mg t lb lbs oz km m cm mm mi ft l ml pcs h min ms kw kwh °c °f ℃ 个 件 人 吨 公斤 米 天`)

func isUnit(text string) bool {
	// One capital after digits is more often a size or a grade, as in 5G.
	return isCurrency(text) || units[text] || len(text) > 1 && units[strings.ToLower(text)]
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// parseNumeral reads digits with any grouping, sign and unit.
func parseNumeral(text string) (numeral, bool) {
	const longest = 64
	if len(text) > longest {
		return numeral{}, false
	}
	if n, ok := parsePlain(text); ok {
		return n, true
	}
	if !strings.ContainsFunc(text, unicode.IsDigit) {
		return numeral{}, false
	}
	text = narrow(text)
	// Typesetters write a minus as a dash. After a year, that is an open range.
	if rest, ok := strings.CutPrefix(text, "–"); ok {
		text = "-" + rest
	}
	text, negative := unbracket(text)
	first, last := strings.IndexFunc(text, isDigit), strings.LastIndexFunc(text, isDigit)
	if first < 0 {
		return numeral{}, false
	}
	if first > 0 && (text[first-1] == '.' || text[first-1] == ',') {
		first--
	}
	n, digits := numeral{exact: true}, text[first:last+1]
	for i, side := range [...]string{text[:first], text[last+1:]} {
		unit := strings.TrimFunc(side, func(r rune) bool { return r == '-' || r == '−' || r == '+' && i == 0 || unicode.IsSpace(r) })
		minuses := strings.Count(side, "-") + strings.Count(side, "−")
		// A measure follows its number. In front, "m12" is a code.
		isCode := i == 0 && unit != "" && len(unit) < 3 && unicode.IsLetter(rune(unit[len(unit)-1])) && unit[0] < utf8.RuneSelf
		if minuses > 1 || minuses == 1 && negative || isCode || unit != "" && (n.unit != "" || !isUnit(unit)) {
			return numeral{}, false
		}
		negative, n.unit = negative || minuses == 1, n.unit+unit
	}
	if _, err := netip.ParseAddr(digits); err == nil {
		return numeral{}, false
	}
	for _, way := range [...]notation{point, comma} {
		var exact bool
		if n.value[way], exact, n.valid[way] = parseDigits(digits, way, n.unit == "%"); n.valid[way] {
			n.exact = n.exact && exact
		}
		if negative {
			n.value[way] = 0 - n.value[way]
		}
	}
	const shortestPhone = 8
	if text[0] == '+' && len(digits) >= shortestPhone && !strings.ContainsAny(digits, ".,") {
		n.exact = false
	}
	return n, n.valid[point] || n.valid[comma]
}

// unbracket removes the brackets that stand for a minus. A unit may be outside
// them, as in $ (5.00) and (3.0)%.
func unbracket(text string) (bare string, negative bool) {
	before, rest, _ := strings.Cut(text, "(")
	inside, after, found := strings.Cut(rest, ")")
	outside := strings.TrimSpace(before + after)
	if !found || outside != "" && outside != "%" && !isCurrency(outside) {
		return text, false
	}
	return before + inside + after, true
}

func isCurrency(text string) bool {
	r, size := utf8.DecodeRuneInString(text)
	return size == len(text) && unicode.Is(unicode.Sc, r)
}

// narrow turns full-width digits and marks into ASCII.
func narrow(text string) string {
	if utf8.RuneCountInString(text) == len(text) {
		return text
	}
	return width.Fold.String(text)
}

// parsePlain is a short cut for the commonest spellings, such as -12 and 3.25.
func parsePlain(text string) (numeral, bool) {
	digits := strings.TrimPrefix(text, "-")
	whole, fraction, hasPoint := strings.Cut(digits, ".")
	if len(digits) > 15 || !allDigits(whole) || len(whole) > 1 && whole[0] == '0' || hasPoint && (len(fraction) == 3 || !allDigits(fraction)) {
		return numeral{}, false
	}
	n, err := strconv.ParseFloat(text, 64)
	return numeral{value: [2]float64{n, n}, valid: [2]bool{true, !hasPoint}, exact: true}, err == nil
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return text != ""
}

// parseDigits reads an unsigned number in one notation.
func parseDigits(text string, way notation, percent bool) (n float64, exact, ok bool) {
	decimal, group := ".", ','
	if way == comma {
		decimal, group = ",", '.'
	}
	exponent := 0
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		var err error
		// 12E345 is more likely a code.
		if exponent, err = strconv.Atoi(text[i+1:]); err != nil || allDigits(text[:i]) && allDigits(text[i+1:]) {
			return 0, false, false
		}
		text = text[:i]
	}
	whole, fraction, hasFraction := strings.Cut(text, decimal)
	if whole, ok = ungroup(whole, group); !ok || hasFraction && !allDigits(fraction) {
		return 0, false, false
	}
	if percent {
		exponent -= 2
	}
	n, err := strconv.ParseFloat("0"+whole+"."+fraction+"e"+strconv.Itoa(exponent), 64)
	significant := strings.Trim(whole+fraction, "0")
	if err != nil || n == 0 && significant != "" {
		return 0, false, false
	}
	// Programs print a double in up to 17 digits, and that is all they had.
	const sure = 15
	exact = len(significant) <= sure || isDouble(n, significant)
	return n, exact && len(whole) <= sure && (len(whole) < 2 || whole[0] != '0'), true
}

// isDouble reports whether n, printed to as many digits, gives them all back.
func isDouble(n float64, digits string) bool {
	printed, _, _ := strings.Cut(strconv.FormatFloat(math.Abs(n), 'e', len(digits)-1, 64), "e")
	return strings.Replace(printed, ".", "", 1) == digits
}

// ungroup removes the marks between thousands, or the Indian lakhs and crores.
func ungroup(text string, mark rune) (string, bool) {
	if text == "" || allDigits(text) {
		return text, true
	}
	used, size := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, isDigit))
	if used != mark && !strings.ContainsRune(" \u00A0\u202F\u2009'’", used) || size == 0 {
		return "", false
	}
	groups := strings.Split(text, string(used))
	first, last := groups[0], groups[len(groups)-1]
	if !allDigits(first) || len(first) > 3 || first[0] == '0' || len(last) != 3 {
		return "", false
	}
	for _, g := range groups[1 : len(groups)-1] {
		if len(g) != 3 && (len(g) != 2 || used != ',' || len(first) > 2) {
			return "", false
		}
	}
	digits := strings.Join(groups, "")
	return digits, allDigits(digits)
}
