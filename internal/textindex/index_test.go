package textindex

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// shop holds a name, columns and a comment for each table.
var shop = [][]string{
	{"order_items", "id order_id product_id qty unit_price", "The lines of an order"},
	{"orders", "id customer_id status created_at", ""},
	{"customer_addresses", "id customer_id city postcode", "Where a customer lives"},
	{"customers", "id name email", "People who buy from the shop"},
	{"ProductCategories", "categoryID parentID title", ""},
	{"products", "id sku title categoryID", ""},
	{"stockmovements", "id warehouseid delta", ""},
	{"pmt_log", "id amt ccy", ""},
	{"dept", "id title", ""},
	{"borders", "country neighbour", "All of the places that are at the edge of the map"},
	{"cafés", "id city", ""},
	{"sales_2023", "day total", ""},
	{"sales_2024", "day total", ""},
	{"shipments", "id shipped_at carrier", ""},
	{"t_dd", "id khbh je", "订单主表，记录客户下单的金额"},
	{"t_tk", "id ddbh je", "退款记录，含订单编号和退款原因"},
	{"商品价格", "商品编号 单价 生效日期", ""},
	{"员工", "工号 姓名 部门 入职日期", "公司的所有的员工的名单"},
	{"库存", "仓库 商品编号 数量", ""},
}

func build(docs [][]string) *Index {
	x := New(3, 1, 1)
	for _, doc := range docs {
		x.Add(doc...)
	}
	return x
}

func names(docs [][]string, query string) []string {
	var found []string
	for _, hit := range build(docs).Search(query) {
		found = append(found, docs[hit.Doc][0])
	}
	return found
}

func TestBestHit(t *testing.T) {
	for query, want := range map[string]string{
		"order":                       "orders",
		"ＯＲＤＥＲＳ":                      "orders",
		"customer":                    "customers",
		"cust":                        "customers",
		"cust addr":                   "customer_addresses",
		"order items":                 "order_items",
		"OrderItem":                   "order_items",
		"orderitems":                  "order_items",
		"unitprice":                   "order_items",
		"quantity":                    "order_items",
		"product category":            "ProductCategories",
		"stock":                       "stockmovements",
		"movement":                    "stockmovements",
		"stock movement":              "stockmovements",
		"warehouses":                  "stockmovements",
		"payment amounts":             "pmt_log",
		"department":                  "dept",
		"cafe":                        "cafés",
		"sales 2024":                  "sales_2024",
		"shipping":                    "shipments",
		"what are all of the emails?": "customers",
		"订单金额":                        "t_dd",
		"退款的原因是什么":                    "t_tk",
		"商品的单价":                       "商品价格",
		"仓库里有多少商品":                    "库存",
		"入职":                          "员工",
		"仓":                           "库存",
	} {
		if found := names(shop, query); assert.NotEmpty(t, found, query) {
			assert.Equal(t, want, found[0], "%s: %v", query, found)
		}
	}
}

func TestUnrelatedDocumentsAreLeftOut(t *testing.T) {
	assert.NotContains(t, names(shop, "order"), "borders")
	assert.Equal(t, []string{"shipments"}, names(shop, "all of the carriers"))
	assert.Equal(t, []string{"t_tk"}, names(shop, "所有的退款"))
	for _, query := range []string{"", " ?! ", "zebra", "\xff"} {
		assert.Empty(t, names(shop, query), query)
	}
	assert.Empty(t, New().Search("orders"))
}

func TestStopWords(t *testing.T) {
	docs := [][]string{{"ship_from"}, {"ship_to"}, {"reply_to"}}
	assert.Equal(t, []string{"ship_to", "ship_from"}, names(docs, "ship to"))
	assert.Equal(t, []string{"ship_from"}, names(docs, "from"))
}

func TestCommonExactMatchBeatsRarePartialMatch(t *testing.T) {
	docs := [][]string{{"portfolio"}, {"port"}, {"port"}, {"port"}}
	assert.Equal(t, []string{"port", "port", "port", "portfolio"}, names(docs, "port"))
}

func TestRunTogetherNames(t *testing.T) {
	docs := [][]string{{"orders"}, {"items"}, {"order_items"}, {"orderitems"}}
	assert.Equal(t, []string{"orderitems", "order_items"}, names(docs, "orderitems")[:2])
	assert.Equal(t, []string{"order_items", "orderitems"}, names(docs, "order items")[:2])
}

func TestFieldWeights(t *testing.T) {
	x := New(0.5, 0, 2)
	assert.Equal(t, 0, x.Add("apple"))
	assert.Equal(t, 1, x.Add("", "apple"))
	assert.Equal(t, 2, x.Add("", "", "apple"))
	assert.Equal(t, 3, x.Add("", "", "", "apple"))
	assert.Equal(t, 4, x.Add())

	var order []int
	for _, hit := range x.Search("apple") {
		order = append(order, hit.Doc)
	}
	assert.Equal(t, []int{2, 3, 0}, order)
}

func TestOneFieldScoresAsBM25(t *testing.T) {
	x := New()
	x.Add("red red fox")
	x.Add("hen")
	hits := x.Search("red")
	require.Len(t, hits, 1)
	// ln 2 × 2 × 2.2 / (2 + 1.2 × (0.25 + 0.75 × 3/2))
	assert.InDelta(t, 0.835575, hits[0].Score, 1e-6)
}

func TestLongQueryIsCut(t *testing.T) {
	assert.Empty(t, names(shop, strings.Repeat("zebra ", maxQueryTokens)+"orders"))
}

func TestConcurrentSearches(t *testing.T) {
	const query = "cust orderitems 订单"
	want := build(shop).Search(query)
	x := build(shop)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() { assert.Equal(t, want, x.Search(query)) })
	}
	wg.Wait()
}
