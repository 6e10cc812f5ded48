package frontier

// MessageKind says what one partition of a crawl tells another. The numbers are stored.
type MessageKind uint8

const (
	// SeedMessage comes from the plan.
	SeedMessage MessageKind = iota
	// WantedMessage names a URL that a fill is to look up.
	WantedMessage
	// LinkMessage is a URL that was found. Its owner judges whether it is in scope.
	LinkMessage
	// RobotsRequest asks for a URL to which the robots.txt of Origin has redirected.
	RobotsRequest
	// RobotsAnswer has the Body at the end of those redirects, or the Reason why there is none.
	RobotsAnswer
	messageKinds
)

// Message goes to the partition that owns its URL, or that of a RobotsAnswer's Origin.
type Message struct {
	Kind MessageKind
	Entry
	// MayLieAnywhere exempts a link from the scope.
	MayLieAnywhere bool

	Origin, Body string
	// SchemeMayBeWrong says of a failure that the other scheme may do better.
	SchemeMayBeWrong bool
}

func (m *Message) fields(c *coder) {
	number(c, &m.Kind)
	c.text(&m.URL)
	m.Entry.fields(c)
	c.flags(&m.MayLieAnywhere, &m.SchemeMayBeWrong)
	c.text(&m.Origin)
	c.text(&m.Body)
	c.damaged = c.damaged || m.Kind >= messageKinds
}

// Append adds the stored form of m to dst.
func (m *Message) Append(dst []byte) []byte {
	c := coder{data: dst}
	m.fields(&c)
	return c.data
}

// ParseMessage is the reverse of Append.
func ParseMessage(data []byte) (m Message, err error) {
	c := coder{data: data, reading: true}
	m.fields(&c)
	if c.damaged {
		return Message{}, errBadEntry
	}
	return m, nil
}
