package model

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"assay.example/assay/internal/lazy"
)

// A server without the right parser leaves a model's thinking and calls in its text.
const (
	thinkOpen  = "<think>"
	thinkClose = "</think>"
)

var callOpeners = []string{"<tool_call>", "<function=", "[TOOL_CALLS]", "<|python_tag|>"}

// withoutThinking parts a text. The opening tag is missing where the chat
// template wrote it, and the closing one where the model was cut short.
func withoutThinking(text string) (answer, thinking string) {
	if end := strings.LastIndex(text, thinkClose); end >= 0 {
		thinking, text = text[:end], text[end+len(thinkClose):]
	}
	answer, unfinished, _ := strings.Cut(text, thinkOpen)
	return answer, thinking + unfinished
}

// firstOf finds the earliest of several markers, or gives -1.
func firstOf(text string, markers []string) (at int, marker string) {
	for at := range len(text) {
		if text[at] != '<' && text[at] != '[' {
			continue
		}
		for _, marker := range markers {
			if strings.HasPrefix(text[at:], marker) {
				return at, marker
			}
		}
	}
	return -1, ""
}

// withoutCalls takes the calls out of a text. All from the first one on is
// dropped, since what a model writes after a call, it writes without the result.
func withoutCalls(text string, offered []Tool) (string, []*draftCall) {
	at, marker := firstOf(text, callOpeners)
	if at < 0 {
		bare := strings.TrimPrefix(strings.Trim(text, "` \r\n"), "json")
		if calls := jsonCalls(bare); len(calls) > 0 && json.Valid([]byte(bare)) {
			if _, known := find(offered, calls[0].name); known {
				return "", calls
			}
		}
		return text, nil
	}
	var calls []*draftCall
	before, rest := text[:at], text[at+len(marker):]
	for marker != "" {
		end, next := firstOf(rest, callOpeners)
		if end < 0 {
			end = len(rest)
		}
		calls = append(calls, callsAfter(marker, rest[:end])...)
		marker, rest = next, rest[end+len(next):]
	}
	if len(calls) == 0 {
		calls = []*draftCall{{}}
	}
	return before, calls
}

var parameter = lazy.Regexp(`(?s)<parameter=([^<>]+)>(.*?)</parameter>`)

func callsAfter(marker, body string) []*draftCall {
	if strings.TrimSpace(body) == "" {
		return nil
	}
	if marker != "<function=" {
		if calls := jsonCalls(body); len(calls) > 0 {
			return calls
		}
		return []*draftCall{{}}
	}
	name, body, _ := strings.Cut(body, ">")
	body, _, closed := strings.Cut(body, "</function>")
	call := &draftCall{name: strings.TrimSpace(name), arguments: []byte(body)}
	if pairs := parameter().FindAllStringSubmatch(body, -1); pairs != nil && closed {
		call.parameters = map[string]string{}
		for _, pair := range pairs {
			call.parameters[pair[1]] = strings.TrimSpace(pair[2])
		}
	}
	return []*draftCall{call}
}

// typed makes JSON of parameters that came as text, by the types in the tool's schema.
func typed(parameters map[string]string, tool Tool) []byte {
	arguments := object{}
	for name, text := range parameters {
		arguments[name] = text
		if tool.Schema != nil && json.Valid([]byte(text)) && typeOf(tool.Schema.Properties[name]) != "string" {
			arguments[name] = json.RawMessage(text)
		}
	}
	encoded, _ := json.Marshal(arguments) // strings and valid JSON
	return encoded
}

// jsonCalls reads the call, or the list of calls, that a text starts with.
func jsonCalls(text string) (calls []*draftCall) {
	var first json.RawMessage
	if json.NewDecoder(strings.NewReader(text)).Decode(&first) != nil {
		return nil
	}
	if first[0] != '[' {
		first = slices.Concat([]byte("["), first, []byte("]"))
	}
	var written []struct {
		Name                  string
		Arguments, Parameters json.RawMessage
	}
	if json.Unmarshal(first, &written) != nil {
		return nil
	}
	for _, w := range written {
		calls = append(calls, &draftCall{name: w.Name, arguments: []byte(cmp.Or(string(w.Arguments), string(w.Parameters)))})
	}
	return calls
}
