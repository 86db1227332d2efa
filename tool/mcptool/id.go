package mcptool

import (
	"crypto/rand"
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/sluice/sluice/internal/jsonx"
)

// rawIDPrefix starts a string ID that holds the JSON of a number that is not an
// int64, which the SDK would round. It is random, so that no client's ID has it.
var rawIDPrefix = rand.Text()

// decodeID converts the JSON of a request ID with no loss.
func decodeID(raw jsontext.Value) (jsonrpc.ID, error) {
	switch raw.Kind() {
	case 0, 'n':
		return jsonrpc.ID{}, nil
	case '"':
		text, _ := jsonx.Unquote(raw)
		return jsonrpc.MakeID(text)
	case '0':
		if _, err := json.Number(raw).Int64(); err != nil {
			return jsonrpc.MakeID(rawIDPrefix + string(raw))
		}
		return jsonrpc.MakeID(json.Number(raw))
	default:
		return jsonrpc.ID{}, errors.New("id must be a string or a number")
	}
}

// encodeID is the inverse of decodeID.
func encodeID(id jsonrpc.ID) ([]byte, error) {
	if text, isString := id.Raw().(string); isString && strings.HasPrefix(text, rawIDPrefix) {
		return []byte(text[len(rawIDPrefix):]), nil
	}
	return jsonx.Marshal(id.Raw())
}

// convertCanceledID gives the params of notifications/cancelled the ID under
// which the SDK knows the request. Invalid params are left for the SDK to reject.
func convertCanceledID(params jsontext.Value) jsontext.Value {
	var fields map[string]jsontext.Value
	if jsonv2.Unmarshal(params, &fields, lenient) != nil {
		return params
	}
	id, _ := decodeID(fields["requestId"])
	text, isString := id.Raw().(string)
	if !isString {
		return params
	}
	fields["requestId"] = jsonx.AppendString(nil, text)
	converted, _ := jsonv2.Marshal(fields, lenient) // each field has just been parsed
	return converted
}
