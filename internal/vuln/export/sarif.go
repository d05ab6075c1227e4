package export

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/report"
)

// What GitHub's code scanning accepts.
const (
	maxResults     = 25000
	maxTags        = 10
	maxDescription = 1024
)

type object = map[string]any

func message(text string) object { return object{"text": text} }

type sarifWriter struct {
	Options
	rules   []object
	results []object
	ruleAt  map[string]int
	// seen counts each fingerprint, since two versions of a package share one.
	seen map[string]int
	cut  int
}

func renderSARIF(r *report.Report, o Options) ([]byte, error) {
	w := &sarifWriter{Options: o, ruleAt: map[string]int{}, seen: map[string]int{}}
	// GitHub shows a suppressed result as an open alert, so those are only counted.
	for _, f := range r.Findings {
		w.addResults(f)
	}
	return tool.EncodeIndented(object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "Assay", "version": cmp.Or(o.Version, "unknown"), "rules": w.rules}},
			"results":     w.results,
			"invocations": []object{{"executionSuccessful": len(r.Gaps) == 0 && r.Decision != vuln.Unknown, "toolExecutionNotifications": w.notifications(r)}},
			"properties":  object{"decision": r.Decision, "complete": r.Complete, "coverage": r.Coverage, "sample": r.Sample},
		}},
	})
}

func (w *sarifWriter) notifications(r *report.Report) (all []object) {
	add := func(level, text string) { all = append(all, object{"level": level, "message": message(inert(text))}) }
	if r.Sample {
		add("warning", SampleNotice)
	}
	for _, gap := range r.Gaps {
		add("error", gap)
	}
	if w.cut > 0 {
		add("warning", fmt.Sprintf("%s results are left out, to stay within the limits on results and on a component's locations.", plain.Number(w.cut)))
	}
	for _, section := range setAside(r, 100) {
		for _, item := range section.items {
			add("note", section.title+": "+item)
		}
	}
	return all
}

var messageSyntax = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// inert keeps a package's name from being read as one of SARIF's embedded links.
func inert(text string) string {
	return messageSyntax.Replace(plain.Line(text))
}

var levels = map[vuln.Decision]string{vuln.Act: "error", vuln.Attend: "warning"}

// addResults adds one result for each file, since GitHub reads only a result's first location.
func (w *sarifWriter) addResults(f *report.Finding) {
	locations, name := []report.Location{{}}, ""
	if c := f.Component; c != nil {
		if name = string(c.Ecosystem) + "/" + c.Name; len(c.Locations) > 0 {
			locations, w.cut = c.Locations, w.cut+max(c.LocationTotal-len(c.Locations), 0)
		}
	}
	for _, l := range locations {
		if len(w.results) == maxResults {
			w.cut++
			continue
		}
		uri, line := w.uri(l.File), max(l.Line, 1)
		// No line or version goes in, so an alert outlives edits and partial upgrades.
		identity := fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join([]string{f.ID, name, uri, l.Address}, "\n"))))
		w.seen[identity]++
		text := fmt.Sprintf("%s: %s%s%s, because %s. %s %s", Decision(f), f.ID, when(name != "", " in "+f.Component.Label()),
			when(l.Address != "", " on "+l.Address), f.Reason, f.Action, strings.Join(f.Notes, " "))
		result := object{
			"ruleId": f.ID, "ruleIndex": w.rule(f), "level": cmp.Or(levels[f.Floor()], "note"), "message": message(inert(text)),
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": uri},
				"region":           object{"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 1},
			}}},
			"partialFingerprints": object{"primaryLocationLineHash": fmt.Sprint(identity, ":", w.seen[identity])},
			"properties":          object{"decision": f.Decision, "rule": f.Rule, "match": f.Match},
		}
		if state := map[string]string{report.New: "new", report.Worse: "updated", report.Known: "unchanged"}[f.Baseline]; state != "" {
			result["baselineState"] = state
		}
		w.results = append(w.results, result)
	}
}

// uri is a relative path that is never empty and cannot be read as a scheme.
func (w *sarifWriter) uri(file string) string {
	if relative, err := filepath.Rel(w.Root, file); err == nil && filepath.IsAbs(file) {
		file = relative
	}
	if file = filepath.Clean(cmp.Or(file, "input")); !filepath.IsLocal(file) {
		file = filepath.Base(file)
	}
	return strings.ReplaceAll((&url.URL{Path: filepath.ToSlash(file)}).EscapedPath(), ":", "%3A")
}

// The score that stands for a severity which has none: the bottom of its band.
var bandFloors = map[vuln.Severity]float64{vuln.Critical: 9.1, vuln.High: 7, vuln.Medium: 4, vuln.Low: 0.1}

func (w *sarifWriter) rule(f *report.Finding) int {
	if at, known := w.ruleAt[f.ID]; known {
		return at
	}
	tags := []string{"security", "vulnerability"}
	for _, weakness := range f.Weaknesses {
		if tag := "external/cwe/" + strings.ToLower(weakness); !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	properties := object{"tags": first(tags, maxTags)}
	if f.Rating != nil {
		properties["security-severity"] = fmt.Sprintf("%.1f", cmp.Or(f.Rating.Score, bandFloors[f.Severity]))
	}
	title := plain.Shorten(inert(f.ID+when(f.Title != "", ": "+f.Title)), maxDescription)
	facts := fmt.Sprintf("Severity: %s. Also named: %s.", severity(f), cmp.Or(plain.Some(f.Aliases, 5), "nothing"))
	w.ruleAt[f.ID], w.rules = len(w.rules), append(w.rules, object{
		"id": f.ID, "shortDescription": message(title), "fullDescription": message(title), "helpUri": vuln.Link(f.ID), "properties": properties,
		"help": object{"text": inert(facts), "markdown": plain.MarkdownLink(f.ID, vuln.Link(f.ID)) + ". " + plain.Markdown(facts)},
	})
	return w.ruleAt[f.ID]
}
