package textindex

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func segmentOf(docs []string) Segment {
	var b Builder
	for _, text := range docs {
		b.Add(text)
		b.EndDocument()
	}
	return b.Build()
}

func postingsOf(s Segment, key Key) map[int]int {
	return maps.Collect(Find(s.Blocks[key.Block(len(s.Blocks))], key).All(len(s.Lengths)))
}

func TestSegmentHoldsWhatWasAddedOrMerged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		docs := rapid.SliceOfN(rapid.StringMatching(`([a-e]{1,4} |[0-9]{1,2}-|水|壶){0,12}`), 0, 200).Draw(t, "docs")
		keep := rapid.SliceOfN(rapid.Bool(), len(docs), len(docs)).Draw(t, "keep")
		want := map[Key]map[int]int{}
		var kept []string
		for doc, text := range docs {
			keys, _ := AppendKeys(nil, text)
			for _, key := range keys {
				if want[key] == nil {
					want[key] = map[int]int{}
				}
				want[key][doc]++
			}
			if keep[doc] {
				kept = append(kept, text)
			}
		}
		s := segmentOf(docs)
		for key, counts := range want {
			require.Equal(t, counts, postingsOf(s, key))
		}
		var b Builder
		b.Merge(s, keep)
		require.Equal(t, segmentOf(kept), b.Build())
	})
}

func TestSegmentEndsBeforeItsNumbersDo(t *testing.T) {
	var b Builder
	for b.Add("7"); !b.EndDocument(); {
		b.Add("7")
	}
	assert.Len(t, postingsOf(b.Build(), Token{"7", Number}.Key()), maxDocs)
}

// Catalogs store these keys. If they change, so must the catalog's format version.
func TestKeysAreStable(t *testing.T) {
	keys, tokens := AppendKeys(nil, "Cafés AB-07 水壶")
	assert.Equal(t, 6, tokens)
	assert.Equal(t, []Key{0x12720ffd9b48, 0xb43c19b0e425, 0xd9464bea0208, 0x3bee85bb244a, 0x9d9b28d4950c, 0xaf708e0ac0d9, 0x96478aead9a5, 0x71de00a8c5b}, keys)
}

func TestSearchWithCountsTheStoredFieldAndNames(t *testing.T) {
	x := New(3)
	x.Add("perform")
	x.Add("williams")
	x.Add("other")
	stored := Stored{Weight: 1, Lengths: []int{1, 1, 1}, Counts: map[Key][]int{Token{"games", Word}.Key(): {0, 0, 1}}}
	var order []int
	for _, hit := range x.SearchWith("Did Williams perform in the games?", stored) {
		order = append(order, hit.Doc)
	}
	assert.Equal(t, []int{1, 0, 2}, order)
}

func FuzzDamagedBlock(f *testing.F) {
	f.Add(segmentOf([]string{"a a b", "b"}).Blocks[0])
	f.Fuzz(func(t *testing.T, block []byte) {
		for _, list := range entries(block) {
			for doc := range list.All(2) {
				require.Contains(t, []int{0, 1}, doc)
			}
		}
	})
}
