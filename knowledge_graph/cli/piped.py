"""Lines from standard input, however a shell or an editor encoded them."""

import codecs
import io
import sys
from collections.abc import Iterator
from itertools import chain
from typing import cast

from knowledge_graph.runtime.text import decoding


def lines() -> Iterator[str]:
    """Each as soon as it has arrived, so that the asker may wait for its answer."""
    return chain.from_iterable(batches())


def batches() -> Iterator[list[str]]:
    """The lines, stripped, as many at a time as are there to be read."""
    decoder, rest = None, ""
    while data := cast(io.BufferedReader, sys.stdin.buffer).read1():
        decoder = decoder or _decoder(data)
        *lines, rest = (rest + decoder.decode(data)).split("\n")
        if lines:
            yield [line.strip() for line in lines]
    if rest:
        yield [rest.strip()]


def _decoder(opening: bytes) -> io.IncrementalNewlineDecoder:
    characters = codecs.getincrementaldecoder(decoding.encoding_of(opening))("replace")
    return io.IncrementalNewlineDecoder(characters, translate=True)
