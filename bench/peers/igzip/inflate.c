// Inflates and checks every gzip member of its arguments with ISA-L, whose command is
// igzip, and prints the number of bytes. It does as little else as the libdeflate peer.
#include <err.h>
#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static struct inflate_state state;
static uint8_t out[8 << 20];

int main(int argc, char **argv) {
	size_t total = 0;
	isal_inflate_init(&state);
	for (int i = 1; i < argc; i++) {
		struct stat st;
		int fd = open(argv[i], O_RDONLY);
		if (fd < 0 || fstat(fd, &st) < 0) err(1, "%s", argv[i]);
		uint8_t *in = mmap(NULL, st.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
		if (in == MAP_FAILED) err(1, "%s", argv[i]);

		uint8_t *end = in + st.st_size;
		for (state.next_in = in; state.next_in < end;) {
			isal_inflate_reset(&state);
			state.crc_flag = ISAL_GZIP;
			do {
				state.avail_in = end - state.next_in < 1 << 30 ? end - state.next_in : 1 << 30;
				state.next_out = out;
				state.avail_out = sizeof out;
				if (isal_inflate(&state) != ISAL_DECOMP_OK) errx(1, "%s: bad gzip member", argv[i]);
				if (state.block_state != ISAL_BLOCK_FINISH && state.next_in == end && state.avail_out > 0) errx(1, "%s is cut", argv[i]);
				total += sizeof out - state.avail_out;
			} while (state.block_state != ISAL_BLOCK_FINISH);
		}
		munmap(in, st.st_size);
		close(fd);
	}
	printf("%zu\n", total);
	return 0;
}
