package store_test

import (
	"math/rand/v2"
	"testing"

	"github.com/warcmill/warcmill/internal/store"
)

func TestChecksumsOfPartsAddUp(t *testing.T) {
	data := make([]byte, 100_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for _, cut := range []int{0, 1, 7, 4096, 65_537, len(data) - 1, len(data)} {
		var first, second store.Checksum
		_, _ = first.Write(data[:cut])
		_, _ = second.Write(data[cut:])
		if first.Append(second); first.CRC32C() != store.CRC32C(data) || first.Size != int64(len(data)) {
			t.Errorf("cut at %d, the parts give %s for %d bytes", cut, first.CRC32C(), first.Size)
		}
	}
}
