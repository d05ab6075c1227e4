package match

import (
	"context"
	"slices"
	"strings"

	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
	"assay.example/assay/internal/vuln/osv"
)

// Some generators give a package a name under which no advisory would list it.
// Finding nothing under that name must not pass for clean.

// guessGroups is for the jars whose Maven group a generator made up from the
// artifact's name: they are matched as the best-known artifact of that name.
func (m *Matcher) guessGroups(ctx context.Context, targets []*Target) {
	archive := osv.InMirror(m.View, ecosystem.Maven)
	var doubtful []*Target
	var artifacts []string
	for _, t := range targets {
		if group, artifact, _ := strings.Cut(t.Name, ":"); group == artifact && t.CPEs != nil {
			doubtful, artifacts = append(doubtful, t), append(artifacts, artifact)
		}
	}
	if doubtful == nil || !m.View.Has(osv.Feed(ecosystem.Maven)) {
		return
	}
	known := archive.Called(ctx, artifacts...)
	for i, t := range doubtful {
		at := slices.IndexFunc(known, func(k osv.Known) bool { return strings.HasSuffix(k.Name, ":"+artifacts[i]) })
		if at >= 0 && !slices.ContainsFunc(known, func(k osv.Known) bool { return k.Name == t.Name }) {
			t.Source, t.Caveat = known[at].Name, "the Maven group looks guessed, so it was matched as "+known[at].Name
		}
	}
}

// doubtBinaries is for inputs that name no source package at all. Those that
// name some leave it out only where it is the binary's own name.
func doubtBinaries(e ecosystem.Ecosystem, targets []*Target, byName map[string][]*osv.Affected) {
	if !e.IsDistro() || e.IsRPM() {
		return
	}
	namesSources := map[*bom.Document]bool{}
	for _, t := range targets {
		for _, o := range t.Occurrences {
			namesSources[o.Doc] = namesSources[o.Doc] || o.Component().Source != ""
		}
	}
	for _, t := range targets {
		if byName[e.Key(t.Name)] == nil && t.Source == "" && !namesSources[t.Occurrences[0].Doc] {
			t.Unchecked = "advisories go by source package, and none is given; add upstream=SOURCE to the package URL"
		}
	}
}
