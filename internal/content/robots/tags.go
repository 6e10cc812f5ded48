package robots

import (
	"slices"
	"strings"
)

// Tags are the restrictions that a page puts on its own use. They add up.
type Tags struct{ NoIndex, NoArchive, NoFollow bool }

// AddHeader takes in one X-Robots-Tag value. In it, "name:" limits the rules
// that follow to that agent.
func (t *Tags) AddHeader(value, agent string) {
	eachRule(value, "", func(name, rule string) {
		if name == "" || strings.EqualFold(name, agent) {
			t.add(rule)
		}
	})
}

// AddMeta takes in a meta element, if it is meant for agent.
func (t *Tags) AddMeta(name, content, agent string) {
	name = strings.TrimSpace(name)
	if !strings.EqualFold(name, "robots") && !strings.EqualFold(name, agent) {
		return
	}
	for rule := range strings.SplitSeq(content, ",") {
		t.AddHeader(rule, agent)
	}
}

func (t *Tags) add(rule string) {
	t.NoIndex = t.NoIndex || rule == "noindex" || rule == "none"
	t.NoFollow = t.NoFollow || rule == "nofollow" || rule == "none"
	t.NoArchive = t.NoArchive || rule == "noarchive"
}

// Restrictions gathers what a page forbids, whichever agent it addresses. The zero
// value is ready. docs/reference/metadata.md lists the rules.
type Restrictions struct{ rules []string }

// These bound the list. Rules for all agents are few and always fit.
const maxAgentRules, maxNameLength = 64, 40

var (
	restrictions = []string{
		"noindex", "nofollow", "noarchive", "nocache", "nosnippet", "noimageindex", "notranslate", "noai", "noimageai", "noml",
	}
	// usages are the categories of the drafts of Content-Usage, and of Content-Signal.
	usages = []string{"all", "bots", "tdm", "ai", "genai", "train-ai", "train-genai", "ai-use", "ai-output", "ai-train", "ai-input", "search"}
	// agentWords tell the name of an agent from that of any other meta element.
	agentWords = []string{
		"bot", "spider", "crawl", "slurp", "google", "yandex", "-extended", "-ai", "-user", "-agent", "externalagent", "claude", "omgili", "ia_archiver",
	}
)

// AddHeader takes in a header field of any name.
func (r *Restrictions) AddHeader(name, value string) {
	switch {
	case strings.EqualFold(name, "x-robots-tag"):
		eachRule(value, "", r.add)
	case strings.EqualFold(name, "tdm-reservation"):
		if strings.TrimSpace(value) == "1" {
			r.keep("tdm-reservation")
		}
	case strings.EqualFold(name, "content-usage"), strings.EqualFold(name, "content-signal"):
		r.addUsage(value)
	}
}

// AddMeta takes in a meta element, by its name or http-equiv.
func (r *Restrictions) AddMeta(name, content []byte) {
	if len(name) == 0 || len(name) > maxNameLength {
		return
	}
	key := strings.ToLower(strings.TrimSpace(string(name)))
	switch key {
	case "robots", "robot":
		eachRule(string(content), "", r.add)
	case "x-robots-tag", "tdm-reservation", "content-usage", "content-signal":
		r.AddHeader(key, string(content))
	default:
		if IsToken(key) && slices.ContainsFunc(agentWords, func(word string) bool { return strings.Contains(key, word) }) {
			eachRule(string(content), key, r.add)
		}
	}
}

// String returns the rules in order, parted by commas.
func (r *Restrictions) String() string {
	slices.Sort(r.rules)
	return strings.Join(r.rules, ",")
}

func (r *Restrictions) add(agent, rule string) {
	switch {
	case rule == "none":
		r.add(agent, "noindex")
		r.add(agent, "nofollow")
	case !slices.Contains(restrictions, rule):
	case agent == "":
		r.keep(rule)
	case len(r.rules) < maxAgentRules && len(agent) <= maxNameLength:
		r.keep(agent + ":" + rule)
	}
}

func (r *Restrictions) addUsage(value string) {
	for member := range strings.SplitSeq(strings.ToLower(value), ",") {
		member, _, _ = strings.Cut(member, ";")
		usage, answer, _ := strings.Cut(member, "=")
		usage, answer = strings.TrimSpace(usage), strings.TrimSpace(answer)
		if (answer == "n" || answer == "no") && slices.Contains(usages, usage) {
			r.keep(usage + "=n")
		}
	}
}

func (r *Restrictions) keep(rule string) {
	if !slices.Contains(r.rules, rule) {
		r.rules = append(r.rules, rule)
	}
}

// eachRule visits the rules of a list in lower case, each with the agent that it is
// for, or "" for all. In the list, "name:" sets the agent of the rules that follow.
func eachRule(list, agent string, visit func(agent, rule string)) {
	for part := range strings.SplitSeq(strings.ToLower(list), ",") {
		name, rest, found := strings.Cut(part, ":")
		name = strings.TrimSpace(name)
		if found && IsToken(name) && !strings.HasPrefix(name, "max-") && name != "unavailable_after" {
			agent, part = name, rest
			if name == "robots" {
				agent = ""
			}
		}
		isValue := false // "max-image-preview: none" is not "none"
		for rule := range strings.FieldsSeq(strings.ReplaceAll(part, ";", " ")) {
			if !isValue {
				visit(agent, rule)
			}
			isValue = strings.HasSuffix(rule, ":")
		}
	}
}
