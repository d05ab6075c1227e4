package cases

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"assay.example/assay/internal/cases/intake"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/investigation"
	"assay.example/assay/observable"
)

type operation = investigation.Operation

// Record applies a batch as the caller.
func (s Store) Record(ctx context.Context, id string, operations []operation) (change *Change, recorded []investigation.Recorded, err error) {
	change, err = s.Update(ctx, id, "recorded facts", func(c *Case, w investigation.Writer) (err error) {
		recorded, err = c.Facts.Record(w, operations...)
		return Refused(err)
	})
	return change, recorded, err
}

// Note is a finding or a conclusion as a person types it.
type Note struct {
	// Operation has its name and its other fields. Without a rule id, its name gives one.
	investigation.Operation
	Certainty float64
	Concludes bool
	// On has the observables that it is about: keys, values, or TYPE=VALUE.
	On []string
}

// Note records a finding with its observables.
func (s Store) Note(ctx context.Context, id string, n Note) (*Change, error) {
	if n.Verdict == "" && (n.On == nil || n.Concludes) {
		return nil, fault.Invalid("give a --verdict; info records the finding and leaves the score as it is")
	}
	if at, ok := lastOccurrence(n.OccurredAt, time.Now()); ok {
		n.OccurredAt = at.Format(time.RFC3339)
	} else if _, ok := investigation.ParseTime(n.OccurredAt); !ok && n.OccurredAt != "" {
		return nil, fault.Invalid("%.40q is no time; write it as 09:14, 2030-01-31 09:14 or 2030-01-31 09:14+02:00", n.OccurredAt)
	}
	f := n.Operation
	if f.Op, f.Ref, f.Confidence = investigation.AddFinding, "note", &n.Certainty; n.Concludes {
		f.Op = investigation.AddConclusion
	}
	if f.RuleID == "" {
		f.RuleID = ruleFor(n)
	} else {
		f.RuleID, f.ExternalID, _ = strings.Cut(strings.TrimPrefix(f.RuleID, "fnd:"), ":")
	}
	return s.Update(ctx, id, "recorded "+n.Name, func(c *Case, w investigation.Writer) error {
		batch := []operation{f}
		for i, name := range n.On {
			key := c.Facts.Find(name)
			if key == "" {
				kind, value, _ := strings.Cut(name, "=")
				if o, ok := observable.Parse(name); ok {
					kind, value = string(o.Type), o.Value
				} else if value == "" {
					return fault.Invalid("%.80q is no observable of the case, nor an address, a name or a hash; give its type, as in host=desk-7", name)
				}
				key = fmt.Sprint("$on", i)
				batch = append(batch, operation{Op: investigation.AddObservable, Ref: key[1:], Type: kind, Value: value})
			}
			batch = append(batch, operation{Op: investigation.LinkObservable, Finding: "$note", Observable: key})
		}
		return c.recordTyped(w, batch)
	})
}

// lastOccurrence reads a time with no date as the one in the last 24 hours.
func lastOccurrence(clock string, now time.Time) (time.Time, bool) {
	const day = 24 * time.Hour
	at, ok := investigation.ParseTime(now.UTC().Format(time.DateOnly) + " " + strings.TrimSpace(clock))
	if !ok || strings.TrimSpace(clock) == "" {
		return at, false
	}
	// A zone can put it on either side of today.
	for at = at.Add(day); at.After(now); {
		at = at.Add(-day)
	}
	return at, true
}

// ruleFor makes an id of a note's words. The same words at another time are another finding.
func ruleFor(n Note) string {
	const longest = 60
	words := strings.FieldsFunc(strings.ToLower(n.Name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	id := strings.Join(words, "-")
	if len(id) > longest || id == "" || strings.ContainsFunc(id, func(r rune) bool { return r > unicode.MaxASCII }) {
		id = fmt.Sprintf("note-%.5x", sha256.Sum256([]byte(n.Name)))
	}
	if at, ok := investigation.ParseTime(n.OccurredAt); ok {
		id += at.Format("-20060102-1504")
	}
	return id
}

// recordTyped leaves the operations' indexes out of a refusal, since the caller never saw them.
func (c *Case) recordTyped(w investigation.Writer, batch []operation) error {
	_, err := c.Facts.Record(w, batch...)
	if refusal, ok := errors.AsType[*investigation.BatchError](err); ok {
		messages := make([]string, len(refusal.Errors))
		for i, m := range refusal.Errors {
			messages[i] = m.Message
		}
		return fault.Invalid("%s", strings.Join(messages, "; "))
	}
	return Refused(err)
}

// Decide overrides a score. An upheld observable that no finding draws on gets one, or upholding it would change nothing.
func (s Store) Decide(ctx context.Context, id string, kind investigation.DecisionKind, target, reason string) (*Change, error) {
	return s.Update(ctx, id, "decided on "+target, func(c *Case, w investigation.Writer) error {
		key, err := c.keyOf(target)
		if err != nil {
			return err
		}
		if err := c.recordTyped(w, []operation{{Op: investigation.AddDecision, Kind: kind, Target: key, Justification: reason}}); err != nil {
			return err
		}
		r := c.Facts.Report()
		if kind != investigation.Uphold || !slices.ContainsFunc(r.Uncounted(), func(o *investigation.ObservableResult) bool { return o.Key == key }) {
			return nil
		}
		var m intake.Material
		m.Reputation(c.Facts.History(key)[0].Observable.Identity, tlp.Clear, c.Facts)
		return c.recordTyped(w, m.Operations())
	})
}

// keyOf also takes a finding's rule, or two or more of its words in a row, if no other finding has them.
func (c *Case) keyOf(target string) (string, error) {
	if key := c.Facts.Find(target); key != "" {
		return key, nil
	}
	var keys, inPart []string
	target = strings.TrimSpace(target)
	for _, f := range c.Facts.Report().Findings {
		if strings.EqualFold(f.Name, target) || strings.HasPrefix(f.Key, "fnd:"+target+":") {
			keys = append(keys, f.Key)
		} else if strings.Contains(target, " ") && strings.Contains(strings.ToLower(f.Name), strings.ToLower(target)) {
			inPart = append(inPart, f.Key)
		}
	}
	if keys == nil {
		keys = inPart
	}
	switch len(keys) {
	case 0:
		return "", fault.Invalid("%.120q is not in %s; give an observable's value, or a finding's words or the name in brackets after it in `assay case show`", target, c.ID)
	case 1:
		return keys[0], nil
	}
	return "", fault.Invalid("%.120q names %d findings in %s; give one of them, such as %s", target, len(keys), c.ID, investigation.DefangKey(strings.Join(keys[:2], " or ")))
}
