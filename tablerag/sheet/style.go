package sheet

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/lazy"
)

// style is what a cell's format says about its meaning.
type style struct {
	// kind is Date, Time or Duration, or Empty for a plain number.
	kind Kind
	// mask is a format such as 00000 or 000-00-0000, which pads a code with zeros.
	mask string
	bold bool
}

type stylesPart struct {
	Formats []struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Fonts []struct {
		Bold *struct {
			Value string `xml:"val,attr"`
		} `xml:"b"`
	} `xml:"fonts>font"`
	Cells []struct {
		Format int  `xml:"numFmtId,attr"`
		Font   uint `xml:"fontId,attr"`
	} `xml:"cellXfs>xf"`
}

func (a *archive) readStyles(name string) ([]style, error) {
	if !a.has(name) {
		return nil, nil
	}
	var part stylesPart
	if err := unmarshalPart(a, name, &part); err != nil {
		return nil, err
	}
	custom := map[int]style{}
	for _, format := range part.Formats {
		custom[format.ID] = parseFormat(format.Code)
	}
	styles := make([]style, len(part.Cells))
	for i, xf := range part.Cells {
		s, ok := custom[xf.Format]
		if !ok {
			s.kind = builtInKind(xf.Format)
		}
		if xf.Font < uint(len(part.Fonts)) {
			b := part.Fonts[xf.Font].Bold
			s.bold = b != nil && (b.Value == "" || isTrue(b.Value))
		}
		styles[i] = s
	}
	return styles, nil
}

// builtInKind knows the formats that files use without defining, the East
// Asian and Thai ones too.
func builtInKind(id int) Kind {
	switch {
	case id == 46, id == 79:
		return Duration
	case 18 <= id && id <= 21, id == 32, id == 33, id == 45, id == 47:
		return Time
	case 14 <= id && id <= 22, 27 <= id && id <= 36, 50 <= id && id <= 58, 71 <= id && id <= 81:
		return Date
	default:
		return Empty
	}
}

var (
	formatLiterals = lazy.Regexp(`"[^"]*"|[\\_*].|general|g/通用格式|g/標準|standard`)
	formatMask     = lazy.Regexp(`^0(?:-?0)+$`)
	formatElapsed  = lazy.Regexp(`\[(h+|m+|s+)\]`)
	formatBrackets = lazy.Regexp(`\[[^\]]*\]`)
)

func parseFormat(code string) style {
	if mask := strings.TrimRight(strings.ReplaceAll(code, `\-`, "-"), "_ ;@"); len(mask) < 32 && formatMask().MatchString(mask) {
		return style{mask: mask}
	}
	code, _, _ = strings.Cut(formatLiterals().ReplaceAllString(strings.ToLower(code), ""), ";")
	if formatElapsed().MatchString(code) {
		return style{kind: Duration}
	}
	switch code = formatBrackets().ReplaceAllString(code, ""); {
	case strings.ContainsAny(code, "#?") || strings.Contains(strings.ReplaceAll(code, "s.0", "s"), "0.") || strings.HasPrefix(code, "0"):
		return style{}
	case strings.ContainsAny(code, "yd") || strings.Contains(code, "aaa"):
		return style{kind: Date}
	case strings.ContainsAny(code, "hs"):
		return style{kind: Time}
	case strings.Contains(code, "m"):
		return style{kind: Date}
	default:
		return style{}
	}
}

const (
	millisPerDay = 24 * 60 * 60 * 1000
	// lastSerial is 31 December 9999.
	lastSerial = 2_958_465
)

// apply gives a number its meaning. Times are rounded to the millisecond, which
// is all that a serial number holds.
func (s style) apply(n float64, date1904 bool) Value {
	if s.mask != "" && n >= 0 && n < 1e15 && n == math.Trunc(n) {
		return Value{Kind: Text, Text: fillMask(s.mask, int64(n))}
	}
	if s.kind == Empty || math.Abs(n) >= lastSerial+1 || n < 0 && s.kind == Date {
		return Value{Kind: Number, Number: n}
	}
	millis := int64(math.Round(math.Abs(n) * millisPerDay))
	days := int(millis / millisPerDay)
	switch {
	case n < 0:
		return Value{Kind: Duration, Text: "-" + clock(millis, 1)}
	case s.kind == Duration:
		return Value{Kind: Duration, Text: clock(millis, 1)}
	case days == 0 && (s.kind == Time || !date1904):
		return Value{Kind: Time, Text: clock(millis, 2)}
	}
	text := serialDate(days, date1904)
	if millis %= millisPerDay; millis > 0 {
		text += "T" + clock(millis, 2)
	}
	return Value{Kind: Date, Text: text}
}

// fillMask puts the digits of n in the places of a mask's zeros, and any more before them.
func fillMask(mask string, n int64) string {
	text := []byte(mask)
	for i := len(text) - 1; i >= 0; i-- {
		if text[i] == '0' {
			text[i], n = '0'+byte(n%10), n/10
		}
	}
	if n > 0 {
		return strconv.FormatInt(n, 10) + string(text)
	}
	return string(text)
}

var isoDuration = lazy.Regexp(`^(-?)P(?:(\d+)D)?(?:T((?:[\d.]+[HMS])+))?$`)

// applyISO reads a cell of strict OOXML, which has a date, time or duration as
// text, and gives what its serial number would have.
func (s style) applyISO(text string, date1904 bool) Value {
	const day = 24 * time.Hour
	if m := isoDuration().FindStringSubmatch(text); m != nil {
		if span, err := time.ParseDuration(strings.ToLower(m[3]) + "0s"); err == nil {
			days := float64(atoi(m[2])) + float64(span)/float64(day)
			if m[1] != "" {
				days = -days
			}
			if s.kind != Time || days >= 1 {
				s = style{kind: Duration}
			}
			return s.apply(days, date1904)
		}
	}
	// A time may be alone, or on the day from which serial numbers count.
	dayZero := []string{"", "T", "1899-12-30T", "1899-12-31T"}
	if s.kind != Time && s.kind != Duration {
		s, dayZero = style{kind: Time}, dayZero[:2]
	} else if date1904 {
		dayZero = append(dayZero, "1904-01-01T")
	}
	for _, start := range dayZero {
		rest, ok := strings.CutPrefix(strings.TrimSuffix(text, "Z"), start)
		if t, err := time.Parse(time.TimeOnly, rest); ok && err == nil {
			return s.apply(float64(t.Sub(t.Truncate(day)))/float64(day), date1904)
		}
	}
	if d, ok := parseDate(text); ok {
		return Value{Kind: Date, Text: d.iso(false)}
	}
	return Value{Kind: Text, Text: text}
}

func serialDate(days int, date1904 bool) string {
	// The 1900 system counts a 29 February 1900, which never was.
	const leapDay = 60
	switch {
	case date1904:
		days += 1462
	case days == leapDay:
		return "1900-02-29"
	case days < leapDay:
		days++
	}
	return time.Date(1899, time.December, 30+days, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

func clock(millis int64, hourDigits int) string {
	text := fmt.Sprintf("%0*d:%02d:%02d", hourDigits, millis/3_600_000, millis/60_000%60, millis/1000%60)
	if millis%1000 != 0 {
		text += fmt.Sprintf(".%03d", millis%1000)
	}
	return text
}
