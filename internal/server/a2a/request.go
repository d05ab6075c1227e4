package a2a

import (
	"mime"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/go-json-experiment/json"

	"assay.example/assay/internal/fault"
)

const (
	mediaText     = "text/plain"
	mediaMarkdown = "text/markdown"
	mediaJSON     = "application/json"

	longestID = 200
)

// request is what a message asks for. The exported fields are those of its data part.
type request struct {
	Skill     string         `json:"skill"`
	Arguments map[string]any `json:"arguments"`
	// AsAgent gives up whatever rights the token has beyond an agent's.
	AsAgent bool `json:"as_agent"`
	// Escalate has an answer of low confidence wait for a person.
	Escalate bool `json:"escalate"`

	text      string
	contextID string
}

func checkMessage(r *a2a.SendMessageRequest) error {
	switch m := r.Message; {
	case m == nil || m.ID == "" || len(m.Parts) == 0 || m.Role != a2a.MessageRoleUser:
		return fault.Invalid("a message needs a messageId, the user's role and at least one part")
	case len(m.ID) > longestID || len(m.ContextID) > longestID:
		return fault.Invalid("an id is at most %d bytes long", longestID)
	case r.Config == nil:
		return nil
	case r.Config.PushConfig != nil:
		return errNoPush
	}
	return checkHistoryLength(r.Config.HistoryLength)
}

func checkHistoryLength(length *int) error {
	if length != nil && *length < 0 {
		return fault.Invalid("historyLength cannot be negative")
	}
	return nil
}

func readRequest(m *a2a.Message) (r request, err error) {
	var texts []string
	var data []byte
	for _, part := range m.Parts {
		if err := checkPart(part); err != nil {
			return r, err
		}
		if part.Data() == nil {
			texts = append(texts, part.Text())
		} else if data != nil {
			return r, fault.Invalid("a message has at most one data part")
		} else if data, err = json.Marshal(part.Data()); err != nil {
			return r, err
		}
	}
	text := strings.TrimSpace(strings.Join(texts, "\n"))
	// Many clients can send nothing but text.
	if data == nil && strings.HasPrefix(text, "{") {
		data, text = []byte(text), ""
	}
	if data != nil && json.Unmarshal(data, &r, json.RejectUnknownMembers(true)) != nil {
		return r, fault.Invalid(`a structured request is a JSON object with a "skill", its "arguments" as an object, and nothing else but "as_agent" and "escalate"`)
	}
	r.text, r.contextID = text, m.ContextID
	return r, nil
}

func checkPart(part *a2a.Part) error {
	if part == nil {
		return fault.Invalid("a part cannot be null")
	}
	switch part.Content.(type) {
	case a2a.Text, a2a.Data:
	default:
		return a2a.NewError(a2a.ErrUnsupportedContentType, "files are not read, and no URL is fetched; send the content in a text or a data part")
	}
	// A media type that cannot be read is none of these.
	if media, _, _ := mime.ParseMediaType(part.MediaType); part.MediaType != "" && media != mediaText && media != mediaMarkdown && media != mediaJSON {
		return a2a.NewError(a2a.ErrUnsupportedContentType, "a part is text/plain, text/markdown or application/json")
	}
	return nil
}
