package sheet

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

func TestSpellingsGiveTheCleanResult(t *testing.T) {
	const want = "'Zürich, ZH'|1234.5|2024-01-31|true\n'Köln'|-20.25|2024-02-03|false"
	for name, text := range map[string]string{
		"clean":       "city,n,day,ok\n\"Zürich, ZH\",1234.5,2024-01-31,true\nKöln,-20.25,2024-02-03,false\n",
		"German":      "city;n;day;ok\r\nZürich, ZH;1.234,5;31.01.2024;TRUE\r\nKöln;-20,25;03.02.2024;FALSE\r\n",
		"French":      "\uFEFFcity;n;day;ok\rZürich, ZH;1\u202F234,5;31/01/2024;true\rKöln;−20,25;03/02/2024;false",
		"American":    "city\tn\tday\tok\nZürich, ZH\t1,234.50\t1/31/2024\tTrue\nKöln\t(20.25)\t2/3/2024 12:00 AM\tFalse\n\n\n",
		"Swiss":       "sep=;\ncity;n;day;ok;\nZürich, ZH;1'234.5;31 Jan 2024;true;\nKöln;20.25-;February 3rd, 2024;false;\n;;;;\n",
		"Chinese":     "city|n|day|ok\nZu\u0308rich, ZH|１２３４．５|2024年1月31日|true\nKöln|-2.025e1|2024/2/3|false\n",
		"spaced":      "city , n , day , ok\n \"Zürich, ZH\" , $1234.5 , 31-Jan-2024 , true\n   \nKöln\x00, -$20.25, 2024.02.03, false\n",
		"comma twice": "city,n,day,ok\r\r\n\"Zürich, ZH\",\"1234,5\",2024-01-31,true\r\r\nKöln,\"-20,25\",2024-02-03,false\r\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			table := onlyTable(t, "t.CSV", []byte(text))
			assert.Equal(t, want, values(table))
			for i, kind := range []Kind{Text, Number, Date, Bool} {
				assert.Equal(t, kind, table.Columns[i].Kind)
				assert.Empty(t, table.Columns[i].Warnings)
			}
		})
	}
}

func TestColumnsAreTypedWithoutLoss(t *testing.T) {
	for _, c := range []struct{ name, cells, want, warning string }{
		{"n", "007 12", "'007' '12'", ""},
		{"n", "12345678901234567890 1", "'12345678901234567890' '1'", ""},
		{"n", "9007199254740993 1", "'9007199254740993' '1'", ""},
		{"n", "0.12345678901234567891 1", "'0.12345678901234567891' '1'", ""},
		{"n", "0.30000000000000004 1", "0.30000000000000004 1", ""},
		{"n", "+4712345678 +4787654321", "'+4712345678' '+4787654321'", ""},
		{"n", "192.168.100.200 192.168.100.201", "'192.168.100.200' '192.168.100.201'", ""},
		{"n", "12E345 12E3", "'12E345' '12E3'", ""},
		{"n", `="007" ="008"`, "'007' '008'", ""},
		{"n", "1 2 3 4 5 A6", "'1' '2' '3' '4' '5' 'A6'", ""},
		{"n", "1 n/a #DIV/0! 2", "1 'n/a' '#DIV/0!' 2", ""},
		{"n", "1 2 lots", "'1' '2' 'lots'", "mixes numbers"},
		{"n", "1,234 5,678", "'1,234' '5,678'", `"1,234" in B2 may be for decimals or thousands`},
		{"n", "1,234 5,6", "1.234 5.6", ""},
		{"n", "1.234 1.234.567", "1234 1234567", ""},
		{"n", "12,34,567.5 1", "1234567.5 1", ""},
		{"n", "1,5 2.5", "'1,5' '2.5'", "some a decimal comma"},
		{"n", "7% 14.1%", "0.07 0.141", "fractions"},
		{"n", "$(12.5) $3 $- ($7)", "-12.5 3 '$-' -7", ""},
		{"n", "(3.0)% (5%) 4%", "-0.03 -0.05 0.04", "fractions"},
		{"n", "–12 3", "-12 3", ""},
		{"n", "1(2) 3(4)", "'1(2)' '3(4)'", ""},
		{"n", "$1 €2", "'$1' '€2'", "not all in $"},
		{"n", "1kg 2g", "'1kg' '2g'", "not all in kg"},
		{"version", "1.10 1.1", "'1.10' '1.1'", ""},
		{"出生年月", "1985.1 1985.10", "'1985.1' '1985.10'", ""},
		{"n", "2024.09 2024.10 2024.11 2024.12", "'2024.09' '2024.10' '2024.11' '2024.12'", ""},
		{"n", "2024.10 1999.05", "2024.1 1999.05", ""},
		{"id", "1.0 2.0", "1 2", ""},
		{"n", "01/02/2024 03/04/2024", "'01/02/2024' '03/04/2024'", `ambiguous in "01/02/2024" in B2`},
		{"n", "13/02/2024 02/13/2024", "'13/02/2024' '02/13/2024'", "The day comes first"},
		{"n", "1/31/99 2/3/24", "1999-01-31 2024-02-03", "two digits"},
		{"n", "24/01/15 24/01/16", "'24/01/15' '24/01/16'", "first or last"},
		{"n", "15/01/24 16/01/24", "2024-01-15 2024-01-16", "two digits"},
		{"n", "2024-02-30 2024-02-31", "'2024-02-30' '2024-02-31'", ""},
		{"n", "1.2.10 1.13.11", "'1.2.10' '1.13.11'", ""},
		{"n", "2024-01-31T10:00:00+02:00 2024-02-01T00:00:00Z", "2024-01-31T10:00:00+02:00 2024-02-01T00:00:00Z", ""},
		{"date", "45000 45001", "45000 45001", "may be dates"},
	} {
		t.Run(c.cells, func(t *testing.T) {
			table := onlyTable(t, "t.csv", []byte("k;"+c.name+"\n1;"+strings.ReplaceAll(c.cells, " ", "\n1;")))
			assert.Equal(t, c.want, strings.ReplaceAll(strings.TrimPrefix(values(table), "1|"), "\n1|", " "))
			if warnings := strings.Join(table.Columns[1].Warnings, " "); c.warning == "" {
				assert.Empty(t, warnings)
			} else {
				assert.Contains(t, warnings, c.warning)
			}
		})
	}
}

func TestLongDates(t *testing.T) {
	for text, want := range map[string]string{
		"Monday, January 15, 2024": "2024-01-15",
		"Mon, 15 Jan 2024 10:30":   "2024-01-15T10:30:00",
		"15JAN2024":                "2024-01-15",
		"15JAN2024:10:30:00":       "2024-01-15T10:30:00",
		"2024年1月15日 星期一":           "2024-01-15",
		"2024年1月15日 10时30分":        "2024-01-15T10:30:00",
		"2024年1月15日10:30:05":       "2024-01-15T10:30:05",
		"Sun 15":                   "'Sun 15'",
	} {
		assert.Equal(t, "1|"+want, values(onlyTable(t, "t.csv", []byte("k;day\n1;"+text))))
	}
}

func TestOneColumnSettlesAnother(t *testing.T) {
	assert.Equal(t, "2.5|1200", values(onlyTable(t, "t.csv", []byte("a;b\n2,5;1.200"))))
	assert.Equal(t, "'1,2'|1200", values(onlyTable(t, "t.csv", []byte("a,b\n\"1,2\",\"1,200\""))))
}

func TestQuotes(t *testing.T) {
	table := onlyTable(t, "t.csv", []byte("n,text\n1,\"a \"\"b\"\"\r\nc\"\n\n2,5\" nail\n3,\"Weird Al\" Yankovic\n4,\"\"\n"))
	assert.Equal(t, "1|'a \"b\"\r\nc'\n2|'5\" nail'\n3|'\"Weird Al\" Yankovic'\n4|", values(table))
	assert.Equal(t, 4, table.RowNumber(1), "rows count records and blank lines")

	for _, text := range []string{"a,b\n1,\"open\n2,x\n", "a,b\n1,\"open\n2,x\n3,\"y\"\n"} {
		_, err := readBytes(t, "t.csv", []byte(text), Options{})
		assert.ErrorContains(t, err, "cell B2: a quotation mark")
	}
}

func TestQuotesEscapedWithABackslash(t *testing.T) {
	assert.Equal(t, `'x, "y", z\'|2`, values(onlyTable(t, "t.csv", []byte("a,b\n"+`"x, \"y\", z\\",2`))))
	assert.Equal(t, `'C:\\a\'|2`, values(onlyTable(t, "t.csv", []byte("a,b\n"+`"C:\\a\",2`))))
}

func TestRowsWiderThanTheHeaderAreTold(t *testing.T) {
	table := onlyTable(t, "t.csv", []byte("name,street,n\nAnn,1 High St, Leeds,5\nBo,Oslo,6\nCy,Rome,7"))
	assert.Contains(t, strings.Join(table.Warnings, ""), "under the wrong names: 2.")
	assert.Empty(t, onlyTable(t, "t.csv", []byte("name,n,\nAnn,1,late\nBo,2,")).Warnings)
}

func TestOtherMarksInsideValues(t *testing.T) {
	assert.Equal(t, "1|'a;b;c'\n2|'d;e;f'", values(onlyTable(t, "t.csv", []byte("id,tags\n1,a;b;c\n2,d;e;f"))))
	assert.Equal(t, "'Lee, Ann'\n'Ek, Bo'", values(onlyTable(t, "t.tsv", []byte("name\nLee, Ann\nEk, Bo"))))
	assert.Equal(t, "1.5\n2.25", values(onlyTable(t, "t.csv", []byte("amount\n1,5\n2,25"))))
}

func TestEncodings(t *testing.T) {
	const text = "id,名称\n1,水壶\n"
	encode := func(e encoding.Encoding) []byte {
		data, err := e.NewEncoder().Bytes([]byte(text))
		require.NoError(t, err)
		return data
	}
	legacy := encode(simplifiedchinese.GB18030)
	for _, data := range [][]byte{legacy, []byte(text), encode(unicode.UTF8BOM), encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM))} {
		book, err := readBytes(t, "t.csv", data, Options{Encoding: "GB18030"})
		require.NoError(t, err)
		assert.Equal(t, "1|'水壶'", values(book.Tables[0]))
	}
	for _, data := range [][]byte{legacy, []byte("a\x00,\x00b\x00\n\x00"), []byte("\xEF\xBB\xBFa,\xFF")} {
		_, err := readBytes(t, "t.csv", data, Options{})
		assert.ErrorContains(t, err, "set the source's encoding")
	}
	_, err := readBytes(t, "t.csv", []byte("a,\x81\n"), Options{Encoding: "gb18030"})
	assert.ErrorContains(t, err, "not valid gb18030")
	assert.ErrorContains(t, (&Options{Encoding: "klingon"}).Validate(), `encoding "klingon" is unknown`)
}
