package sheet

import (
	"strings"

	"github.com/sluice/sluice/internal/lazy"
)

// declaredSeparator reads a first line such as "sep=;", which Excel does not
// show or count as a row.
func declaredSeparator(text string) (separator byte, next int) {
	const size = len("sep=;")
	if len(text) <= size || !strings.EqualFold(text[:size-1], "sep=") || !strings.ContainsAny(text[size-1:size], ",;\t|:^~") {
		return 0, 0
	}
	for _, end := range []string{"\r\n", "\n", "\r"} {
		if strings.HasPrefix(text[size:], end) {
			return text[size-1], size + len(end)
		}
	}
	return 0, 0
}

// commaColumn matches a heading over numbers that may have a decimal comma.
var commaColumn = lazy.Regexp(`^[^,;\t|\r\n]*\pL[^,;\t|\r\n]*(?:[\r\n]+-?[\d.]+(?:,\d+)?)+[\r\n]*$`)

// guessSeparator picks the one that gives the most records of one width. In a
// tie a comma loses, since commas are common inside values.
func guessSeparator(text string, isTSV bool) byte {
	const sampleBytes, startBytes = 1 << 20, 2 << 10
	text = text[:min(len(text), sampleBytes)]
	firstLine, _, _ := strings.Cut(text, "\n")
	if isTSV && (strings.Contains(text, "\t") || !strings.ContainsAny(firstLine, ",;|")) {
		return '\t'
	}
	if commaColumn().MatchString(strings.TrimRight(text[:min(len(text), startBytes)], ",-")) {
		return ';'
	}
	best, bestScore := byte(','), 0
	for _, separator := range []byte("\t;,|") {
		if strings.IndexByte(text, separator) < 0 {
			continue
		}
		if score := rateSeparator(text, separator); score > bestScore {
			best, bestScore = separator, score
		}
	}
	return best
}

// rateSeparator gives two points for each record of the commonest width, and
// takes up to half away for quotation marks that it leaves out of place. One
// that accounts for all the marks beats any that does not.
func rateSeparator(text string, separator byte) int {
	const sampleRecords = 200
	s := fields{text: text, separator: separator}
	widths, records, quotes, score := map[int]int{}, 0, 0, 0
	for width := 1; s.at < len(text) && records < sampleRecords; width++ {
		f, err := s.next()
		if err != nil {
			break
		}
		if !f.quoted && strings.Contains(text[f.start:f.end], `"`) {
			s.strayQuotes++
		}
		if f.quoted && (width > 1 || !f.last) {
			quotes++
		}
		if !f.last {
			continue
		}
		if width > 1 {
			widths[width]++
			score = max(score, 2*widths[width])
		}
		if width > 1 || f.start < f.end {
			records++
		}
		width = 0
	}
	// One column of text may have a few of any mark in it.
	if separator != ',' && score < min(records, 6) {
		return 0
	}
	if quotes > 0 && s.strayQuotes == 0 {
		return score + 2*sampleRecords
	}
	return score - min(s.strayQuotes, score/2)
}

// escapesWithBackslash reports whether the text reads cleanly only if \" is a
// quotation mark, as MySQL, Spark and R write one.
func escapesWithBackslash(text string, separator byte) bool {
	isClean := func(backslashes bool) bool {
		s := fields{text: text, separator: separator, backslashes: backslashes}
		for s.at < len(text) && s.strayQuotes == 0 {
			if _, err := s.next(); err != nil {
				return false
			}
		}
		return s.strayQuotes == 0
	}
	return strings.Contains(text, `\"`) && !isClean(false) && isClean(true)
}
