package maxctest

import (
	"bufio"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/sluice/sluice/maxcompute"
)

type object map[string]any

type envelope struct {
	status                  string
	data, metadata, failure object
	warnings                []string
}

// bare marks the numbers that Python prints although JSON has none such.
var bare = regexp.MustCompile(`"bare:(NaN|-?Infinity)"`)

func (e *envelope) reply() Reply {
	text, err := json.MarshalIndent(object{
		"version": "2.0", "status": e.status, "data": e.data, "metadata": e.metadata, "error": e.failure,
		"agent_hints": object{"warnings": e.warnings, "next_actions": []string{"maxc query --force"}},
	}, "", "  ")
	if err != nil {
		return Failure("INTERNAL_ERROR", err.Error())
	}
	reply := Reply{Stdout: bare.ReplaceAllString(string(text), "$1") + "\n"}
	if e.status == "failure" {
		reply.Exit = max(1, map[any]int{"ARGUMENT_ERROR": 2, "PERMISSION_DENIED": 2, "SQL_ERROR": 4}[e.failure["code"]])
	}
	return reply
}

// Failure is a failure envelope. Like maxc's, it holds what looks like an empty result.
func Failure(code, message string) Reply {
	e := envelope{status: "failure", data: object{"result": object{"rows": []object{}}}, failure: object{"code": code, "message": message}}
	return e.reply()
}

// rowsOf makes an object of each row, so columns of one name collapse and the
// keys lose their order.
func rowsOf(data maxcompute.Data, binary func(string) string) []object {
	rows := make([]object, len(data.Rows))
	for i, row := range data.Rows {
		rows[i] = object{}
		for j, c := range data.Columns {
			rows[i][c.Name] = valueOf(row[j], c.Type, binary)
		}
	}
	return rows
}

func valueOf(v maxcompute.Value, declared string, binary func(string) string) any {
	switch {
	case v.Null:
		return nil
	case declared == "BINARY":
		return binary(v.Text)
	case declared == "STRING" || strings.HasPrefix(declared, "DECIMAL"):
		return v.Text
	case json.Valid([]byte(v.Text)):
		return json.RawMessage(v.Text)
	case declared == "DOUBLE":
		return "bare:" + v.Text
	}
	return v.Text
}

func latin1(data string) string {
	text, _ := charmap.ISO8859_1.NewDecoder().String(data) // every byte is a character
	return text
}

func textOrHex(data string) string {
	if utf8.ValidString(data) {
		return data
	}
	return hex.EncodeToString([]byte(data))
}

// SyntheticJob is the id of a job whose rows the executable makes up as it
// prints them, so that they take none of the test's memory.
func SyntheticJob(rows int) string { return "synthetic" + strconv.Itoa(rows) }

func printSynthetic(args []string) bool {
	a, err := parse(args)
	total, notSynthetic := strconv.Atoi(strings.TrimPrefix(a.positional, "synthetic"))
	if err != nil || notSynthetic != nil || a.command != "job result" || a.positional != SyntheticJob(total) {
		return false
	}
	w := bufio.NewWriter(os.Stdout)
	start := a.count("--cursor", 0)
	end := min(start+a.count("--max-rows", 100), total)
	fmt.Fprint(w, `{"status": "success", "data": {"result": {"rows": [`)
	for i, comma := start, ""; i < end; i, comma = i+1, "," {
		fmt.Fprintf(w, `%s
        {
          "order_id": %d,
          "buyer": "buyer-%d",
          "region": "\u534e\u4e1c",
          "amount": "%d.90",
          "ratio": %s,
          "paid_at": "2026-08-20T09:30:00+08:00"
        }`, comma, 1<<53+int64(i), i, i%1000, []string{"NaN", "0.25"}[min(i%1000, 1)])
	}
	fmt.Fprintf(w, `], "schema": [{"name": "order_id", "type": "BIGINT"}, {"name": "buyer", "type": "STRING"}, {"name": "region", "type": "STRING"},
	  {"name": "amount", "type": "DECIMAL(18,2)"}, {"name": "ratio", "type": "DOUBLE"}, {"name": "paid_at", "type": "DATETIME"}], "row_count": %d},
	  "pagination": {"has_more": %t, "next_cursor": "%d"}}}`, total, end < total, end)
	return w.Flush() == nil
}
