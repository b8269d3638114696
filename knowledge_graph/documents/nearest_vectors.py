"""Which documents are nearest in meaning to a question, each by its nearest passage."""

import sqlite3
from collections.abc import Sequence

import numpy as np

from knowledge_graph.documents import vectors
from knowledge_graph.documents.embedding import STORED_AS, Model
from knowledge_graph.runtime.search.postings import DOCUMENT_SHIFT, STORE_SHIFT, Postings

_DOCUMENTS = 50
_FEW = 10  # The last of so few may still be a good answer.
_UNRELATED = 0.2  # Texts that have nothing in common come this close.


class Space:
    """The passages of some stores as one matrix. `missing` were not embedded by `deadline`."""

    def __init__(self, model: Model, stores: Sequence[sqlite3.Connection], deadline: float) -> None:
        self.model = model
        self.missing = 0
        data, places = bytearray(), []
        for number, db in enumerate(stores):
            by_digest, missing = vectors.fill(db, model.key, model.embed, deadline)
            self.missing += missing
            for digest, vector in vectors.stored(db, model.key):
                for place in by_digest.get(digest, ()):
                    data += vector
                    places.append(number << STORE_SHIFT | place)
        self._places = np.array(places, np.int64)
        self._flat = np.frombuffer(data, STORED_AS).astype(np.float32)

    def near(self, question: str, source: Postings) -> dict[int, tuple[float, float, int]]:
        """As `finding.find` takes it: from 0 for the last of the nearest to 1 for the first."""
        asked = np.frombuffer(self.model.embed(question), STORED_AS).astype(np.float32)
        cosines = self._flat.reshape(-1, len(asked)) @ asked
        if (allowed := source.filtered()) is not None:
            cosines[~np.isin(self._places, allowed)] = -1
        best: dict[int, tuple[float, int]] = {}
        for row in np.argsort(-cosines):
            cosine, place = float(cosines[row]), int(self._places[row])
            if cosine <= _UNRELATED or len(best) == _DOCUMENTS:
                break
            best.setdefault(place >> DOCUMENT_SHIFT, (cosine, place))
        found = [cosine for cosine, _ in best.values()]
        lowest = found[-1] if len(found) > _FEW else _UNRELATED
        spread = max(found, default=0) - lowest or 1
        return {d: ((cosine - lowest) / spread, cosine, p) for d, (cosine, p) in best.items()}
