// Pack-merges writes the merges of GPT-2's vocabulary to the file that it is
// given, in the form that jobs/internal/tokens embeds.
package main

import (
	"encoding/binary"
	"fmt"
	"os"
	"slices"

	"github.com/tiktoken-go/tokenizer/codec"
)

// The vocabulary has a token for each byte, and then one for each merge.
const (
	byteTokens = 256
	allTokens  = 50256
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: pack-merges FILE")
		os.Exit(2)
	}
	err := write(os.Args[1])
	if err != nil {
		fmt.Fprintln(os.Stderr, "pack-merges:", err)
		os.Exit(1)
	}
}

func write(path string) error {
	vocabulary := codec.NewR50kBase()
	ids := map[string]uint16{}
	for b := range byteTokens {
		ids[string([]byte{byte(b)})] = uint16(b)
	}
	var packed []byte
	for id := uint(byteTokens); id < allTokens; id++ {
		token, err := vocabulary.Decode([]uint{id})
		if err != nil {
			return err
		}
		parts := encode(token, ids)
		if len(parts) != 2 {
			return fmt.Errorf("token %q is not a merge of two earlier ones", token)
		}
		packed = binary.LittleEndian.AppendUint16(packed, ids[parts[0]])
		packed = binary.LittleEndian.AppendUint16(packed, ids[parts[1]])
		ids[token] = uint16(id)
	}
	return os.WriteFile(path, packed, 0o644)
}

// encode merges the bytes of text as far as ids allow, the lowest first.
func encode(text string, ids map[string]uint16) (parts []string) {
	for i := range len(text) {
		parts = append(parts, text[i:i+1])
	}
	for {
		at, lowest := -1, uint16(allTokens)
		for i := range len(parts) - 1 {
			id, ok := ids[parts[i]+parts[i+1]]
			if ok && id < lowest {
				at, lowest = i, id
			}
		}
		if at < 0 {
			return parts
		}
		parts = slices.Replace(parts, at, at+2, parts[at]+parts[at+1])
	}
}
