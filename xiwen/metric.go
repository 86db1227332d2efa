package xiwen

import (
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
)

// MetricQuery asks for metrics of a semantic layer. Metrics and columns go by
// name or alias, and a column also by table.column.
type MetricQuery struct {
	Metrics    []string    `json:"metrics" jsonschema:"Metrics, by name or alias."`
	Dimensions []string    `json:"dimensions,omitempty" jsonschema:"Columns to group by, as table.column or an alias. For time, use grain."`
	Filters    []Filter    `json:"filters,omitempty" jsonschema:"Conditions that must all hold."`
	TimeRange  TimeRange   `json:"timeRange,omitzero" jsonschema:"The dates to cover, on each metric's own time column."`
	Grain      Grain       `json:"grain,omitempty" enum:"day,week,month,quarter,year" jsonschema:"Group by time, in a column called period."`
	Comparison Comparison  `json:"comparison,omitempty" enum:"year_on_year,period_on_period" jsonschema:"Adds METRIC_previous, METRIC_change and METRIC_change_rate (0.1 is 10%). Needs a timeRange or a grain."`
	Order      []OrderTerm `json:"order,omitempty" jsonschema:"How to sort. Defaults to the period and the dimensions."`
	Limit      int         `json:"limit,omitempty" jsonschema:"Keep only this many rows."`
	LimitPer   []string    `json:"limitPer,omitempty" jsonschema:"Apply limit within each group of these dimensions, or of period, keeping ties. Needs an order."`
}

// Filter is a condition on a column, or on a metric of each group.
type Filter struct {
	Field    string   `json:"field" jsonschema:"A column, or one of the query's metrics to filter the groups by."`
	Operator Operator `json:"operator,omitempty" enum:"in,not_in,gt,gte,lt,lte,contains,is_null,not_null" jsonschema:"Defaults to in. not_in keeps rows that have no value."`
	Values   []Value  `json:"values,omitempty" jsonschema:"One or more for in and not_in, none for is_null and not_null, otherwise one."`
}

// Value is the text of a string, number or boolean.
type Value string

// UnmarshalJSON takes any of the three, and keeps a number's digits.
func (v *Value) UnmarshalJSON(data []byte) error {
	switch jsontext.Value(data).Kind() {
	case '"':
		return json.Unmarshal(data, (*string)(v))
	case '0', 't', 'f':
		*v = Value(data)
		return nil
	default:
		return errors.New("a filter's value must be a string, a number or a boolean")
	}
}

// Operator is the test of a [Filter]. The zero value is [In].
type Operator string

// The operators.
const (
	In       Operator = "in"
	NotIn    Operator = "not_in"
	Greater  Operator = "gt"
	AtLeast  Operator = "gte"
	Less     Operator = "lt"
	AtMost   Operator = "lte"
	Contains Operator = "contains"
	IsNull   Operator = "is_null"
	NotNull  Operator = "not_null"
)

// TimeRange runs from the start of one period to the end of another. Each is
// written 2025, 2025-Q1, 2025-01 or 2025-01-31, or is empty for no limit.
type TimeRange struct {
	From string `json:"from,omitempty" jsonschema:"The first period included: 2025, 2025-Q1, 2025-01 or 2025-01-31."`
	To   string `json:"to,omitempty" jsonschema:"The last period included, in the same forms."`
}

// Grain is a length of period.
type Grain string

// The grains. A week starts on Monday and goes by that day's date.
const (
	Day     Grain = "day"
	Week    Grain = "week"
	Month   Grain = "month"
	Quarter Grain = "quarter"
	Year    Grain = "year"
)

// Comparison names the earlier period that each value is set beside.
type Comparison string

// The comparisons.
const (
	// YearOnYear takes the same dates a year before.
	YearOnYear Comparison = "year_on_year"
	// PeriodOnPeriod takes the period before: of the grain if there is one,
	// and otherwise as long as the time range.
	PeriodOnPeriod Comparison = "period_on_period"
)

// OrderTerm sorts by one column of the result. Nulls come last.
type OrderTerm struct {
	Field      string `json:"field" jsonschema:"One of the query's metrics or dimensions, period, or a column that comparison adds."`
	Descending bool   `json:"descending,omitempty"`
}
