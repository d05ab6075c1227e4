package relevance

import (
	"context"
	"slices"
	"strings"

	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/intel/sector"
	"assay.example/assay/internal/inventory"
	"assay.example/assay/internal/plain"
	"assay.example/assay/internal/toolset"
)

// estate is the inventory, by what events name.
type estate struct {
	assets []*inventory.Assessment
	// byKey has the assets' names by each id of a flaw that they have, in capitals, and by their sectors' keys.
	byKey map[string][]string
}

func readEstate(ctx context.Context, env *toolset.Env) (*estate, error) {
	assets, err := env.Assessments(ctx)
	e := &estate{assets: assets, byKey: map[string][]string{}}
	for _, a := range assets {
		note := func(key string) {
			if key = strings.ToUpper(key); !slices.Contains(e.byKey[key][max(len(e.byKey[key])-1, 0):], a.Name) {
				e.byKey[key] = append(e.byKey[key], a.Name)
			}
		}
		for _, s := range sector.In(a.Sector) {
			note(s.Key)
		}
		for _, f := range a.Findings {
			for _, id := range append([]string{f.ID}, f.Aliases...) {
				if f.Exposes() {
					note(id)
				}
			}
		}
	}
	return e, err
}

// Assets returns the inventory that relevance goes by, with all its findings.
func (in *Interests) Assets() ([]*inventory.Assessment, error) {
	e, err := in.estate()
	return e.assets, err
}

func (in *Interests) findAssets(c *Candidate) (found bool, err error) {
	var names []string
	for _, kind := range []graph.Kind{graph.Vulnerability, graph.Sector} {
		var things, assets []string
		for _, entity := range c.Entities {
			if entity.Kind != string(kind) {
				continue
			}
			e, err := in.estate()
			if err != nil {
				return false, err
			}
			if having := e.byKey[strings.ToUpper(entity.Key)]; having != nil {
				things, assets = append(things, entity.Name), append(assets, having...)
			}
		}
		switch assets = distinct(assets); {
		case assets == nil:
		case kind == graph.Sector:
			c.because("you are in " + plain.Some(things, 3) + ", with " + some(assets, "asset"))
			found = true
		default:
			c.because("you have " + plain.Some(things, 3) + " on " + some(assets, "asset"))
			names, found = assets, true
		}
	}
	c.Relevance.Assets = listed(distinct(append(names, c.Relevance.Assets...)))
	return found, nil
}
