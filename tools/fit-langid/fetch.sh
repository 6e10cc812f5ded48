#!/bin/bash
# Fills a directory with the text that fit-langid reads, apart from NTREX. It needs
# Debian 12, its package tesseract-ocr, and micromamba.
set -euo pipefail
classes=$(realpath "$(dirname "$0")/classes.tsv")
mkdir -p "${1:?usage: fetch.sh DIRECTORY}"/{packages,debian,words,wordfreq}
cd "$1"

# names COLUMN lists the names in a column of classes.tsv.
names() { tail -n +2 "$classes" | cut -f "$1" | tr , '\n' | grep -vx -- - | sort -u; }

mapfile -t packages < <({
	echo mediawiki
	names 6 | sed 's/^/firefox-esr-l10n-/'
	names 8 | sed 's/^/tesseract-ocr-/'
} | tr 'A-Z_' 'a-z-')
(cd packages && apt-get download -qq "${packages[@]}")
for package in packages/*.deb; do
	dpkg-deb -x "$package" debian
done

for name in $(names 8); do
	combine_tessdata -u debian/usr/share/tesseract-ocr/*/tessdata/"$name".traineddata packages/part. &>/dev/null
	dawg2wordlist packages/part.lstm-unicharset packages/part.lstm-word-dawg "words/$name.txt" &>/dev/null
	rm packages/part.*
done

[ -d python ] || micromamba create --quiet --yes --prefix "$PWD/python" --override-channels --channel conda-forge wordfreq=3.1.1
for name in $(names 7); do
	python/bin/python -c '
import sys, wordfreq
for rarity, words in enumerate(wordfreq.read_cBpack(wordfreq.available_languages("small")[sys.argv[1]])):
    for word in words:
        print(f"{word}\t{10 ** (6 - rarity / 100):.3f}")' "$name" >"wordfreq/$name.tsv"
done
