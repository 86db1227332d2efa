package postgres

import (
	"bytes"
	"context"
	"encoding/hex"
	"strconv"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sluice/sluice/sqlx"
)

// valueType is how to read the text of one type.
type valueType struct {
	kind sqlx.Kind
	// element is set for an array, whose elements are separated by delimiter.
	element   *valueType
	delimiter byte
	// isFloat32 tells real from double precision.
	isFloat32 bool
}

var (
	textType    = &valueType{kind: sqlx.Text}
	integerType = &valueType{kind: sqlx.Integer}
	floatType   = &valueType{kind: sqlx.Float}
	jsonType    = &valueType{kind: sqlx.JSON}
)

// builtin has every type that is not plain text, and the commonest that are.
var builtin = map[uint32]*valueType{
	pgtype.BoolOID: {kind: sqlx.Bool}, pgtype.ByteaOID: {kind: sqlx.Binary},
	pgtype.Int2OID: integerType, pgtype.Int4OID: integerType, pgtype.Int8OID: integerType, pgtype.OIDOID: integerType,
	pgtype.Float4OID: {kind: sqlx.Float, isFloat32: true}, pgtype.Float8OID: floatType,
	pgtype.JSONOID: jsonType, pgtype.JSONBOID: jsonType,
	pgtype.TextOID: textType, pgtype.VarcharOID: textType, pgtype.BPCharOID: textType, pgtype.NameOID: textType,
	pgtype.NumericOID: textType, pgtype.UUIDOID: textType, pgtype.IntervalOID: textType,
	pgtype.DateOID: textType, pgtype.TimeOID: textType, pgtype.TimestampOID: textType, pgtype.TimestamptzOID: textType,
}

// paramType is the type that p would have as a literal. A string or NULL has
// none, and takes the one that its place needs.
func paramType(p sqlx.Param) uint32 {
	switch p.Kind {
	case sqlx.NumberParam:
		if _, err := strconv.ParseInt(p.Text, 10, 32); err == nil {
			return pgtype.Int4OID
		} else if _, err := strconv.ParseInt(p.Text, 10, 64); err == nil {
			return pgtype.Int8OID
		}
		return pgtype.NumericOID
	case sqlx.BoolParam:
		return pgtype.BoolOID
	case sqlx.Unused:
		return pgtype.TextOID // the server insists on one
	default:
		return 0
	}
}

// known returns the types of oids, or nil if any has yet to be looked up.
func (p *Provider) known(oids []uint32) []*valueType {
	types := make([]*valueType, len(oids))
	for i, oid := range oids {
		if types[i] = builtin[oid]; types[i] != nil {
			continue
		}
		learned, ok := p.types.Load(oid)
		if !ok {
			return nil
		}
		types[i] = learned.(*valueType)
	}
	return types
}

// typesSQL follows domains to their base types and arrays to their elements.
const typesSQL = `WITH RECURSIVE requested(oid) AS (
  SELECT pg_catalog.unnest($1::oid[])
  UNION SELECT greatest(typbasetype, typelem) FROM pg_catalog.pg_type t JOIN requested ON t.oid = requested.oid)
SELECT t.oid, t.typbasetype, e.oid, e.typdelim
FROM requested JOIN pg_catalog.pg_type t ON t.oid = requested.oid
LEFT JOIN pg_catalog.pg_type e ON e.oid = t.typelem AND e.typarray = t.oid`

func (p *Provider) learn(ctx context.Context, oids []uint32, run func(context.Context, ...step) error) ([]*valueType, error) {
	type entry struct {
		base, element uint32
		delimiter     byte
	}
	entries := map[uint32]entry{}
	texts := make([]string, len(oids))
	for i, oid := range oids {
		texts[i] = strconv.FormatUint(uint64(oid), 10)
	}
	err := run(ctx, step{sql: typesSQL, params: []sqlx.Param{arrayParam(texts)}, row: func(cells [][]byte) bool {
		e := entry{base: uint32(number(cells[1])), element: uint32(number(cells[2]))}
		if len(cells[3]) > 0 {
			e.delimiter = cells[3][0]
		}
		entries[uint32(number(cells[0]))] = e
		return true
	}})
	if err != nil {
		return nil, err
	}
	var build func(oid uint32) *valueType
	build = func(oid uint32) *valueType {
		switch e := entries[oid]; {
		case builtin[oid] != nil:
			return builtin[oid]
		case e.base != 0:
			return build(e.base)
		case e.element != 0:
			return &valueType{element: build(e.element), delimiter: e.delimiter}
		}
		return textType
	}
	for _, oid := range oids {
		p.types.Store(oid, build(oid))
	}
	return p.known(oids), nil
}

// write adds one value to r's writer. Nil is NULL.
func (t *valueType) write(r *receiver, text []byte) {
	w := r.w
	switch {
	case text == nil:
		w.Cell(sqlx.Text, nil)
	case t.element != nil:
		scanArray(text, t.delimiter, w.BeginArray, w.EndArray, func(element []byte) { t.element.write(r, element) })
	case t.kind == sqlx.Binary:
		digits, isHex := bytes.CutPrefix(text, []byte(`\x`))
		data, err := hex.AppendDecode(r.scratch[:0], digits)
		if !isHex || err != nil {
			w.Cell(sqlx.Text, text)
			return
		}
		r.scratch = data
		w.Value(sqlx.Binary, data)
	case t.kind == sqlx.Float && r.provider.padsFloats.Load():
		if f, _ := strconv.ParseFloat(string(text), 64); t.isFloat32 { // the server's text always parses
			w.Value(t.kind, float32(f))
		} else {
			w.Value(t.kind, f)
		}
	default:
		w.Cell(t.kind, text)
	}
}
