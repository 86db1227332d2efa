package textindex

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"
)

// Segment is the postings of up to 65,536 documents of one field, packed for a
// store that keeps them on disk. A search reads one block for each term.
type Segment struct {
	// Lengths has the number of tokens in each document.
	Lengths []uint16
	// Blocks each hold entries of a key, a count of documents, a size and that
	// many bytes of postings.
	Blocks [][]byte
}

// Block returns which of a segment's blocks would hold the key.
func (k Key) Block(blocks int) int { return int(uint64(k) * uint64(blocks) >> keyBits) }

const (
	docBits = 64 - keyBits
	maxDocs = 1 << docBits
	// fullSegment is the number of keys at which a segment ends. It bounds a
	// builder's memory at 16 bytes for each.
	fullSegment = 1 << 20
	// keysPerBlock makes a block of about a kilobyte, apart from common terms.
	keysPerBlock = 96
	keyBytes     = keyBits / 8
)

// Builder makes segments. Its zero value is ready to use.
type Builder struct {
	entries, spare []uint64 // a key above a document
	keys           []Key
	packed         []byte
	lengths        []uint16
	length         int
}

// Add puts text in the current document.
func (b *Builder) Add(text string) {
	var tokens int
	b.keys, tokens = AppendKeys(b.keys[:0], text)
	b.length += tokens
	if free := cap(b.entries) - len(b.entries); free < len(b.keys) {
		// Growing by a quarter, as append does, would leave four times the garbage.
		b.entries = slices.Grow(b.entries, max(len(b.keys), min(3*len(b.entries), fullSegment+1024-len(b.entries))))
	}
	for _, key := range b.keys {
		b.entries = append(b.entries, uint64(key)<<docBits|uint64(len(b.lengths)))
	}
}

// EndDocument starts the next document, and reports whether the segment is
// full. If so, Build must come before any more is added.
func (b *Builder) EndDocument() (full bool) {
	b.lengths, b.length = append(b.lengths, uint16(min(b.length, math.MaxUint16))), 0
	return len(b.lengths) == maxDocs || len(b.entries) >= fullSegment
}

// Fits reports whether there is room to merge so many documents and still add one.
func (b *Builder) Fits(docs int) bool {
	return len(b.lengths)+docs < maxDocs && len(b.entries) < fullSegment
}

// Merge adds the documents of s for which keep is true, in their order.
func (b *Builder) Merge(s Segment, keep []bool) {
	numbers := make([]uint64, len(s.Lengths))
	for doc, length := range s.Lengths {
		if numbers[doc] = uint64(len(b.lengths)); keep[doc] {
			b.lengths = append(b.lengths, length)
		}
	}
	for _, block := range s.Blocks {
		for key, list := range entries(block) {
			for doc, count := range list.All(len(keep)) {
				for i := 0; i < min(count, math.MaxUint16) && keep[doc]; i++ {
					b.entries = append(b.entries, uint64(key)<<docBits|numbers[doc])
				}
			}
		}
	}
}

// Build returns the segment and empties the builder. The blocks last until the
// next Build.
func (b *Builder) Build() Segment {
	b.sort()
	distinct := 0
	for i, e := range b.entries {
		if i == 0 || e>>docBits != b.entries[i-1]>>docBits {
			distinct++
		}
	}
	s := Segment{Lengths: b.lengths, Blocks: make([][]byte, min(distinct/keysPerBlock+1, math.MaxUint16))}
	packed := slices.Grow(b.packed[:0], distinct*(keyBytes+4)+len(b.entries)*3/2)
	var list []byte
	for rest, block, start := b.entries, 0, 0; len(rest) > 0; {
		key := Key(rest[0] >> docBits)
		var docs int
		list, docs, rest = appendPostings(list[:0], rest)
		if next := key.Block(len(s.Blocks)); next != block {
			block, start = next, len(packed)
		}
		packed = binary.LittleEndian.AppendUint64(packed, uint64(key))[:len(packed)+keyBytes]
		packed = append(binary.AppendUvarint(binary.AppendUvarint(packed, uint64(docs)), uint64(len(list))), list...)
		s.Blocks[block] = packed[start:]
	}
	b.entries, b.packed, b.lengths = b.entries[:0], packed, nil
	return s
}

// appendPostings packs the entries that share the first one's key. A document is
// its distance from the last, doubled, and plus one if a count follows.
func appendPostings(dst []byte, sorted []uint64) (list []byte, docs int, rest []uint64) {
	key, previous := sorted[0]>>docBits, sorted[0]>>docBits<<docBits
	for ; len(sorted) > 0 && sorted[0]>>docBits == key; docs++ {
		entry, count := sorted[0], 1
		for count < len(sorted) && sorted[count] == entry {
			count++
		}
		if gap := (entry - previous) << 1; count == 1 {
			dst = binary.AppendUvarint(dst, gap)
		} else {
			dst = binary.AppendUvarint(binary.AppendUvarint(dst, gap|1), uint64(count))
		}
		previous, sorted = entry, sorted[count:]
	}
	return dst, docs, sorted
}

// sort is a stable radix sort by key, so each key's documents stay in order.
func (b *Builder) sort() {
	const digitBits = 12
	b.spare = slices.Grow(b.spare[:0], len(b.entries))[:len(b.entries)]
	for shift := docBits; shift < 64; shift += digitBits {
		var places [1 << digitBits]int32
		for _, e := range b.entries {
			places[e>>shift%uint64(len(places))]++
		}
		sum := int32(0)
		for i, count := range places {
			places[i], sum = sum, sum+count
		}
		for _, e := range b.entries {
			place := &places[e>>shift%uint64(len(places))]
			b.spare[*place] = e
			*place++
		}
		b.entries, b.spare = b.spare, b.entries
	}
}

// Postings is the documents of a segment that hold one term.
type Postings struct {
	// Docs is their number.
	Docs int
	data []byte
}

// Find returns the postings of a key, which share the memory of its block.
func Find(block []byte, key Key) Postings {
	for other, list := range entries(block) {
		if other == key {
			return list
		}
	}
	return Postings{}
}

// entries stops at the first sign of damage.
func entries(block []byte) iter.Seq2[Key, Postings] {
	return func(yield func(Key, Postings) bool) {
		for len(block) >= keyBytes+2 {
			key := Key(binary.LittleEndian.Uint64(block) % (1 << keyBits))
			docs, rest := uvarint(block[keyBytes:])
			size, rest := uvarint(rest)
			if size > len(rest) || !yield(key, Postings{docs, rest[:size]}) {
				return
			}
			block = rest[size:]
		}
	}
}

// All yields each document with the term's count in it, for a segment of so many documents.
func (p Postings) All(docs int) iter.Seq2[int, int] {
	return func(yield func(doc, count int) bool) {
		for data, doc := p.data, 0; len(data) > 0; {
			gap, count := int(data[0]), 1
			if gap < 0x80 {
				data = data[1:]
			} else {
				gap, data = uvarint(data)
			}
			if gap&1 != 0 {
				count, data = uvarint(data)
			}
			if doc += gap >> 1; doc >= docs || !yield(doc, count) {
				return
			}
		}
	}
}

func uvarint(data []byte) (int, []byte) {
	n, size := binary.Uvarint(data)
	if size <= 0 || n > math.MaxInt32 {
		return 0, nil
	}
	return int(n), data[size:]
}
