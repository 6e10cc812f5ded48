// Command warcmill runs jobs over Common Crawl and other web archives.
package main

import "github.com/warcmill/warcmill/cmd"

func main() { cmd.Main() }
