package sample

import "strings"

// threat is an entry of threats.yaml.
type threat struct {
	ID, Name, About string
	Aliases, Uses   []string
	Tool            bool
}

func (f folder) addThreats(threats []threat, flaws []flaw) {
	var matrix, patterns, weaknesses, mappings []object
	for _, t := range threats {
		if number, ok := strings.CutPrefix(t.ID, "CWE-"); ok {
			weaknesses = append(weaknesses, object{"ID": number, "Name": t.Name, "Abstraction": "Base", "Description": t.About})
		} else if strings.HasPrefix(t.ID, "CAPEC-") {
			patterns = append(patterns, t.attackPattern())
		} else {
			matrix = append(matrix, t.stixObjects()...)
		}
	}
	for _, v := range flaws {
		role := "exploitation_technique"
		for _, technique := range v.Attack {
			mappings, role = append(mappings, object{"capability_id": v.ID, "attack_object_id": technique, "mapping_type": role}), "secondary_impact"
		}
	}
	f["attack/enterprise-attack.json"], f["capec/stix-capec.json"] = object{"objects": matrix}, object{"objects": patterns}
	f["cwe/weaknesses.json"], f["attack-kev/kev-sample.json"] = object{"Weaknesses": weaknesses}, object{"mapping_objects": mappings}
}

func reference(source, id string) object { return object{"source_name": source, "external_id": id} }

func (t *threat) stixObjects() []object {
	kind, relation := map[byte]string{'G': "intrusion-set", 'S': "malware", 'T': "attack-pattern", 'M': "course-of-action"}[t.ID[0]], "uses"
	if t.Tool {
		kind = "tool"
	} else if t.ID[0] == 'M' {
		relation = "mitigates"
	}
	objects := []object{{
		"type": kind, "id": t.ID, "name": t.Name, "aliases": t.Aliases, "description": t.About,
		"external_references": []object{reference("mitre-attack", t.ID)},
	}}
	for _, used := range t.Uses {
		objects = append(objects, object{"type": "relationship", "relationship_type": relation, "source_ref": t.ID, "target_ref": used})
	}
	return objects
}

func (t *threat) attackPattern() object {
	references := []object{reference("capec", t.ID)}
	for _, id := range t.Uses {
		references = append(references, reference(map[byte]string{'C': "cwe", 'T': "ATTACK"}[id[0]], id))
	}
	return object{"type": "attack-pattern", "id": t.ID, "name": t.Name, "description": t.About, "external_references": references}
}
