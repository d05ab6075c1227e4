package observable

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// word is a stretch of the text with its defanging undone.
type word struct {
	text string
	// start is where it is in the whole text. If anything was undone, offsets
	// has the place of each byte from there, and undone counts the defanged
	// characters before it.
	start           int
	offsets, undone []int32
	buffer          []byte
	// mayBeSeveral keeps each space that is beside no marker, or words would run together into a value that nobody wrote.
	mayBeSeveral bool
}

func (w *word) load(raw string, start int, mayBeDefanged bool) {
	w.text, w.start, w.offsets = raw, start, w.offsets[:0]
	if !mayBeDefanged || !needsUndoing(raw) {
		return
	}
	w.buffer, w.undone = w.buffer[:0], w.undone[:0]
	undone, followsMarker := int32(0), false
	for i := 0; i < len(raw); {
		plain, length, defanged := raw[i:i+1], 1, false
		if classes[raw[i]]&(opener|space) != 0 {
			plain, length, defanged = undo(raw[i:])
		}
		if raw[i] != ' ' {
			followsMarker = defanged
		} else if w.mayBeSeveral && !followsMarker && !startsWithMarker(raw[i+1:]) {
			plain = " "
		}
		for j := range len(plain) {
			w.buffer, w.offsets, w.undone = append(w.buffer, plain[j]), append(w.offsets, int32(i)), append(w.undone, undone)
		}
		if i += length; defanged {
			undone++
		}
	}
	w.text, w.offsets, w.undone = string(w.buffer), append(w.offsets, int32(len(raw))), append(w.undone, undone)
}

func startsWithMarker(text string) bool {
	if text == "" {
		return false
	}
	_, length := bracketed(text)
	return length > 0
}

// Most brackets and typographic marks are only punctuation.
func needsUndoing(raw string) bool {
	for i := range len(raw) {
		if classes[raw[i]]&opener != 0 {
			if plain, length, _ := undo(raw[i:]); len(plain) != length {
				return true
			}
		}
	}
	return false
}

func (w *word) span(start, end int) Span {
	if len(w.offsets) > 0 {
		start, end = int(w.offsets[start]), int(w.offsets[end])
	}
	return Span{w.start + start, w.start + end}
}

func (w *word) isDefanged(start, end int) bool {
	return len(w.offsets) > 0 && w.undone[end] > w.undone[start] || end-start > 2 && strings.ContainsAny(w.text[start+1:start+2], "xX") &&
		strings.Contains(w.text[start:min(end, start+len("hxxps://"))], "://")
}

// undo reads what starts text: the characters that it stands for, its length,
// and whether that was defanging.
func undo(text string) (plain string, length int, defanged bool) {
	if plain, length := bracketed(text); length > 0 {
		return plain, length, true
	}
	r, length := utf8.DecodeRuneInString(text)
	switch {
	case r == ' ', r == '\u00ad', r >= '\u200b' && r <= '\u200d', r == '\u2060': // invisible, or beside a marker
		return "", length, false
	case r >= '\u2010' && r <= '\u2013': // a typesetter's hyphens
		return "-", length, false
	case r == '\x1b': // a terminal's colour
		if end := strings.IndexFunc(text[:min(len(text), 20)], unicode.IsLetter); end > 0 {
			return "", end + 1, false
		}
	case strings.HasPrefix(text, `\.`), strings.HasPrefix(text, `\/`): // a pattern, and JSON
		return text[1:2], 2, text[1] == '.' && !strings.HasPrefix(text, `\..`) && !strings.HasPrefix(text, `\.\`)
	case strings.HasPrefix(text, `\[.\]`): // Markdown
		return ".", len(`\[.\]`), true
	}
	return text[:length], length, false
}

// bracketed reads a marker such as "[.]", "(dot)" or "[://]". Only a whole
// marker counts, so that nothing inside an ordinary word is ever replaced.
func bracketed(text string) (plain string, length int) {
	kind := strings.IndexByte("[({", text[0])
	if kind < 0 {
		return "", 0
	}
	end := strings.IndexByte(text[:min(len(text), len("[dot]"))], "])}"[kind])
	if end < 0 {
		return "", 0
	}
	switch inner := text[1:end]; {
	case inner == ".", inner == ":", inner == "@", inner == "/", inner == "://", inner == "//":
		return inner, end + 1
	case strings.EqualFold(inner, "dot"):
		return ".", end + 1
	case strings.EqualFold(inner, "at"):
		return "@", end + 1
	}
	return "", 0
}

func endsWithMarker(text string) bool {
	if text == "" || strings.IndexByte("])}", text[len(text)-1]) < 0 {
		return false
	}
	tail := text[max(len(text)-len("[dot]"), 0):]
	start := strings.LastIndexAny(tail, "[({")
	if start < 0 {
		return false
	}
	_, length := bracketed(tail[start:])
	return start+length == len(tail)
}

// runEnd returns the end of the run of name characters that starts at i.
func runEnd(text string, i int) int {
	for i < len(text) {
		if classes[text[i]]&(digit|letter|joiner) != 0 {
			i++
		} else if r, length := utf8.DecodeRuneInString(text[i:]); r >= utf8.RuneSelf && isAlphabetic(r) {
			i += length
		} else {
			break
		}
	}
	return i
}

// isAlphabetic takes in the letters of look-alike names, and leaves out the
// scripts that put no space before a Latin word.
func isAlphabetic(r rune) bool {
	return unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek, unicode.Armenian)
}

func runeLength(text string, i int) int {
	_, length := utf8.DecodeRuneInString(text[i:])
	return length
}
