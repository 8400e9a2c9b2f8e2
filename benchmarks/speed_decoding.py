"""The yardsticks: only unpacking and parsing a folder of gzipped JSON, plainly or as fast as it can be done."""

import gzip
import json
import sys
from multiprocessing import Pool
from pathlib import Path


def plainly(file: Path) -> int:
    text = gzip.decompress(file.read_bytes())
    json.loads(text)
    return len(text)


def fastest(file: Path) -> int:
    import orjson
    from isal import igzip

    text = igzip.decompress(file.read_bytes())
    orjson.loads(text)
    return len(text)


if __name__ == "__main__":
    files = sorted(Path(sys.argv[2]).rglob("*.json.gz"))
    if sys.argv[1] == "plainly":
        size = sum(map(plainly, files))
    else:
        with Pool() as pool:
            size = sum(pool.imap_unordered(fastest, files, 50))
    print(json.dumps({"files": len(files), "bytes": size}))
