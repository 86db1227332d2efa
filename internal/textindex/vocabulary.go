package textindex

import "strings"

// termID numbers terms from zero in order of first appearance.
type termID int32

// spelling is a word as some document wrote it.
type spelling struct {
	text, stem string
	term       termID
}

// vocabulary holds the terms of a set of documents.
type vocabulary struct {
	byText map[string]termID // spares stemming a token twice
	byTerm map[string]termID
	words  []spelling
}

func (v *vocabulary) add(token Token) termID {
	if id, ok := v.byText[token.Text]; ok {
		return id
	}
	if v.byText == nil {
		v.byText, v.byTerm = map[string]termID{}, map[string]termID{}
	}
	token.Text = strings.Clone(token.Text)
	term := token.Term()
	id, ok := v.byTerm[term]
	if !ok {
		id = termID(len(v.byTerm))
		v.byTerm[term] = id
	}
	v.byText[token.Text] = id
	if token.Kind == Word {
		v.words = append(v.words, spelling{token.Text, term, id})
	}
	return id
}

func (v *vocabulary) find(token Token) (termID, bool) {
	id, ok := v.byTerm[token.Term()]
	return id, ok
}

func (v *vocabulary) hasWord(text string) bool {
	_, ok := v.find(Token{text, Word})
	return ok
}

// split cuts a run-together name into the fewest known words, at least two, or
// returns nil.
func (v *vocabulary) split(name string) []string {
	const shortest, longestName = 2, 64
	if len(name) > longestName {
		return nil
	}
	// best[i] is the split of name[i:].
	best := make([][]string, len(name)+1)
	best[len(name)] = []string{}
	for start := len(name) - shortest; start >= 0; start-- {
		for end := start + shortest; end <= len(name) && end-start < len(name); end++ {
			rest, piece := best[end], name[start:end]
			if rest != nil && (best[start] == nil || len(rest)+1 < len(best[start])) && v.hasWord(piece) {
				best[start] = append([]string{piece}, rest...)
			}
		}
	}
	return best[0]
}
