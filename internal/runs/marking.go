package runs

import (
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/internal/lazy"
)

var statedMarking = lazy.Regexp(`"tlp":"([a-z+]+)"|"restricted":true`)

// MarkingOf is the strictest marking that some evidence states. What is restricted and does not say how far is red.
func MarkingOf(evidence ...Evidence) (level tlp.Level) {
	restricted := false
	for _, e := range evidence {
		for _, stated := range statedMarking().FindAllSubmatch(e.Result, -1) {
			level, restricted = tlp.Strictest(level, tlp.Level(stated[1])), restricted || stated[1] == nil
		}
	}
	if restricted && !level.Restricted() {
		return tlp.Red
	}
	return level
}

// Marking is the run's own or, if that is stricter, its evidence's.
func (r *Run) Marking() tlp.Level { return tlp.Strictest(r.TLP, MarkingOf(r.Evidence...)) }
