package lockfile

import (
	"slices"

	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

// maxPerKey bounds the packages that one reference can mean. A name may be
// locked at a few versions, but without a bound the edges could be quadratic.
const maxPerKey = 16

// builder fills a document. Lockfiles refer to packages before they list them,
// so dependencies are noted by key and become edges at the end.
type builder struct {
	doc       *bom.Document
	ecosystem ecosystem.Ecosystem
	indexes   map[identity]int
	keyed     map[string][]int
	needs     []need
}

type identity struct {
	name, version, skip string
	member              bool
}

// need is a dependency whose target may not have been read yet.
type need struct {
	from int
	dev  bool
	// requiredAt is the line to blame if the target is missing. It is 0 where
	// the format allows that, as with optional and platform packages.
	requiredAt int
	keys       []string
}

func newBuilder(e ecosystem.Ecosystem, doc *bom.Document) *builder {
	return &builder{doc: doc, ecosystem: e, indexes: map[identity]int{}, keyed: map[string][]int{}}
}

func (b *builder) setSubject(name, version string) {
	if name != "" {
		b.doc.Subject = ecosystem.Package{Ecosystem: b.ecosystem, Name: name, Version: version}
	}
}

// add returns the index of e's component, which keys then refer to. A release
// that is listed again, for another platform or directory, stays one component.
func (b *builder) add(e entry, keys ...string) int {
	id := identity{b.ecosystem.Key(e.name), e.version, e.skip, e.member}
	i, seen := b.indexes[id]
	if seen {
		b.doc.Components[i].Dev = b.doc.Components[i].Dev && e.dev
	} else {
		i = b.doc.Add(bom.Component{
			Package: ecosystem.Package{Ecosystem: b.ecosystem, Name: withoutCredentials(e.name), Version: withoutCredentials(e.version)},
			Line:    e.line, Dev: e.dev, Skip: e.skip, Grouping: e.member,
		})
		b.indexes[id] = i
	}
	if e.member {
		// A member may ship even if the others use it only for development.
		b.doc.Link(bom.Root, i, false)
	}
	b.refer(i, keys...)
	return i
}

// refer makes keys stand for a component, or for [bom.Root].
func (b *builder) refer(i int, keys ...string) {
	for _, key := range keys {
		key = b.ecosystem.Key(key)
		if known := b.keyed[key]; len(known) < maxPerKey && !slices.Contains(known, i) {
			b.keyed[key] = append(known, i)
		}
	}
}

// find returns what the first known key stands for.
func (b *builder) find(keys ...string) []int {
	for _, key := range keys {
		if found := b.keyed[b.ecosystem.Key(key)]; found != nil {
			return found
		}
	}
	return nil
}

// depend notes a dependency on what the first known key will stand for.
func (b *builder) depend(n need, keys ...string) {
	n.keys = keys
	b.needs = append(b.needs, n)
}

// finish makes the edges, and returns an error for the first that leads nowhere.
func (b *builder) finish() (err error) {
	for _, n := range b.needs {
		targets := b.find(n.keys...)
		if targets == nil && n.requiredAt > 0 && err == nil {
			err = errorAt(n.requiredAt, "the dependency %.100q has no entry; %w", withoutCredentials(n.keys[0]), errMissing)
		}
		for _, to := range targets {
			b.doc.Link(n.from, to, n.dev)
		}
	}
	b.linkImpliedDirect()
	return err
}

// linkImpliedDirect is for formats that do not name the direct dependencies: a
// production package that only development packages need must be one.
func (b *builder) linkImpliedDirect() {
	components := b.doc.Components
	underDev, underProduction := make([]bool, len(components)), make([]bool, len(components))
	for _, e := range b.doc.Edges {
		if e.From != bom.Root && components[e.From].Dev {
			underDev[e.To] = true
		} else {
			underProduction[e.To] = true
		}
	}
	for i := range components {
		if underDev[i] && !underProduction[i] && !components[i].Dev {
			b.doc.Link(bom.Root, i, false)
		}
	}
}
