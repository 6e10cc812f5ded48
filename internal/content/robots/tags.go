package robots

import "strings"

// Tags are the restrictions that a page puts on its own use. They add up.
type Tags struct{ NoIndex, NoArchive, NoFollow bool }

// AddHeader takes in one X-Robots-Tag value. In it, "name:" limits the rules
// that follow to that agent.
func (t *Tags) AddHeader(value, agent string) {
	applies := true
	for rule := range strings.SplitSeq(strings.ToLower(value), ",") {
		if name, rest, found := strings.Cut(rule, ":"); found {
			name = strings.TrimSpace(name)
			if strings.HasPrefix(name, "max-") || name == "unavailable_after" || !IsToken(name) {
				continue // a rule with a value, or the rest of its date
			}
			applies, rule = strings.EqualFold(name, agent) || name == "robots", rest
		}
		if applies {
			t.add(rule)
		}
	}
}

// AddMeta takes in a meta element, if it is meant for agent.
func (t *Tags) AddMeta(name, content, agent string) {
	name = strings.TrimSpace(name)
	if !strings.EqualFold(name, "robots") && !strings.EqualFold(name, agent) {
		return
	}
	for rule := range strings.SplitSeq(strings.ToLower(content), ",") {
		t.add(rule)
	}
}

func (t *Tags) add(rules string) {
	if strings.Contains(rules, ":") {
		return // "max-image-preview: none" is not "none"
	}
	for rule := range strings.FieldsSeq(strings.ReplaceAll(rules, ";", " ")) {
		t.NoIndex = t.NoIndex || rule == "noindex" || rule == "none"
		t.NoFollow = t.NoFollow || rule == "nofollow" || rule == "none"
		t.NoArchive = t.NoArchive || rule == "noarchive"
	}
}
