package detect

import (
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"assay.example/assay/internal/vuln/product"
)

const (
	// repostWindow is how far apart in date a report and its repost may be.
	repostWindow = 14 * 24 * time.Hour
	// leadWords is how much of a report's lead is compared. Feeds often carry no more.
	leadWords = 80
	// Two leads are one if they share this much of the shorter's runs of three words, and at least so many.
	sharedPart, fewestShared = 0.6, 8
)

// telling is what is kept of a report, to know its reposts by.
type telling struct {
	Story  string    `json:"story"`
	Source string    `json:"source"`
	Dated  time.Time `json:"dated"`
	// Alerted is set if the report's event was relevant.
	Alerted bool `json:"alerted,omitzero"`
	// Link, Title and the rest are hashes, and 0 for none. Named has the CVEs, actors, malware and indicators.
	Link  uint32   `json:"link,omitzero"`
	Title uint32   `json:"title,omitzero"`
	Lead  []uint32 `json:"lead,omitempty"`
	Named []uint32 `json:"named,omitempty"`
}

func hash(words ...string) uint32 { return crc32.ChecksumIEEE([]byte(strings.Join(words, " "))) }

func hashes(texts []string) (all []uint32) {
	for _, text := range texts {
		all = append(all, hash(text))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (t *telling) read(link, title, lead string, named []string) {
	const fewestTitleWords = 4
	// Syndication adds its own tracking to a link.
	link, _, _ = strings.Cut(link, "?utm_")
	if words := product.Words(title); len(words) >= fewestTitleWords {
		t.Title = hash(words...)
	}
	var runs []string
	words := product.Words(lead)
	for i := 3; i <= min(len(words), leadWords); i++ {
		runs = append(runs, strings.Join(words[i-3:i], " "))
	}
	t.Link, t.Lead, t.Named = hash(link), hashes(runs), hashes(named)
}

// repeats reports whether t adds nothing to an earlier telling with which its lead shares so many runs. One
// that names anything more is news, as each of a publisher's notices is, however alike their words.
func (t *telling) repeats(earlier *telling, shared int) bool {
	isNew := func(name uint32) bool {
		_, known := slices.BinarySearch(earlier.Named, name)
		return !known
	}
	if t.Dated.Sub(earlier.Dated).Abs() > repostWindow || slices.ContainsFunc(t.Named, isNew) {
		return false
	}
	sameTitle, sameLink := t.Title != 0 && t.Title == earlier.Title, t.Link != 0 && t.Link == earlier.Link
	sameLead := shared >= fewestShared && float64(shared) >= sharedPart*float64(min(len(t.Lead), len(earlier.Lead)))
	if t.Source == earlier.Source {
		// A publisher has its templates, its weekly titles, and sometimes one link for all.
		return sameTitle && (sameLead || sameLink)
	}
	return sameTitle || sameLink || sameLead
}

// stories finds the story that a report repeats.
type stories struct {
	byHash  map[uint32][]*telling
	alerted map[string]bool
}

func (t *telling) terms() []uint32 { return append([]uint32{t.Link, t.Title}, t.Lead...) }

func (s stories) add(t *telling) {
	// A run that so many leads have is boilerplate, and would only cost time.
	const common = 50
	for _, term := range t.terms() {
		if term != 0 && len(s.byHash[term]) < common {
			s.byHash[term] = append(s.byHash[term], t)
		}
	}
}

// of returns the story of the first telling that t repeats, or nothing.
func (s stories) of(t *telling) string {
	var earlier []*telling
	shared := map[*telling]int{}
	for i, term := range t.terms() {
		for _, other := range s.byHash[term] {
			if _, seen := shared[other]; !seen {
				earlier, shared[other] = append(earlier, other), 0
			}
			if isRun := i >= 2; isRun {
				shared[other]++
			}
		}
	}
	for _, other := range earlier {
		if t.repeats(other, shared[other]) {
			return other.Story
		}
	}
	return ""
}
