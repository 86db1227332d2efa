package sqltext

import "strings"

// commentMark scans the comment that c opens or closes, if it does.
func (s *scanner) commentMark(c byte) bool {
	switch next := s.byteAt(s.pos + 1); {
	case c == '-' && next == '-':
		if after := s.byteAt(s.pos + 2); s.spacedDashes && after > ' ' && after != 0x7f {
			return false
		}
		s.pos = s.lineEnd(s.pos)
	case c == '/' && next == '*':
		s.blockComment()
	case c == '*' && next == '/' && s.comment >= 0:
		s.comment = -1
		s.pos += 2
	default:
		return false
	}
	return true
}

func (t *text) lineEnd(i int) int {
	if n := strings.IndexAny(t.sql[i:], t.lineEnds); n >= 0 {
		return i + n
	}
	return len(t.sql)
}

func (s *scanner) blockComment() {
	levels := 1
	if s.activeComments {
		mark, ok := s.flavor.readMark(s.sql[s.pos:])
		switch {
		case ok && s.runs(mark):
			s.comment = s.pos
			s.pos += mark.length
			return
		case ok && s.version != stripped:
			levels = 2 // a server that skips such a comment lets it hold another
		case s.byteAt(s.pos+2) == '+':
			s.hints = append(s.hints, s.pos)
		}
	}
	s.skipComment(levels)
}

// skipComment passes a block comment in which comments nest to the given
// number of levels, or to any if the dialect says so.
func (s *scanner) skipComment(levels int) {
	sql, depth := s.sql, 1
	for i := s.pos + 2; i+1 < len(sql); i++ {
		switch {
		case sql[i] == '*' && sql[i+1] == '/':
			i++
			if depth--; depth == 0 {
				s.pos = i + 1
				return
			}
		case sql[i] == '/' && sql[i+1] == '*' && (s.nestedComments || depth < levels):
			if depth++; depth > maxDepth {
				s.fail(ruleTooDeep, i, "nesting")
				return
			}
			i++
		}
	}
	if s.openComments {
		s.pos = len(sql)
		return
	}
	s.fail(ruleUnclosed, s.pos, "the comment")
}
