//go:build !amd64 || purego

package extract

func collapse(dst, src []byte, afterSpace bool) (written, read int) {
	return collapseGo(dst, src, afterSpace)
}
