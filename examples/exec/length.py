"""A row for each page, with the length of its text.

warcmill run exec examples/sample.warc.gz --script examples/exec/length.py --columns words:int,lines:int
"""
import json
import sys

for line in sys.stdin:
    page = json.loads(line)
    row = {"words": len(page["text"].split()), "lines": len(page["text"].splitlines())}
    print(json.dumps({"seq": page["seq"], "rows": [row]}), flush=True)
