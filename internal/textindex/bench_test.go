package textindex

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// warehouse makes 5,000 tables of 10 columns. With comments, the table and each
// column have one in Chinese.
func warehouse(comments bool) [][]string {
	random := rand.New(rand.NewPCG(1, 2))
	english := strings.Fields("customer order item price status created amount region product stock payment address")
	for len(english) < 2000 {
		word := make([]byte, 4+random.IntN(6))
		for i := range word {
			word[i] = byte('a' + random.IntN(26))
		}
		english = append(english, string(word))
	}
	chinese := strings.Fields("客户 订单 商品 价格 状态 创建 时间 金额 地区 库存 支付 地址 编号 名称 数量 退款 部门 员工 渠道 类型")
	word := func() string { return english[random.IntN(1+random.IntN(len(english)))] }
	phrase := func() string { return chinese[random.IntN(len(chinese))] + chinese[random.IntN(len(chinese))] + " " }

	docs := make([][]string, 5000)
	for i := range docs {
		var columns, notes string
		for range 10 {
			columns += word() + "_" + word() + " "
		}
		if comments {
			for range 11 {
				notes += phrase()
			}
		}
		docs[i] = []string{fmt.Sprintf("%s_%s_%d", word(), word(), i), columns, notes}
	}
	return docs
}

func BenchmarkBuild(b *testing.B) {
	for _, comments := range []bool{false, true} {
		docs := warehouse(comments)
		b.Run(fmt.Sprint("comments=", comments), func(b *testing.B) {
			for b.Loop() {
				build(docs)
			}
		})
	}
}

func BenchmarkSearch(b *testing.B) {
	x := build(warehouse(true))
	for _, query := range []string{"cust", "orderitems", "payment status of the orders by region", "客户订单的退款金额"} {
		b.Run(query, func(b *testing.B) {
			for b.Loop() {
				x.Search(query)
			}
		})
	}
}
