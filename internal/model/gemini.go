package model

import (
	"cmp"
	"encoding/json"
	"net/url"
	"strings"

	"assay.example/assay/internal/egress"
)

// unsigned is what Gemini takes for a signature on a call that it did not make itself.
const unsigned = "skip_thought_signature_validator"

type geminiPart struct {
	Text      *string     `json:"text,omitempty"`
	Thought   bool        `json:"thought,omitempty"`
	Signature string      `json:"thoughtSignature,omitempty"`
	Call      *geminiCall `json:"functionCall,omitempty"`
	Response  *geminiCall `json:"functionResponse,omitempty"`
}

type geminiCall struct {
	ID       string          `json:"id,omitempty"`
	Name     string          `json:"name"`
	Args     json.RawMessage `json:"args,omitempty"`
	Response object          `json:"response,omitempty"`
}

func geminiRequest(s *server, r Request) (egress.Request, object) {
	var contents, declarations []object
	var calls []*geminiCall
	for _, m := range r.Messages {
		if m.Assistant {
			var parts []geminiPart
			parts, calls = geminiTurn(m, m.nativeTo(s))
			contents = append(contents, object{"role": "model", "parts": parts})
		} else {
			contents = append(contents, object{"role": "user", "parts": geminiUserTurn(m, calls)})
		}
	}
	body := object{"contents": contents, "generationConfig": object{"maxOutputTokens": r.MaxOutput}}
	if r.System != "" {
		body["systemInstruction"] = object{"parts": []geminiPart{{Text: &r.System}}}
	}
	for _, t := range r.Tools {
		declarations = append(declarations, object{"name": t.Name, "description": t.Description, "parametersJsonSchema": portable(t.Schema)})
		body["tools"] = []object{{"functionDeclarations": declarations}}
	}
	address := s.address("v1beta", "models/"+url.PathEscape(strings.TrimPrefix(s.Name, "models/"))+":streamGenerateContent")
	if strings.Contains(address, "?") {
		address += "&alt=sse"
	} else {
		address += "?alt=sse"
	}
	return egress.Request{URL: address, Key: s.key("X-Goog-Api-Key", "")}, body
}

func geminiTurn(m Message, native *Native) (parts []geminiPart, calls []*geminiCall) {
	if native != nil {
		parts = make([]geminiPart, len(native.Parts))
		for i, raw := range native.Parts {
			if json.Unmarshal(raw, &parts[i]) == nil && parts[i].Call != nil {
				calls = append(calls, parts[i].Call)
			}
		}
		if len(calls) == len(m.Calls) {
			return parts, calls
		}
	}
	if parts, calls = nil, nil; m.Text != "" {
		parts = append(parts, geminiPart{Text: &m.Text})
	}
	signature := unsigned
	for i, c := range m.Calls {
		calls = append(calls, &geminiCall{Name: c.Name, Args: c.arguments()})
		parts, signature = append(parts, geminiPart{Call: calls[i], Signature: signature}), ""
	}
	return parts, calls
}

// geminiUserTurn answers calls by position, and gives back an id only where Gemini gave one.
func geminiUserTurn(m Message, calls []*geminiCall) (parts []geminiPart) {
	for i, result := range m.Results {
		response := object{"output": result.Text}
		if result.Failed {
			response = object{"error": result.Text}
		}
		parts = append(parts, geminiPart{Response: &geminiCall{ID: calls[i].ID, Name: calls[i].Name, Response: response}})
	}
	if m.Text != "" {
		parts = append(parts, geminiPart{Text: &m.Text})
	}
	return parts
}

type geminiChunk struct {
	Candidates []struct {
		Content      struct{ Parts []geminiPart }
		FinishReason string
	}
	PromptFeedback struct{ BlockReason string }
	UsageMetadata  *struct{ PromptTokenCount, CandidatesTokenCount, ThoughtsTokenCount, CachedContentTokenCount int }
}

func geminiReader(d *draft) func([]byte) error {
	var parts []geminiPart
	d.native = func() []json.RawMessage { return encodeParts(parts) }
	return func(event []byte) error {
		var chunk geminiChunk
		if err := decode(event, &chunk); err != nil {
			return err
		}
		if u := chunk.UsageMetadata; u != nil {
			d.usage = Usage{Input: u.PromptTokenCount, Output: u.CandidatesTokenCount + u.ThoughtsTokenCount, Cached: u.CachedContentTokenCount}
		}
		reason := strings.TrimPrefix(chunk.PromptFeedback.BlockReason, "BLOCKED_REASON_UNSPECIFIED")
		if len(chunk.Candidates) > 0 {
			reason = cmp.Or(reason, chunk.Candidates[0].FinishReason)
			for _, part := range chunk.Candidates[0].Content.Parts {
				if d.addGeminiPart(part) {
					parts = append(parts, part)
				}
			}
		}
		switch reason {
		case "", "FINISH_REASON_UNSPECIFIED":
			return nil
		case "STOP":
		case "MAX_TOKENS", "CONTINUATION":
			d.cutShort = true
		case "MALFORMED_FUNCTION_CALL":
			d.addCall("", "")
		default:
			d.withheld = reason
		}
		d.finished = true
		return nil
	}
}

// addGeminiPart reports whether the part has anything to send back.
func (d *draft) addGeminiPart(part geminiPart) bool {
	switch {
	case part.Call != nil:
		d.addArguments(d.addCall(part.Call.ID, part.Call.Name), string(part.Call.Args))
		return true
	case part.Text == nil:
	case part.Thought:
		d.addThinking(*part.Text)
	default:
		d.addText(*part.Text)
	}
	return part.Signature != "" || part.Text != nil && *part.Text != ""
}
