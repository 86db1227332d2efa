package textindex

import (
	"flag"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// check runs a property from a fixed seed, unless -rapid.seed gives another.
func check(t *testing.T, property func(*rapid.T)) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		require.NoError(t, seed.Set("1"))
	}
	rapid.Check(t, property)
}

var anyText = rapid.OneOf(
	rapid.String(),
	rapid.StringMatching(`((order|Item|cust|customer|ID|the|s|ing|订|单|的|é|07)[_ ]?){0,6}`),
)

func requireRanked(t require.TestingT, hits []Hit, docs int) {
	seen := map[int]bool{}
	for i, hit := range hits {
		require.True(t, 0 <= hit.Doc && hit.Doc < docs && !seen[hit.Doc], "hit %v", hit)
		require.True(t, hit.Score > 0 && !math.IsInf(hit.Score, 0), "hit %v", hit)
		seen[hit.Doc] = true
		if i > 0 {
			above := hits[i-1]
			require.True(t, above.Score > hit.Score || above.Score == hit.Score && above.Doc < hit.Doc, "hits %v", hits)
		}
	}
}

func requireFindsItself(t require.TestingT, x *Index, doc int, text string) {
	found := slices.ContainsFunc(x.Search(text), func(hit Hit) bool { return hit.Doc == doc })
	require.Equal(t, len(slices.Collect(Tokens(text))) > 0, found, "text %q", text)
}

func TestHitsAreRankedAndComplete(t *testing.T) {
	check(t, func(t *rapid.T) {
		docs := rapid.SliceOf(rapid.SliceOfN(anyText, 0, 4)).Draw(t, "docs")
		x := build(docs)
		requireRanked(t, x.Search(anyText.Draw(t, "query")), len(docs))
		for doc, fields := range docs {
			for _, text := range fields {
				requireFindsItself(t, x, doc, text)
			}
		}
	})
}

func TestScoresIgnoreOrderOfAdding(t *testing.T) {
	check(t, func(t *rapid.T) {
		docs := rapid.SliceOf(rapid.SliceOfN(anyText, 0, 4)).Draw(t, "docs")
		query := anyText.Draw(t, "query")
		want := map[int]float64{}
		for _, hit := range build(docs).Search(query) {
			want[len(docs)-1-hit.Doc] = hit.Score
		}
		slices.Reverse(docs)
		hits := build(docs).Search(query)
		require.Len(t, hits, len(want))
		for _, hit := range hits {
			assert.InDelta(t, want[hit.Doc], hit.Score, 1e-9)
		}
	})
}

func TestNamingStylesGiveTheSameTokens(t *testing.T) {
	check(t, func(t *rapid.T) {
		words := rapid.SliceOf(rapid.StringMatching(`[a-z]{2,8}`)).Draw(t, "words")
		snake, pascal := strings.Join(words, "_"), ""
		for _, word := range words {
			pascal += strings.ToUpper(word[:1]) + word[1:]
		}
		wide := strings.Map(func(r rune) rune { return r - 'a' + 'ａ' }, pascal)
		for _, style := range []string{pascal, wide, strings.ToUpper(snake)} {
			assert.Equal(t, slices.Collect(Tokens(snake)), slices.Collect(Tokens(style)), style)
		}
	})
}

func FuzzSearch(f *testing.F) {
	f.Add("order_items", "orderitems")
	f.Add("HTTPServers2 ＩＤｓ", "using the servers")
	f.Add("订单的金额，Cafe\u0301", "金额 \xff ǅ ﷺ")
	f.Fuzz(func(t *testing.T, text, query string) {
		for token := range Tokens(text) {
			require.NotEmpty(t, token.Term())
			require.True(t, utf8.ValidString(token.Term()), "term %q", token.Term())
		}
		x := build([][]string{{text}, {"orders", query}})
		requireRanked(t, x.Search(query), 2)
		requireFindsItself(t, x, 0, text)
	})
}
