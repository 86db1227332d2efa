package sheet

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/sluice/sluice/internal/lazy"
)

// writtenDate is a date as somebody wrote it.
type writtenDate struct {
	year, month, day int
	// swappable says that month and day were both in digits before the year.
	// They hold the first and the second, and may belong the other way round.
	swappable bool
	shortYear bool
	// clock is empty, or the time of day and any zone in ISO form.
	clock string
}

// valid reports whether the date exists.
func (d writtenDate) valid(dayFirst bool) bool {
	month, day := d.parts(dayFirst)
	return 1 <= month && month <= 12 && day >= 1 && time.Date(d.year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() == day
}

func (d writtenDate) parts(dayFirst bool) (month, day int) {
	if d.swappable && dayFirst {
		return d.day, d.month
	}
	return d.month, d.day
}

func (d writtenDate) iso(dayFirst bool) string {
	month, day := d.parts(dayFirst)
	text := fmt.Sprintf("%04d-%02d-%02d", d.year, month, day)
	if d.clock == "" || d.clock == "00:00:00" {
		return text
	}
	return text + "T" + d.clock
}

var (
	clockPattern = lazy.Regexp(`(?i)(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)? ?([AP]M)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$`)
	months       = func() map[string]int {
		names := map[string]int{"sept": 9}
		for m := time.January; m <= time.December; m++ {
			name := strings.ToLower(m.String())
			names[name], names[name[:3]] = int(m), int(m)
		}
		return names
	}()
)

// parseDate reads a whole date, in digits or with an English month, and any time after it.
func parseDate(text string) (d writtenDate, ok bool) {
	const shortest, longest = len("1/1/24"), 48
	if len(text) < shortest || len(text) > longest || !strings.ContainsFunc(text, unicode.IsDigit) {
		return d, false
	}
	if text = respell(narrow(text)); strings.Contains(text, ":") {
		if text, d.clock, ok = cutClock(text); !ok {
			return d, false
		}
	}
	var parts [3]string
	count := 0
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("-/., 年月日년월일", r) }) {
		if count == len(parts) {
			return d, false
		}
		parts[count] = part
		count++
	}
	year, month, day := parts[2], parts[0], parts[1]
	switch first, second := months[strings.ToLower(parts[0])], months[strings.ToLower(parts[1])]; {
	case count < len(parts) || !unicode.IsDigit(rune(text[0])) && first == 0:
		return d, false
	case first > 0:
		month = strconv.Itoa(first)
	case len(parts[0]) == 4 && allDigits(parts[0]):
		year, month, day = parts[0], parts[1], parts[2]
		if second > 0 {
			month = strconv.Itoa(second)
		} else if !joinedAsDate(text, true) {
			return d, false
		}
	case second > 0:
		month, day = strconv.Itoa(second), parts[0]
	default:
		// 1.2.10 is a version, and 3-1-12 a record of wins and losses.
		if !joinedAsDate(text, false) || len(year) == 2 && !strings.Contains(text, "/") && len(text) < len("01.02.24") {
			return d, false
		}
		d.swappable = true
	}
	for _, suffix := range [...]string{"st", "nd", "rd", "th"} {
		day = strings.TrimSuffix(day, suffix)
	}
	if !allDigits(year+month+day) || len(month) > 2 || len(day) > 2 || len(year) != 4 && len(year) != 2 {
		return d, false
	}
	d.year, d.month, d.day = atoi(year), atoi(month), atoi(day)
	if d.shortYear = len(year) == 2; d.shortYear {
		// As in Excel, these are the years from 1930 to 2029.
		d.year = 1930 + (d.year+70)%100
	}
	return d, d.valid(false) || d.valid(true)
}

var (
	weekday     = lazy.Regexp(`^(?i:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?)\.?,? +(.)| ?(?:星期|周)[一二三四五六日天]`)
	runTogether = lazy.Regexp(`^(\d\d?)([A-Za-z]{3})(\d{4})(?::|$)`)
	hanClock    = lazy.Regexp(`日 ?(\d\d?)[时時:](\d\d)(?:[分:](\d\d)秒?|分)?$`)
)

// respell drops the day of the week, and parts 15JAN2024 and 10时30分 as usual.
func respell(text string) string {
	switch {
	case strings.Contains(text, "日"):
		text = weekday().ReplaceAllString(text, "")
		return strings.TrimSuffix(hanClock().ReplaceAllString(text, "日 $1:$2:$3"), ":")
	case strings.IndexByte("MTWFS", text[0]) >= 0 && strings.Contains(text, " "):
		return weekday().ReplaceAllString(text, "$1")
	case isDigit(rune(text[0])) && len(text) >= len("1JAN2024") && text[2] >= 'A' && text[3] >= 'A':
		return strings.TrimSpace(runTogether().ReplaceAllString(text, "$1 $2 $3 "))
	}
	return text
}

// joinedAsDate reports whether three numbers have the same mark between them.
func joinedAsDate(text string, yearFirst bool) bool {
	return strings.Count(text, "-") == 2 || strings.Count(text, "/") == 2 || strings.Count(strings.TrimSuffix(text, "."), ".") == 2 ||
		yearFirst && strings.ContainsAny(text, "年년")
}

func cutClock(text string) (date, clock string, ok bool) {
	m := clockPattern().FindStringSubmatch(text)
	if m == nil {
		return "", "", false
	}
	hour, second := atoi(m[1]), cmp.Or(m[3], "00")
	if m[5] != "" {
		if hour > 12 {
			return "", "", false
		}
		if hour %= 12; strings.EqualFold(m[5], "PM") {
			hour += 12
		}
	}
	fraction := m[4]
	if strings.Trim(fraction, ".0") == "" {
		fraction = ""
	}
	zone := strings.Replace(strings.ToUpper(m[6]), "UTC", "Z", 1)
	return text[:len(text)-len(m[0])], fmt.Sprintf("%02d:%s:%s%s%s", hour, m[2], second, fraction, zone), hour < 24 && m[2] < "60" && second < "60"
}

// atoi is for digits that have been checked.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
