package sheet

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/lazy"
)

// label is how strongly a row's words say that it is a total.
type label uint8

const (
	noLabel    label = iota
	looseLabel       // "Total revenue" and "East total", but also "Total Recall"
	statLabel        // "Average", which counts only at a table's foot
	plainLabel       // "Total"
)

func (l label) mayBeTotal() bool { return l == plainLabel || l == looseLabel }

var (
	totalWords = wordSet(`total totals grandtotal subtotal subtotals sum overall overalltotal totalgeneral totalgénéral soustotal totale totaal totalt
		summe gesamt gesamtsumme gesamtergebnis zwischensumme insgesamt suma razem итого всего
		totaux toplam geneltoplam totalgeral totalegenerale eindtotaal subtotaal ogółem celkem összesen yhteensä ialt jumlah
		总数 总额 合计数 總數 共計 全部合计
		合计 总计 小计 共计 汇总 总和 总合计 合計 總計 小計 総計 計 합계 소계 총계 계`)
	// nameWords are those that may also name a firm, a place or a category.
	nameWords = wordSet(`total sum suma overall razem jumlah 計 계 总数 总额 總數`)
	statWords = wordSet(`average avg mean median min max minimum maximum count stdev 平均 平均值 均值 最大值 最小值
		平均分 最高分 最低分 平均数 中位数 标准差`)
	loosePattern = lazy.Regexp(`(?i)^(?:(?:grand |sub-?)?totals?|sum|all|summe|gesamt)\b|\b(?:sub-?)?totals?[\d\s,:*)]*$|^all$|\b(?:carried|brought) forward\b|^year[ -]to[ -]date\b|累[计計](?:$|[^折摊攤])|[过转]次页|承[前上]页|合计|总计|小计|汇总|合計|總計|小計|集計|^共 ?\d+ ?\p{Han}{1,3}$|^全[国省市县区校年部]$`)
)

func labelOf(text string) label {
	const longest = 80
	if text == "" || len(text) > longest {
		return noLabel
	}
	bare := appendBare(make([]byte, 0, longest), text)
	switch {
	case totalWords[string(bare)]:
		return plainLabel
	case statWords[string(bare)]:
		return statLabel
	case hasTotalHint(text) && loosePattern().MatchString(text):
		return looseLabel
	default:
		return noLabel
	}
}

// appendBare appends text in lower case, without its spaces, marks and brackets.
func appendBare(bare []byte, text string) []byte {
	for i, r := range text {
		if i > 0 && (r == '(' || r == '（') {
			break
		}
		if !unicode.IsSpace(r) && r != '-' && r != ':' && r != '：' && r != '*' && r != '.' {
			bare = utf8.AppendRune(bare, unicode.ToLower(r))
		}
	}
	return bare
}

// hasTotalHint spares most cells the pattern.
func hasTotalHint(text string) bool {
	for _, hint := range [...]string{"otal", "OTAL", "Sum", "sum", "SUM", "All", "ALL", "esamt", "orward", "ORWARD", "ear to", "ear-to", "页", "计", "計", "汇总", "全", "共"} {
		if strings.Contains(text, hint) {
			return true
		}
	}
	return false
}

var (
	resultPattern    = lazy.Regexp(`(?i)^(?:(?:gross|net|operating) (?:\w+ )?(?:profit|income|loss|earnings|assets)|net cash|profit(?:$| before| after| for the)|ebit(?:da)?|(?:opening|closing|beginning|ending) balance)\b`)
	hanResultPattern = lazy.Regexp(`(?:净利润|营业利润|利润总额|毛利|净额|净增加额|期[初末]余额)(?:$|[(（])`)
)

func isResultName(text string) bool {
	const longest = 120
	// Most cells are spared the patterns.
	return len(text) <= longest && (strings.IndexByte("GNOPECB", text[0]) >= 0 && resultPattern().MatchString(text) ||
		(strings.Contains(text, "利") || strings.Contains(text, "额")) && hanResultPattern().MatchString(text))
}

// totalLabel looks at the words before a line's first amount, and at the end of a
// line that starts with a number.
func (g *grid) totalLabel(l line) label {
	const reach, longestWord = 8, 16
	found, last := noLabel, len(l.cells)-1
	if c := l.cells[last]; l.cells[0].kind == Number && c.kind == Text && c.size <= longestWord && totalWords[string(appendBare(make([]byte, 0, longestWord), g.text(c)))] {
		return plainLabel
	}
	for i, c := range l.cells[:min(len(l.cells), reach)] {
		if c.kind == Text {
			found = max(found, labelOf(g.text(c)))
		} else if c.kind == Number && i > 0 {
			break
		}
	}
	return found
}
