package maxc

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"

	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/tool"
)

// reply is the envelope of every command, with only the fields that are used.
// So describe's sample rows and maxc's advice on --force are never even decoded.
type reply struct {
	Status string `json:"status"`
	Data   struct {
		Identity struct {
			Authenticated    bool   `json:"authenticated"`
			ValidationStatus string `json:"validation_status"`
			Principal        string `json:"principal_display"`
			Project          string `json:"project"`
		} `json:"identity"`
		Tables []struct {
			Name   string `json:"table_name"`
			Schema string `json:"schema_name"`
		} `json:"tables"`
		Table      tableData `json:"table"`
		Partitions []string  `json:"partitions"`
		Sample     *rowsData `json:"sample"`
		Result     *rowsData `json:"result"`
		Pagination struct {
			HasMore bool   `json:"has_more"`
			Next    string `json:"next_cursor"`
		} `json:"pagination"`
		Analysis struct {
			Bytes jsontext.Value `json:"estimated_input_size_bytes"`
		} `json:"analysis"`
		JobID string `json:"job_id"`
		Job   struct {
			ID       string           `json:"job_id"`
			State    maxcompute.State `json:"status"`
			Progress float64          `json:"progress"`
			Reason   string           `json:"failure_reason"`
			Logview  string           `json:"logview"`
			// These are from job cancel.
			Cancelled bool             `json:"cancelled"`
			Observed  maxcompute.State `json:"job_status"`
		} `json:"job"`
	} `json:"data"`
	Metadata struct {
		Project    string  `json:"project"`
		JobID      string  `json:"job_id"`
		Logview    string  `json:"logview"`
		Scanned    float64 `json:"bytes_scanned"`
		CacheStale bool    `json:"cache_stale"`
	} `json:"metadata"`
	Error struct {
		Code       string `json:"code"`
		Message    string `json:"message"`
		InstanceID string `json:"instance_id"`
	} `json:"error"`
	Hints struct {
		Warnings []string `json:"warnings"`
	} `json:"agent_hints"`

	// text is the whole reply, in which rows are found by their offsets.
	text []byte
}

type tableData struct {
	Name             string              `json:"table_name"`
	Schema           string              `json:"schema_name"`
	Comment          string              `json:"description"`
	Type             string              `json:"table_type"`
	Created          string              `json:"created_at"`
	Updated          string              `json:"updated_at"`
	MiB              float64             `json:"size_mb"`
	Columns          []maxcompute.Column `json:"columns"`
	PartitionColumns []maxcompute.Column `json:"partition_columns"`
	Extra            struct {
		Lifecycle int `json:"lifecycle"`
	} `json:"extra_metadata"`
}

type rowsData struct {
	Rows      span                `json:"rows"`
	Columns   []maxcompute.Column `json:"schema"`
	Total     int64               `json:"row_count"`
	Partition string              `json:"applied_partition"`
}

// span is the place of a value in the reply. Rows come before their schema, and
// are too large to copy until it is known.
type span struct{ start, end int64 }

// UnmarshalJSONFrom notes where the value is.
func (s *span) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	value, err := d.ReadValue()
	*s = span{d.InputOffset() - int64(len(value)), d.InputOffset()}
	return err
}

// lenient admits the halves of surrogate pairs that Python may print.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// decode reads stdout whatever the exit code. The reply is never nil.
func decode(out output) (*reply, error) {
	r := &reply{text: quoteNonFinite(out.stdout)}
	err := json.Unmarshal(r.text, r, lenient)
	if err == nil && (r.Status == "failure" || out.exit == 0 && (r.Status == "success" || r.Status == "pending")) {
		return r, nil
	}
	// The message of a JSON error could quote a row or a token.
	return r, &tool.Error{Code: tool.Unavailable, Message: "maxc gave no reply that can be read" + out.complaint(), Hint: "Try again. If it persists, check maxc with: maxc auth whoami"}
}

// quoteNonFinite turns Python's bare NaN, Infinity and -Infinity into strings.
func quoteNonFinite(text []byte) []byte {
	var out []byte
	copied, at, inString := 0, 0, false
	for nan, infinity := indexFrom(text, 0, "NaN"), indexFrom(text, 0, "Infinity"); min(nan, infinity) < len(text); {
		start, end := nan, nan+len("NaN")
		if nan < infinity {
			nan = indexFrom(text, end, "NaN")
		} else {
			start, end = infinity, infinity+len("Infinity")
			infinity = indexFrom(text, end, "Infinity")
		}
		if inString, at = endsInString(text[at:start], inString), end; inString {
			continue
		}
		if text[start] == 'I' && start > 0 && text[start-1] == '-' {
			start--
		}
		if out == nil {
			out = make([]byte, 0, len(text)+len(text)/16)
		}
		out = append(append(out, text[copied:start]...), '"')
		out = append(append(out, text[start:end]...), '"')
		copied = end
	}
	if out == nil {
		return text
	}
	return append(out, text[copied:]...)
}

// indexFrom returns the length of text if word is not in the rest of it.
func indexFrom(text []byte, from int, word string) int {
	if n := bytes.Index(text[from:], []byte(word)); n >= 0 {
		return from + n
	}
	return len(text)
}

// endsInString reads only the last line of a stretch of JSON, since no string
// holds a line break.
func endsInString(text []byte, inString bool) bool {
	if line := bytes.LastIndexByte(text, '\n'); line >= 0 {
		text, inString = text[line:], false
	}
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			inString = !inString
		case '\\':
			i++
		}
	}
	return inString
}
