package sqltext

import "strings"

// pattern matches a run of tokens. It is written as terms between spaces:
//
//	WORD   a keyword or a symbol
//	name   a name, however it is quoted or qualified as a system variable
//	A|B    either
//	A?     optional
//	_      any token, or a whole parenthesis
//	@      a variable
//	@@X    a system variable that starts with X
//	$      the end of the statement
//	...    any tokens, outside parentheses
//
// Matching never backtracks: an optional term takes what it can, and "..."
// stops at the first place where the terms up to the next "..." match.
type pattern [][]term

type term struct {
	choices  []choice
	optional bool
}

type choice struct {
	upper  string
	isName bool
}

func compile(source string) pattern {
	var p pattern
	for part := range strings.SplitSeq(source, "...") {
		var terms []term
		for field := range strings.FieldsSeq(part) {
			field, optional := strings.CutSuffix(field, "?")
			var choices []choice
			for c := range strings.SplitSeq(field, "|") {
				choices = append(choices, choice{upper: strings.ToUpper(c), isName: c != strings.ToUpper(c)})
			}
			terms = append(terms, term{choices, optional})
		}
		p = append(p, terms)
	}
	return p
}

func compileAll(sources ...string) []pattern {
	patterns := make([]pattern, len(sources))
	for i, source := range sources {
		patterns[i] = compile(source)
	}
	return patterns
}

// match returns the token after the match of p that starts at token i.
func (t *text) match(i int, p pattern) (int, bool) {
	end, ok := t.matchTerms(i, p[0])
	if !ok {
		return i, false
	}
	for _, terms := range p[1:] {
		for from := end; ; from = t.next(from) {
			if end, ok = t.matchTerms(from, terms); ok {
				break
			}
			if t.ends(from) {
				return i, false
			}
		}
	}
	return end, true
}

func (t *text) matches(i int, p pattern) bool {
	_, ok := t.match(i, p)
	return ok
}

// skip returns the token after p if p matches at i, and otherwise i.
func (t *text) skip(i int, p pattern) int {
	end, _ := t.match(i, p)
	return end
}

// firstMatch returns the token after the first pattern that matches, or i.
func (t *text) firstMatch(i int, patterns []pattern) int {
	for _, p := range patterns {
		if end, ok := t.match(i, p); ok {
			return end
		}
	}
	return i
}

func (t *text) matchTerms(i int, terms []term) (int, bool) {
terms:
	for _, term := range terms {
		for _, c := range term.choices {
			if after, ok := t.matchChoice(i, c); ok {
				i = after
				continue terms
			}
		}
		if !term.optional {
			return i, false
		}
	}
	return i, true
}

func (t *text) matchChoice(i int, c choice) (int, bool) {
	kind := t.kind(i)
	switch {
	case c.isName && kind == tokVariable:
		name, system := strings.CutPrefix(t.raw(i), "@@")
		return i + 1, system && equalUpper(name[strings.LastIndexByte(name, '.')+1:], c.upper)
	case c.isName:
		return i + 1, (t.isName(i) || kind == tokString && t.pragmas) && equalUpper(t.name(i), c.upper)
	case c.upper == "_":
		return t.next(i), !t.ends(i)
	case c.upper[0] == '@':
		raw := t.raw(i)
		return i + 1, kind == tokVariable && equalUpper(raw[:min(len(raw), len(c.upper))], c.upper)
	case c.upper == "$":
		return i, t.ends(i)
	}
	return i + 1, (kind == tokWord || kind >= tokOpen) && equalUpper(t.raw(i), c.upper)
}

// phrase is a pattern that a read may not hold.
type phrase struct {
	pattern pattern
	rule    *rule
}

// phraseIndex files phrases under the first byte of their first term, which
// must be one keyword or symbol.
type phraseIndex [32][]phrase

func newPhraseIndex(rules map[string]*rule) (index phraseIndex) {
	for source, r := range rules {
		index[source[0]%32] = append(index[source[0]%32], phrase{compile(source), r})
	}
	return index
}

// startingWith returns the phrases that may start with c, in either case.
func (x *phraseIndex) startingWith(c byte) []phrase { return x[c%32] }
