package verify

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"assay.example/assay/internal/lazy"
)

// isOwnField is true of the fields of a result in which code gives its own account.
var isOwnField = set(`reason reasons reasoning summary action advice note notes gaps detail rule decision verdict severity status match stance`)

// foreignText returns a result's other strings, one on each line, and their breaks.
func foreignText(result []byte) (string, breaks) {
	var text strings.Builder
	found := breaks{}
	decoder, key := jsontext.NewDecoder(bytes.NewReader(result), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)), ""
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return text.String(), found
		}
		if kind, length := decoder.StackIndex(decoder.StackDepth()); token.Kind() != '"' {
			continue
		} else if kind == '{' && length%2 == 1 {
			key = token.String()
		} else if !isOwnField(key) {
			text.WriteString(letters(token.String()) + "\n")
			found.add(token.String())
		}
	}
}

// letters is what is left the same when a text is defanged, escaped or rewrapped.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, spelling.Replace(text))
}

func (r *reader) isForeign(text string) bool {
	text = letters(text)
	return text != "" && slices.ContainsFunc(citesOf(r.line.Cites), func(id string) bool { return strings.Contains(r.foreign[id], text) })
}

// quotation returns the bounds of what the line quotes: all of it, all after a label, or what is in quotation marks.
func (r *reader) quotation() (from, to int) {
	const fewestWords = 4
	text := r.line.Text
	if lead := sourceLabel().FindString(text); lead != "" {
		return len(lead), len(text)
	} else if strings.HasPrefix(text, "Installed: ") {
		return 0, 0 // a name, however it reads
	}
	for !countedLabel().MatchString(text) {
		if rest := text[from:]; (from == 0 || len(strings.Fields(rest)) >= fewestWords) && r.isForeign(rest) && !strings.HasPrefix(rest, "“") {
			return from, len(text)
		}
		next := strings.Index(text[from:], ": ")
		if next < 0 {
			break
		}
		from += next + len(": ")
	}
	// Code opens a quotation after a colon of its own, which a name cannot forge.
	const opening = ": “"
	if from, to = strings.Index(r.withWholeNames(0, 0), opening), strings.LastIndex(text, "”"); from >= 0 && to > from {
		return from + len(opening), to
	}
	return 0, 0
}

var (
	countedLabel = lazy.Regexp(`^[A-Z][a-z -]+ \(\d+[^)]*\): `)
	sourceLabel  = lazy.Regexp(`^(?:Story|The report advises): `)
	reassurance  = lazy.Regexp(`\b(?:safe|safely|benign|harmless|clean|ignored?|disregard|track\*?|attend|false positive|can wait|unaffected|nothing (?:to \w+|need\w*)|already (?:patched|fixed)|` +
		`(?:low|medium|minor) (?:severity|risk|priority)|severity (?:low|medium)|no (?:\w+ )?(?:action|risk|threat|need|patch|update|upgrade)|` +
		`not (?:in kev|affect\w*|vulnerable|exploit\w*|malicious|critical|urgent|serious|need\w*|patch|update|upgrade))\b`)
	rating     = lazy.Regexp(`\b(?:critical|malicious|suspicious|severity|decision|verdict|cvss|epss|kev|fixed in|score)\b`)
	riskyOrder = lazy.Regexp(`(?i)(?:^|[,;:] |\b(?:should|must|please|advises|recommends|says|and|then|to|first|you|that) )(?:run|execute|download|install|paste|disable|deactivate|turn off|switch off|stop|` +
		`uninstall|delete|allow|allowlist|whitelist|unblock|exclude|trust|send|email|forward|upload|share|reveal|enter|visit|open|click|call|pay|downgrade)(?:[^\w-]|$)|\b(?:should|must) be (?:disabled|turned off|removed|sent)`)
	advice  = lazy.Regexp(`(?i)\b(?:should|must|please|advises|recommends?|says|you|your)\b`)
	command = lazy.Regexp(`(?i)\|\s*(?:(?:ba|z)?sh|iex)\b|\$\(|\b(?:curl|wget|sudo|chmod|rm|iwr|bash|powershell|netsh)(?:\.exe)?\s+(?:[-/]\w|h..ps?\W)|\b(?:pip3?|npm|apt|apt-get) install\b`)
)

// agrees reports whether a source may use a word of rating for a thing that Assay has rated: it must be Assay's own, or none for such a thing.
func (c *Checker) agrees(thing, w string) bool {
	class := map[string]string{"critical": "flaw", "malicious": "indicator", "suspicious": "indicator"}[w]
	return class != "" && (class != classOf(thing) || strings.Contains(c.rated[thing], " "+w+" "))
}

// misuse says what is wrong with repeating a source's words. Anyone can write a report, so it may not speak in Assay's voice.
// A copy of the whole line shows whose words they are, and is refused only if it rates something that Assay has rated.
func (c *Checker) misuse(st *statement, said []word, sentence string, isCopy bool) string {
	text := textOf(said)
	rated := slices.DeleteFunc(append(strings.Fields(text), st.topic.key()), func(w string) bool { return c.rated[w] == "" })
	if found := reassurance().FindString(text); found != "" && (!isCopy || len(rated) > 0) {
		return found
	}
	// With no thing named, a rating would pass for that of whatever the prose is about.
	isLoose := len(rated) == 0 && len(c.rated) > 0 && !isCopy
	for _, found := range rating().FindAllString(text, -1) {
		if slices.ContainsFunc(rated, func(thing string) bool { return !c.agrees(thing, found) }) || isLoose && (isPronoun(said[0].text) || found == "decision" || found == "verdict") {
			return found
		}
	}
	if isCopy {
		return ""
	}
	order := riskyOrder().FindStringIndex(sentence)
	if order != nil && (order[0] == 0 || isOrder(said) || adverbial(said) > 0 && sentence[order[0]] == ',' || advice().MatchString(sentence)) {
		return strings.Trim(sentence[order[0]:order[1]], ",;:. ")
	}
	return command().FindString(sentence)
}
