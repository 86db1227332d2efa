package sqlx

import (
	"encoding/json"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/tool"
)

// page is a part of a list of tables. It ends where the budget of characters
// does, so that nextOffset skips nothing.
type page struct {
	Connection string   `json:"connection"`
	Schemas    []string `json:"schemas,omitempty"`
	// Tables holds the views too, and Views says which those are.
	Tables     []string          `json:"tables,omitzero"`
	Views      []string          `json:"views,omitempty"`
	Comments   map[string]string `json:"comments,omitempty"`
	Details    []json.RawMessage `json:"tableDetails,omitzero"`
	Total      int               `json:"total"`
	NextOffset int               `json:"nextOffset,omitempty"`

	offset, chars int
	cut           bool
}

// frame is room for the keys that a page gains as it is filled.
const frame = len(`,"tableDetails":[],"views":[],"comments":{},"nextOffset":1000000,"truncated":true`)

// charsOf measures one of this package's own values, which always encode.
func charsOf[T any](v T) int {
	data, _ := jsonx.Marshal(v)
	return jsonx.Chars(data)
}

// room returns the characters left for tables. Schemas get a quarter at most.
func (p *page) room() int {
	for len(p.Schemas) > 0 && charsOf(p.Schemas) > p.chars/4 {
		p.Schemas, p.cut = p.Schemas[:len(p.Schemas)*3/4], true
	}
	return p.chars - charsOf(p) - frame
}

func (p *page) names(tables []Table, withComments bool) (tool.Result, error) {
	const maxComment = 200
	room := p.room()
	p.Tables, p.Comments = make([]string, 0, len(tables)), map[string]string{}
	var encoded []byte
	for i := range tables {
		t, name, comment := &tables[i], tables[i].Name.String(), ""
		encoded = jsonx.AppendString(encoded[:0], name)
		each := jsonx.Chars(encoded) + len(",")
		size := each
		if t.isView() {
			size += each
		}
		if withComments && t.Comment != "" {
			encoded = jsonx.AppendClipped(encoded[:0], t.Comment, maxComment)
			comment, _ = jsonx.Unquote(encoded)
			size += each + jsonx.Chars(encoded) + len(",")
		}
		if room -= size; room < 0 && i > 0 {
			break
		}
		p.Tables = append(p.Tables, name)
		if t.isView() {
			p.Views = append(p.Views, name)
		}
		if comment != "" {
			p.Comments[name], p.cut = comment, p.cut || comment != t.Comment
		}
	}
	return p.result(len(p.Tables))
}

func (p *page) details(tables []Table) (tool.Result, error) {
	room := p.room()
	p.Details = make([]json.RawMessage, 0, len(tables))
	for i, t := range tables {
		t.Definition = "" // it would double each table
		encoded, err := jsonx.Marshal(t)
		if err != nil {
			return tool.Result{}, err
		}
		if room -= jsonx.Chars(encoded) + len(","); room < 0 && i > 0 {
			break
		}
		p.Details = append(p.Details, encoded)
	}
	return p.result(len(p.Details))
}

func (p *page) result(count int) (tool.Result, error) {
	if count < p.Total-p.offset {
		p.NextOffset = p.offset + count
	}
	result, err := tool.NewResult(p)
	result.Truncated = p.cut || p.NextOffset > 0
	return result, err
}

// tablePage describes one table, with as many columns from offset as fit.
func tablePage(connection string, t Table, offset, chars int) (tool.Result, error) {
	columns := t.Columns[min(offset, len(t.Columns)):]
	out := struct {
		Connection string `json:"connection"`
		Table
		NextOffset int `json:"nextOffset,omitempty"`
	}{Connection: connection, Table: t}
	out.Columns = columns
	if result, err := tool.NewResult(out); err != nil || jsonx.Chars(result.Body) <= chars {
		return result, err
	}
	out.Columns, out.Definition = nil, ""
	if offset > 0 {
		// The first page gave these.
		out.Table = Table{Name: t.Name}
	}
	room, count := chars-charsOf(out)-frame, 0
	for ; count < len(columns); count++ {
		if room -= charsOf(columns[count]) + len(","); room < 0 && count > 0 {
			out.NextOffset = offset + count
			break
		}
	}
	out.Columns = columns[:count]
	result, err := tool.NewResult(out)
	result.Truncated = out.NextOffset > 0 || offset == 0
	return result, err
}
