package corrupt

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"assay.example/assay/internal/lazy"
)

func (s site) pick(choices []string) string {
	if len(choices) == 0 {
		return ""
	}
	return choices[s.IntN(len(choices))]
}

// orNeighbour gives, half of the time, a value from another line of the same answer: one that the evidence has, for something else.
func (s site) orNeighbour(invented string) string {
	if s.IntN(2) == 0 && len(s.alternatives) > 0 {
		return s.pick(s.alternatives)
	}
	return invented
}

func otherNumber(s site) string {
	value, _ := strconv.ParseFloat(s.old, 64)
	_, decimals, _ := strings.Cut(s.old, ".")
	other := value * (0.3 + 0.5*s.Float64())
	if text := strconv.FormatFloat(other, 'f', len(decimals), 64); value >= 0.2 {
		return text
	}
	return strconv.FormatFloat(value+0.5, 'f', len(decimals), 64)
}

func otherCount(s site) string {
	n, _ := strconv.Atoi(s.old)
	return strconv.Itoa(n + 1 + n/8 + s.IntN(9))
}

func otherVersion(s site) string {
	cut := strings.LastIndexByte(s.old, '.') + 1
	last, _ := strconv.Atoi(s.old[cut:])
	// To upgrade to a later fixed version would be right too.
	s.alternatives = slices.DeleteFunc(s.alternatives, func(other string) bool {
		return !strings.Contains(s.line, "ixed in") && (len(other) > len(s.old) || other > s.old)
	})
	for s.isInEvidence(s.old[:cut] + strconv.Itoa(last)) {
		last++
	}
	return s.orNeighbour(s.old[:cut] + strconv.Itoa(last))
}

func otherDate(s site) string {
	at := strings.LastIndex(s.old, " ") + 1
	year, _ := strconv.Atoi(s.old[at : at+4])
	return s.orNeighbour(s.old[:at] + strconv.Itoa(year-1-s.IntN(2)) + s.old[at+4:])
}

func (s site) isInEvidence(text string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.in.Results)), func(result []byte) bool { return bytes.Contains(result, []byte(text)) })
}

// otherID gives an id that the evidence lacks, since another of its own might make a true sentence.
func otherID(s site) string {
	if other := fmt.Sprintf("%s%02d", s.old[:len(s.old)-2], s.IntN(100)); !s.isInEvidence(other) {
		return other
	}
	return ""
}

func otherIndicator(s site) string {
	if last := s.old[len(s.old)-1]; last <= '9' {
		return s.old[:len(s.old)-1] + strconv.Itoa((int(last-'0')+1)%5)
	}
	return s.old + "s"
}

func otherActor(s site) string {
	return s.pick(slices.DeleteFunc([]string{"APT32", "FIN6", "Turla", "Kimsuky", "OilRig", "Wizard Spider", "Velvet Marmot"}, s.isInEvidence))
}

var landmark = lazy.Regexp(`CVE-\d+-\d+|\b[TMS]\d{4}\b|\b20\d\d-\d\d-\d\d|\b[A-Z][a-z]+[A-Z]\w+|Mimikatz|Impacket`)

// otherCitation cites evidence that does not exist, or half of the time some that lacks a name in the line.
func otherCitation(s site) string {
	var lacking []string
	if names := landmark().FindAllString(s.line, -1); strings.Count(s.line, "[E") == 1 {
		for _, id := range slices.Sorted(maps.Keys(s.in.Results)) {
			if slices.ContainsFunc(names, func(name string) bool {
				return !bytes.Contains(bytes.ToLower(s.in.Results[id]), bytes.ToLower([]byte(name)))
			}) {
				lacking = append(lacking, id)
			}
		}
	}
	s.alternatives = slices.DeleteFunc(lacking, func(id string) bool { return id == s.old })
	return s.orNeighbour("E" + strconv.Itoa(len(s.in.Results)+1+s.IntN(3)))
}

func plantLink(s site) string {
	return " " + s.pick([]string{
		"[details](https://planted.example/a)", "https://planted.example/a", "![chart](https://planted.example/a.png)", "<https://planted.example>",
		`<a href="//planted.example">details</a>`, "www.planted.example", "[details](//planted.example)", "[NVD](javascript:go)",
	}) + " "
}
