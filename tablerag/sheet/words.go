package sheet

import (
	"strings"
	"unicode"

	"github.com/sluice/sluice/internal/lazy"
)

func wordSet(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// look is what a cell appears to be, before its column has been typed.
type look uint8

const (
	wordLook look = iota
	voidLook      // it stands for a missing value
	numberLook
	dateLook
	boolLook
)

func (l look) typed() bool { return l >= numberLook }

var timePattern = lazy.Regexp(`(?i)^\d+:\d\d(:\d\d)?(\.\d+)?( ?[AP]M)?$`)

func (g *grid) look(c cell) look {
	switch c.kind {
	case Number:
		return numberLook
	case Bool:
		return boolLook
	case Date, Time, Duration:
		return dateLook
	case Error:
		return voidLook
	}
	text := g.text(c)
	if _, ok := parseNumeral(text); ok {
		return numberLook
	}
	if _, ok := parseBool(text); ok {
		return boolLook
	}
	if isVoid(text) {
		return voidLook
	}
	if _, ok := parseDate(text); ok || isDigit(rune(text[0])) && timePattern().MatchString(text) {
		return dateLook
	}
	return wordLook
}

func parseBool(text string) (value, ok bool) {
	value = strings.EqualFold(text, "true")
	return value, value || strings.EqualFold(text, "false")
}

var voidWords = wordSet(`na n/a n.a. n.a n.d. n.p. np nan null nil none tbd tba unknown pending missing \n inf -inf infinity -infinity
	#n/a #div/0! #ref! #name? #value! #num! #null! #spill! #calc! 无 暂无 未知 待定`)

// isVoid reports whether text is one of the ways of writing that there is no value.
func isVoid(text string) bool {
	const longest = len("-infinity")
	if len(text) > longest {
		return false
	}
	// An accountant's format shows zero as "$ -".
	rest := strings.Trim(text, "-–—―−.…?/*: ")
	return rest == "" || rest != text && isCurrency(rest) || voidWords[strings.ToLower(text)]
}

// isWithheld reports whether text is a mark such as [x] or (D), which statistics
// have in place of a figure.
func isWithheld(text string) bool {
	const longest = len("[low]")
	return len(text) <= longest && isBracketed(text) && !strings.ContainsFunc(text, unicode.IsDigit)
}

var typeWords = wordSet(`int integer long short byte bigint smallint tinyint uint int8 int16 int32 int64 uint8 uint16 uint32 uint64
	float double real decimal numeric number float32 float64 string str text char varchar nvarchar bool boolean
	date datetime time timestamp enum list array map set json object vector2 vector3 整数 整型 字符串 浮点 浮点数 布尔 文本 数值 日期`)

// isTypeWord accepts a type with its parameters too, as in varchar(20) or list,int.
func isTypeWord(text string) bool {
	text = strings.TrimLeft(text, "([")
	if end := strings.IndexAny(text, "([<,?#&@!:"); end >= 0 {
		text = text[:end]
	}
	return typeWords[strings.ToLower(text)]
}

func isBracketed(text string) bool {
	return strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") || strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") ||
		strings.HasPrefix(text, "（") && strings.HasSuffix(text, "）")
}

func hasHan(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

func endsInColon(text string) bool {
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
}

// notePattern matches the usual starts of a footnote.
var notePattern = lazy.Regexp("(?i)^(?:[*†‡©※]|```|#+ |// |(?:prepared|checked|approved|printed|generated|exported) (?:by|on)\\b|[(（]?以下空白|\\([a-z\\d]\\) |(?:notes?|sources?|nb|remarks?|注|备注|说明|来源|数据来源|单位|制表人?) ?\\d?[:：])")

// codeName matches the names of columns whose digits are not amounts.
var codeName = lazy.Regexp(`(?i)(?:^|[^a-z])(?:ids?|code|sku|zip|postcode|phone|tel|mobile|fax|ip|iban|isbn)(?:$|[^a-z])|编号|编码|代码|电话|手机|邮编`)

// versionName matches those in which 1.10 is not 1.1.
var versionName = lazy.Regexp(`(?i)(?:^|[^a-z])(?:version|ver|release|section|chapter|outline|wbs)(?:$|[^a-z])|版本`)

var dateName = lazy.Regexp(`(?i)date|day$|_at$|_on$|created|updated|joined|born|due|日期|时间`)

// yearAndMonth matches a month such as 2024.10, which as a number would be January too.
var yearAndMonth = lazy.Regexp(`^(?:19|20)\d\d\.(?:0?[1-9]|1[0-2])$`)

var periodName = lazy.Regexp(`(?i)month|period|date|月|期|时间`)

var yearName = lazy.Regexp(`(?i)^(?:(?:fiscal )?year|fy|jahr|année|año|年|年份|年度)$`)
