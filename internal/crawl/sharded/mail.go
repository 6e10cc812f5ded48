package sharded

import (
	"context"
	"encoding/binary"
	"io"
	"iter"

	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/ordered/shuffle"
)

// sortMemory is what the messages, and separately the index lines, may take before they move to disk.
const sortMemory = 64 << 20

// outbox is an object of messages. Those for partition p lie from Offsets[p] to Offsets[p+1].
type outbox struct {
	Name     string  `json:"name"`
	Offsets  []int64 `json:"offsets"`
	Messages int64   `json:"messages"`
}

func (o *outbox) hasMailFor(partition int) bool {
	return partition+1 < len(o.Offsets) && o.Offsets[partition+1] > o.Offsets[partition]
}

// mailer collects the messages of one outbox. It is for one goroutine, and must be closed.
type mailer struct {
	sorter     shuffle.Sorter
	partitions int
	messages   int64
	key, value []byte
}

func newMailer(partitions int, tmpDir string) *mailer {
	m := &mailer{partitions: partitions}
	m.sorter.Reset(shuffle.Config{Partitions: partitions, KeysHavePartitions: true, Memory: sortMemory, TmpDir: tmpDir})
	return m
}

// add sorts by kind and then by depth. So seeds have set the scope before a link is judged, and the
// shortest way to a URL comes first.
func (m *mailer) add(domain string, message *frontier.Message) error {
	m.key = binary.BigEndian.AppendUint32(m.key[:0], uint32(partitionOf(domain, m.partitions)))
	m.key = binary.BigEndian.AppendUint16(append(m.key, byte(message.Kind)), uint16(message.Depth))
	m.value = message.Append(m.value[:0])
	m.messages++
	return m.sorter.Add(m.key, m.value)
}

// post writes no object if there is no message.
func (m *mailer) post(ctx context.Context, d Dir, name string) (box outbox, err error) {
	if m.messages == 0 {
		return outbox{}, nil
	}
	box = outbox{Name: name, Messages: m.messages}
	_, err = d.put(ctx, name, func(w io.Writer) (err error) {
		box.Offsets, err = m.sorter.Finish(ctx, w)
		return err
	})
	return box, err
}

func (m *mailer) close() { m.sorter.Close() }

// inbox yields what the boxes hold for one partition.
func (d Dir) inbox(ctx context.Context, boxes []outbox, partition int) iter.Seq2[frontier.Message, error] {
	var parts []object
	for _, box := range boxes {
		if box.hasMailFor(partition) {
			parts = append(parts, object{Name: box.Name, offset: box.Offsets[partition], Size: box.Offsets[partition+1] - box.Offsets[partition]})
		}
	}
	return func(yield func(frontier.Message, error) bool) {
		err := d.merge(ctx, parts, sortMemory, func(stream *shuffle.Stream) error {
			for stream.NextKey() {
				for stream.NextValue() {
					if !yield(frontier.ParseMessage(stream.Value())) {
						return nil
					}
				}
			}
			return stream.Err()
		})
		if err != nil {
			yield(frontier.Message{}, err)
		}
	}
}
