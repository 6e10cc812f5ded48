// Peers does one piece of work with one library, and prints what it counted.
//
//	peers WORK FILE...
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
)

// works holds each piece of work by name. It is called once for each file.
var works = map[string]func(*os.File) (count int64, err error){}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 || works[os.Args[1]] == nil {
		log.Fatalf("usage: peers WORK FILE...\nWORK is one of %v", slices.Sorted(maps.Keys(works)))
	}
	var total int64
	for _, name := range os.Args[2:] {
		f, err := os.Open(name)
		if err != nil {
			log.Fatal(err)
		}
		n, err := works[os.Args[1]](f)
		if err != nil {
			log.Fatalf("%s: %v", name, err)
		}
		total += n
		f.Close()
	}
	fmt.Println(total)
}
