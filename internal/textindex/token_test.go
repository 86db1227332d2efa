package textindex

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTokens(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "",
		"_-. \xff\x00":           "",
		"shop.order_items":       "shop order items",
		"orderItems ORDER_ITEMS": "order items order items",
		"HTTPServer userIDs":     "http server user ids",
		"address2 sales2024Q1":   "address 2 sales 2024 q 1",
		"Café Cafe\u0301 Straße": "cafe cafe strasse",
		"ＯｒｄｅｒＩＤ１２":              "order id 12",
		"ДатаЗаказа":             "дата заказа",
		"订单表":                    "订 订单 单 单表 表",
		"用户ID，金额":                "用 用户 户 id 金 金额 额",
		"订 单":                    "订 单",
		"ﾃﾞｰﾀ":                   "テ テー ー ータ タ",
		"주문":                     "주 주문 문",
	} {
		var got []string
		for token := range Tokens(text) {
			got = append(got, token.Text)
		}
		assert.Equal(t, want, strings.Join(got, " "), text)
	}
}

func TestInflectionsShareATerm(t *testing.T) {
	for _, group := range []string{
		"order orders ordered ordering", "category categories", "city cities", "movie movies",
		"address addresses addressed", "status statuses", "alias aliases", "tax taxes taxed", "batch batches",
		"ship ships shipped shipping", "price prices priced pricing", "create created creating",
		"cancel canceled cancelled", "bill billed billing", "copy copies copied", "add added",
		"use uses used using", "issue issues issued", "id ids", "sku skus", "key keys", "fee fees",
		"purchase purchases purchased", "close closed", "warehouse warehouses", "employee employees",
		"setting settings", "person people", "pay pays paid paying", "analysis analyses",
	} {
		words := strings.Fields(group)
		for _, word := range words[1:] {
			assert.Equal(t, stem(words[0]), stem(word), word)
		}
	}
	assert.Equal(t, "42", Token{"0042", Number}.Term())
	assert.Equal(t, "0", Token{"000", Number}.Term())
}

func TestDifferentWordsKeepTheirTerms(t *testing.T) {
	for a, b := range map[string]string{
		"customer": "custom", "employer": "employee", "state": "stats", "plane": "plan",
		"note": "not", "news": "new", "string": "str", "feed": "fee", "date": "data",
	} {
		assert.NotEqual(t, stem(a), stem(b), a)
	}
}
