package threat

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"assay.example/assay/internal/intel/document"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/intel/sector"
	"assay.example/assay/internal/vuln"
)

// The confidence of an edge whose source states none.
const (
	fromMITRE       = 90
	fromProcedure   = 80
	fromOtherSource = 70
	fromDescription = 60
	fromReport      = 50
)

// Joiner fills a builder from the stores. The entities come first.
type Joiner struct {
	Builder
	entities map[string]*graph.Entity
	// leaders maps counterparts to the entities that they are shown with.
	leaders map[string]string
	// named and aliased hold the keys of threats, by normalised name.
	named, aliased map[string][]string
	// attributions say whom a report is about, and wait for the reports' nodes.
	attributions []func()
}

// NewJoiner starts with all the sources' entities and claims, with their descriptions.
func NewJoiner(entities []graph.Entity, claims []graph.Claim) *Joiner {
	j := &Joiner{entities: map[string]*graph.Entity{}, leaders: graph.Counterparts(entities), named: map[string][]string{}, aliased: map[string][]string{}}
	for i := range entities {
		j.entities[entities[i].Key] = &entities[i]
	}
	for _, s := range sector.All() {
		j.addSector(s.Name)
	}
	j.addEntities(entities)
	for key, successor := range graph.Successors(entities, claims) {
		j.Fold(key, successor)
	}
	procedures := map[[2]string]string{}
	for i := range claims {
		if c := &claims[i]; c.Relation == graph.Uses && j.kind(c.Object) == graph.Technique {
			procedures[[2]string{c.Source, c.Ref}] = c.Object
		}
	}
	for i := range claims {
		j.addClaim(&claims[i], procedures[[2]string{claims[i].Source, claims[i].Ref}])
	}
	for i := range entities {
		j.readDescription(&entities[i])
	}
	return j
}

func (j *Joiner) addSector(name string) string {
	s := sector.Named(name)
	j.Add(graph.Entity{Key: s.Key, Kind: graph.Sector, Name: s.Name})
	return s.Key
}

func (j *Joiner) addCVE(id string) {
	if vuln.IsCVE(id) {
		j.Add(graph.Entity{Key: id, Kind: graph.Vulnerability, Name: id})
	}
}

func (j *Joiner) addEntities(entities []graph.Entity) {
	counterparts := map[string][]*graph.Entity{}
	for i := range entities {
		if leader := j.leaders[entities[i].Key]; leader != "" {
			counterparts[leader] = append(counterparts[leader], &entities[i])
		}
	}
	for _, e := range entities {
		switch {
		case e.Retired != "" || j.leaders[e.Key] != "":
		case e.Kind == graph.Sector:
			j.Fold(e.Key, j.addSector(e.Name))
		default:
			for _, other := range counterparts[e.Key] {
				// What a restricted source says stays on its own edges, which keep their marking.
				if other.TLP == "" {
					e.Motives, e.Sponsor = slices.Concat(e.Motives, other.Motives), cmp.Or(e.Sponsor, other.Sponsor)
					e.Aliases = slices.Concat(e.Aliases, []string{other.Name}, other.Aliases)
				}
			}
			j.Add(e)
			j.index(e.Key, &e)
			for _, other := range counterparts[e.Key] {
				j.Fold(other.Key, e.Key)
				j.index(e.Key, other)
			}
		}
	}
}

func (j *Joiner) index(key string, e *graph.Entity) {
	if !slices.Contains([]graph.Kind{graph.Actor, graph.Campaign, graph.Malware, graph.Tool}, e.Kind) {
		return
	}
	add := func(index map[string][]string, name string) {
		if name = graph.Normalise(name); !slices.Contains(index[name], key) && len(index[name]) <= mostNamesakes {
			index[name] = append(index[name], key)
		}
	}
	add(j.named, e.Name)
	add(j.named, e.Key)
	for _, alias := range e.Aliases {
		add(j.aliased, alias)
	}
}

func basisOf(source string, s graph.Standing, assumed int) Basis {
	return Basis{Source: source, Confidence: *cmp.Or(s.Confidence, &assumed), Assumed: s.Confidence == nil, FirstSeen: s.FirstSeen, LastSeen: s.LastSeen, TLP: s.TLP}
}

// join notes where the source spoke of a counterpart, and gives a campaign's edges its dates.
func (j *Joiner) join(from, relation, to string, b Basis) {
	for _, end := range []string{to, from} {
		e := j.entities[end]
		if e == nil {
			continue
		}
		if leader := j.entities[j.leaders[end]]; leader != nil && graph.Normalise(leader.Name) != graph.Normalise(e.Name) {
			b.StatedOf = e.Name
		}
		if e.TLP.Exceeds(b.TLP) {
			b.TLP = e.TLP
		}
		if e.Kind == graph.Campaign && b.FirstSeen.IsZero() && b.LastSeen.IsZero() {
			b.FirstSeen, b.LastSeen = e.FirstSeen, e.LastSeen
		}
	}
	j.Join(from, relation, to, b, 1)
}

// addClaim turns each claim to run from the attacker towards the victim.
func (j *Joiner) addClaim(c *graph.Claim, procedure string) {
	assumed := fromOtherSource
	if graph.IsMITREs(c.Source) {
		assumed = fromMITRE
	}
	b := basisOf(c.Source, c.Standing, assumed)
	if b.Text, b.Derived, b.Dated = c.Description, c.Derived, time.UnixMicro(c.Revision); c.Derived {
		b.Confidence, b.Technique = b.Confidence*fromProcedure/fromMITRE, procedure
	}
	j.addCVE(c.Subject)
	j.addCVE(c.Object)
	from, relation, to := c.Subject, c.Relation, c.Object
	switch subject, object := j.kind(from), j.kind(to); {
	case relation == graph.RevokedBy:
		return
	case relation == IsAbout:
		b.Report = from
		j.attributions = append(j.attributions, func() { j.join(from, relation, to, b) })
		return
	case relation == "attributed-to" && subject == graph.Campaign && object == graph.Actor:
		from, relation, to = to, Runs, from
	case relation == "exploitation-technique":
		from, relation, to = to, graph.Exploits, from
	case subject == graph.Vulnerability && object == graph.Technique:
		relation = Enables
	case object == graph.Vulnerability && (relation == graph.Targets || relation == graph.Uses):
		relation = graph.Exploits
	case object == graph.Identity && relation == graph.Targets:
		for _, name := range j.entities[to].Sectors {
			j.join(from, relation, j.addSector(name), b)
		}
	}
	j.join(from, relation, to, b)
}

// readDescription draws the sectors that a threat attacks, and the CVEs that it exploits, from its description.
func (j *Joiner) readDescription(e *graph.Entity) {
	if e.Kind != graph.Actor && e.Kind != graph.Campaign || e.Retired != "" {
		return
	}
	for _, span := range document.Sentences(e.Description) {
		sentence := e.Description[span.Start:span.End]
		b := Basis{Source: e.Source, Confidence: fromDescription, Assumed: true, Derived: true, Dated: e.Modified, Note: Note{Text: sentence}}
		for _, s := range sector.Targeted(sentence) {
			j.join(e.Key, graph.Targets, s.Key, b)
		}
		if !strings.Contains(sentence, "CVE") || !strings.Contains(strings.ToLower(sentence), "exploit") || document.Hedges(sentence) {
			continue
		}
		ids, _ := vuln.FindIDs(sentence)
		for _, id := range vuln.CVEs(ids) {
			j.addCVE(id)
			j.join(e.Key, graph.Exploits, id, b)
		}
	}
}
