package sqltext

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const examples = 300

// fragments are the pieces on which the dialects and their readings disagree.
var fragments = append(strings.Fields(`' " '' \ \' $$ $a$ E' U&" -- # /* */ /*! /*!99999 /*M! /*+ ; ( ) [ ] . , : := @ ? $1 1e0 订
	SELECT WITH AS INTO FOR UPDATE DELETE DROP BEGIN END IF THEN CREATE TRIGGER PROCEDURE EXPLAIN PRAGMA sleep( pg_sleep(`), "`", " ", " ", "\n", "\r")

var noise = rapid.Map(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 12), func(parts []string) string { return strings.Join(parts, "") })

// forNoise checks a property on the same examples in every run.
func forNoise(check func(d *Dialect, text string)) {
	for seed := range examples {
		text := noise.Example(seed)
		for _, d := range dialects {
			check(d, text)
		}
	}
}

func TestQuotedTextIsInert(t *testing.T) {
	forNoise(func(d *Dialect, text string) {
		if d == MaxCompute {
			text = strings.ReplaceAll(text, `\`, "") // which no name may hold
		}
		literal := strings.ReplaceAll(text, "'", "''")
		quote := `"`
		if d != SQLite {
			literal = strings.ReplaceAll(literal, `\`, `\\`)
		}
		if d == MySQL || d == MaxCompute {
			quote = "`"
		}
		name := quote + strings.ReplaceAll(text, quote, quote+quote) + quote
		comment := strings.NewReplacer("\n", "", "\r", "").Replace(text)
		sql := "SELECT '" + literal + "' AS " + name + " -- " + comment
		require.NoError(t, d.CheckRead(sql), "%s: %q", d.name, sql)
	})
}

func TestWriteAfterAnyReadIsRefused(t *testing.T) {
	for _, c := range corpus(t) {
		if d := dialectOf(t, c.Dialect); c.Want == "allow" && !strings.Contains(c.SQL, "not closed") {
			require.Error(t, d.CheckRead(c.SQL+"\n;DELETE FROM t"), c.SQL)
		}
	}
}

func TestCommentsAndCaseChangeNothing(t *testing.T) {
	gaps := rapid.SampledFrom([]string{" ", "\n", "\t\f", " /* ' ; */ ", "/**/", " -- \" into\n"})
	for sql, read := range map[string]bool{
		"WITH a ( n ) AS ( SELECT 1 ) SELECT * FROM a ORDER BY n":   true,
		"EXPLAIN SELECT replace ( a , 1 , 2 ) FROM t ;":             true,
		"WITH a AS ( SELECT 1 ) , b AS ( DELETE FROM t ) SELECT 1":  false,
		"SELECT * FROM ( SELECT * FROM t FOR UPDATE ) s WHERE true": false,
		"SELECT a INTO b FROM t":                                    false,
	} {
		respelt := rapid.Custom(func(t *rapid.T) string {
			var b strings.Builder
			for word := range strings.FieldsSeq(sql) {
				if rapid.Bool().Draw(t, "lower") {
					word = strings.ToLower(word)
				}
				b.WriteString(gaps.Draw(t, "gap") + word)
			}
			return b.String()
		})
		for seed := range examples / 10 {
			for _, d := range dialects {
				text := respelt.Example(seed)
				require.Equal(t, read, d.CheckRead(text) == nil, "%s: %q", d.name, text)
			}
		}
	}
}

func TestInvariantsOnNoise(t *testing.T) {
	forNoise(func(d *Dialect, text string) {
		for _, start := range []string{"", "SELECT ", "CREATE PROCEDURE p() "} {
			checkReadInvariants(t, d, start+text)
			checkSplitInvariants(t, d, start+text)
		}
	})
}

// checkReadInvariants requires a refusal to be complete, and a read to be one
// harmless statement to Split too.
func checkReadInvariants(t *testing.T, d *Dialect, sql string) {
	t.Helper()
	names := slices.Collect(d.Names(sql))
	if err := d.CheckRead(sql); err != nil {
		var r *Refusal
		require.ErrorAs(t, err, &r)
		require.True(t, r.Reason != "" && r.Hint != "" && r.Line > 0 && r.Column > 0, "%q: %+v", sql, r)
		return
	}
	require.NotEmpty(t, names)
	statements, err := d.Split(sql)
	if err != nil || strings.Contains(sql, "!") {
		return // Split also judges parameters, and keeps comments that other servers run.
	}
	require.Len(t, statements, 1, "%s: %q", d.name, sql)
	require.Equal(t, Transactional, statements[0].Kind, "%s: %q", d.name, sql)
}

// checkSplitInvariants requires the statements to be pieces of the script, in
// order, that do not divide any further.
func checkSplitInvariants(t *testing.T, d *Dialect, sql string) {
	t.Helper()
	statements, err := d.Split(sql)
	if err != nil {
		var r *Refusal
		require.ErrorAs(t, err, &r)
		return
	}
	rest := sql
	for _, s := range statements {
		var found bool
		_, rest, found = strings.Cut(rest, s.Text)
		require.True(t, found && s.Text != "" && s.Text == strings.Trim(s.Text, blanks), "%s: %q", d.name, sql)
		if again, err := d.Split(s.Text); err == nil && !strings.HasSuffix(s.Text, "--") {
			require.Len(t, again, 1, "%s: %q", d.name, sql)
			require.Equal(t, s.Text, again[0].Text, "%s: %q", d.name, sql)
		}
	}
}

func fuzz(f *testing.F, check func(*testing.T, *Dialect, string)) {
	for i, c := range corpus(f) {
		if i%4 == 0 {
			f.Add(c.SQL)
		}
	}
	f.Add("CREATE PROCEDURE p() l: BEGIN DECLARE EXIT HANDLER FOR 1, 2 BEGIN END; IF a THEN REPEAT DO 1; UNTIL b END REPEAT; END IF; END; END")
	f.Add("CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW BEGIN SELECT ?1, $2; END; CREATE FUNCTION f() BEGIN ATOMIC SELECT 1; END")
	f.Fuzz(func(t *testing.T, sql string) {
		for _, d := range dialects {
			check(t, d, sql)
		}
	})
}

func FuzzCheckRead(f *testing.F) { fuzz(f, checkReadInvariants) }

func FuzzSplit(f *testing.F) { fuzz(f, checkSplitInvariants) }
