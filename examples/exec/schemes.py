"""Counts the schemes of links, such as https and mailto.

warcmill run exec examples/sample.warc.gz --script examples/exec/schemes.py --send links --sum --columns scheme
"""
import collections
import json
import sys

for line in sys.stdin:
    page = json.loads(line)
    schemes = collections.Counter(link["target"].split(":")[0] for link in page["links"])
    print(json.dumps({"seq": page["seq"], "counts": schemes}), flush=True)
