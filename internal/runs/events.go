package runs

import "context"

// Event tells of a run under way. Its data may change once the listener returns.
type Event struct {
	Name string
	Data any
}

// The names of events, in the order in which each first comes.
const (
	// EventStarted has a [Started], once the request is found sound.
	EventStarted = "started"
	// EventStep has a [Step] that has just ended.
	EventStep = "step"
	// EventVerdict has what code decided, before any model is called: a [Verdict], or a triage's report.
	EventVerdict = "verdict"
	// EventText has the [Text] of the final answer. Drafts are never told of.
	EventText = "text"
)

// Started names a run.
type Started struct {
	Run      string `json:"run"`
	Kind     string `json:"kind"`
	Question string `json:"question"`
	Follows  string `json:"follows,omitempty"`
}

// Verdict is the model-free answer to a question.
type Verdict struct {
	Decision string `json:"decision,omitempty"`
	Template string `json:"template"`
	Answer   string `json:"answer"`
}

// Text is Markdown that has passed every check.
type Text struct {
	Text string `json:"text"`
}

type listenerKey struct{}

// Watched returns a context whose runs tell a listener of their progress.
func Watched(ctx context.Context, hear func(Event)) context.Context {
	return context.WithValue(ctx, listenerKey{}, hear)
}

// Announce tells the context's listener, if it has one, that the run has started, and from then on of each event.
func (r *Run) Announce(ctx context.Context) {
	r.hear, _ = ctx.Value(listenerKey{}).(func(Event))
	r.Tell(EventStarted, Started{r.ID, r.Kind, r.Question, r.Follows})
}

// Tell passes an event to the run's listener.
func (r *Run) Tell(name string, data any) {
	if r.hear != nil {
		r.hear(Event{name, data})
	}
}
