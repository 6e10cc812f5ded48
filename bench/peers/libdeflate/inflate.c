// Inflates and checks every gzip member of its arguments with libdeflate, and
// prints the number of bytes. This is the baseline, so it does as little else
// as it can: the input is mapped, and all members share one output buffer.
#include <err.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef MAP_POPULATE
#define MAP_POPULATE 0
#endif

int main(int argc, char **argv) {
	struct libdeflate_decompressor *d = libdeflate_alloc_decompressor();
	size_t room = 64 << 20, total = 0; // untouched pages cost nothing
	char *out = malloc(room);
	if (!d || !out) errx(1, "out of memory");

	for (int i = 1; i < argc; i++) {
		struct stat st;
		int fd = open(argv[i], O_RDONLY);
		if (fd < 0 || fstat(fd, &st) < 0) err(1, "%s", argv[i]);
		size_t size = st.st_size;
		char *in = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
		if (in == MAP_FAILED) err(1, "%s", argv[i]);

		for (size_t at = 0, used, made; at < size;) {
			switch (libdeflate_gzip_decompress_ex(d, in + at, size - at, out, room, &used, &made)) {
			case LIBDEFLATE_SUCCESS:
				at += used;
				total += made;
				break;
			case LIBDEFLATE_INSUFFICIENT_SPACE:
				if (!(out = realloc(out, room *= 2))) errx(1, "out of memory");
				break;
			default:
				errx(1, "%s: bad gzip member at %zu", argv[i], at);
			}
		}
		munmap(in, size);
		close(fd);
	}
	printf("%zu\n", total);
	return 0;
}
