package catalog

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/sluice/sluice/tablerag/sheet"
)

// tableNames names a file's tables so that SQL needs no quotes: after the file,
// the sheet if there are several, and the folder if that name is taken.
func (b *builder) tableNames(file string, tables []*sheet.Table) []string {
	names := make([]string, len(tables))
	whole := strings.TrimSuffix(file, path.Ext(file))
	severalSheets := slices.ContainsFunc(tables, func(t *sheet.Table) bool { return t.Sheet != tables[0].Sheet })
	name := func(start string, t *sheet.Table) string {
		if severalSheets {
			return identifier(slug(start) + "_" + slug(t.Sheet))
		}
		return identifier(slug(start))
	}
	start := path.Base(whole)
	if len(tables) > 0 && b.names[name(start, tables[0])] > 0 {
		start = path.Base(path.Dir(whole)) + "/" + start
	}
	for i, t := range tables {
		names[i] = b.names.Claim(name(start, t))
	}
	return names
}

func slug(text string) string {
	const longest = 48
	words := strings.FieldsFunc(strings.ToLower(norm.NFKC.String(text)), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	})
	letters := []rune(strings.Join(words, "_"))
	return string(letters[:min(len(letters), longest)])
}

// reserved is the words that SQLite does not take as a bare name.
var reserved = strings.Fields(`add all alter and as autoincrement between case cast check collate commit constraint create cross
	current_date current_time current_timestamp default deferrable delete distinct drop else escape except exists foreign from full
	group having if in index indexed inner insert intersect into is isnull join left limit natural not nothing notnull null on or
	order outer pragma primary raise references returning right select set table then to transaction union unique update using
	values when where with parked sluice sqlite`)

func identifier(name string) string {
	name = cmp.Or(strings.Trim(name, "_"), "table")
	isSpecial := strings.HasPrefix(name, "sqlite_") || strings.HasPrefix(name, "sluice_") || strings.HasPrefix(name, "pragma_")
	if isSpecial || name[0] <= '9' || slices.Contains(reserved, name) {
		return "t_" + name
	}
	return name
}
